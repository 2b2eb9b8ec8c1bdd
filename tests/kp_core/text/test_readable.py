import pytest

from kp_core import Document, Extractor
from kp_core.text.readable import Readable, text_steps, title_steps

PAGE = """<!doctype html><html><head><style>p { color: red }</style></head><body>
<nav><a href="/">Home</a></nav>
<main><h1>Heat   pumps</h1>\n  <p>😀 <b>Heat</b> pumps &amp; caf&eacute;
owners.</p><p>Use &lt;div&gt; for solar panels.</p></main></body></html>"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PAGE, "Heat   pumps\n\n😀 Heat pumps & café owners.\n\nUse <div> for solar panels."),
        ("&lt;p&gt;Tea &amp;amp; cake&lt;/p&gt;", "Tea & cake"),
        ("LONDON (Reuters) - If a<b:\n    print(List<String>)\n", None),
    ],
)
def test_only_html_is_dropped(text, expected):
    assert Readable([text], text_steps).text == (expected or text)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("How to use the <script> tag", None),
        ("Why <br> and <b> are not <p>", None),
        ('Load it with <script src="a.js"></script>', None),
        ("<b><i>E. coli</i> found</b> at R&amp;D site", "E. coli found at R&D site"),
        ("The &lt;b&gt;bold&lt;/b&gt; tag", "The <b>bold</b> tag"),
    ],
)
def test_a_title_keeps_all_its_words(title, expected):
    assert Readable([title], title_steps).text == (expected or title)


def test_mentions_are_found_again_in_every_part():
    parts = ("Gas &amp; coal boilers\nare old.", PAGE, "&lt;p&gt;Wind turbines turn.&lt;/p&gt;")
    [found] = Extractor(top=30).analyze([Document(parts)], offsets=True)
    shown = Readable(parts, text_steps)
    assert shown.text.startswith("Gas & coal boilers\nare old.\n\nHeat")
    mentions = {
        shown.text[start:end] for start, end in shown.spans([(it.start, it.end) for it in found.spans])
    }
    assert {"Heat pumps", "café owners", "solar panels", "Wind turbines"} <= mentions
