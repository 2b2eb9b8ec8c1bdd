import pytest

from kp_core import Document, Extractor
from kp_core.text.readable import readable, readable_title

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
    assert readable(text).text == (expected or text)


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
    assert readable_title(title).text == (expected or title)


def test_mentions_are_found_again():
    [found] = Extractor().analyze([Document.of(PAGE)], offsets=True)
    shown = readable(PAGE)
    spans = shown.spans([(it.start, it.end) for it in found.spans])
    assert {"Heat pumps", "café owners", "solar panels"} <= {shown.text[start:end] for start, end in spans}
