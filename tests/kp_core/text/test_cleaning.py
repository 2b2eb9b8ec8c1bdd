import random

import pytest

from kp_core.text import edits
from kp_core.text.cleaning import clean, original_spans


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("<h1>Heat</h1><p>A <b>pump</b>s<br>list</p>", ["Heat", "A pumps", "list"]),
        ("<p>lawn\r\n      mower</p>", ["lawn mower"]),
        ("<p>a<!-- b --></p><script>if (c<d) e</script><style>f{}</style><nav><a>g</a></nav>", ["a"]),
        ('<p>a</p><script src="x">cut short', ["a"]),
        ("<p>a</p><nav>never closed", ["a", "never closed"]),
        ('<a href="/">Home</a> <a href="/b">Shop</a>', ["Home", "Shop"]),
        ("<p>use</p><pre><code>x = 1</code></pre><p>a < b</p>", ["use", "a < b"]),
        ("Japan #39;s AT amp;T said  quot;no quot; to it", ['Japan\'s AT&T said "no" to it']),
        ("&lt;p&gt;caf&eacute; &amp;amp; bar&lt;/p&gt;", ["café & bar"]),
        ('<p>a <a title="b > c">link</a></p><![CDATA[d]]', ["a link", "d]]"]),
        ("A wader.<ref name=a/> It<ref>Smith, Big Book</ref> nests", ["A wader.", "It", "nests"]),
        ("before\n```python\nx = 1\n```\nafter", ["before", "after"]),
        ("cafe\u0301 \ufb01l\u00adter\u200b CO₂ ｗｉｄｅ", ["café filter CO2 wide"]),
    ],
)
def test_markup_goes_and_prose_stays(text, blocks):
    assert [block.strip() for block in clean(text).split("\n\n") if block.strip()] == blocks


@pytest.mark.parametrize(
    "text",
    [
        "if a<b and c>d then List<String> holds",
        "Put the <script> tag in the header",
        "R&D at AT&T, a?b=1&copy=2",
        "```\nan open fence hides nothing",
        "Acme™ reef²",
        "See order #39; it needs 13 amp; no more",
    ],
)
def test_what_only_looks_like_markup_is_left_alone(text):
    assert clean(text) == text


def test_every_word_is_traced_to_where_it_was():
    draws = random.Random(3)
    noise = [
        "<p>",
        "</p>",
        "<b>",
        "</b>",
        "&amp;",
        "&nbsp;",
        "\r\n",
        "\r",
        "\n",
        "\u200b",
        "e\u0301",
        "🎉",
        "\ud800",
        "**x**",
        "[a](b)",
    ]
    for _ in range(300):
        words = [f"w{number}w" for number in range(8)]
        text = "".join(f" {word} " + "".join(draws.choices(noise, k=3)) for word in words)
        plain = clean(text)
        spans = original_spans(text, [(plain.index(word), plain.index(word) + 3) for word in words])
        assert [text[start:end] for start, end in spans] == words


def test_part_of_a_replacement_traces_to_all_of_it():
    changes = [(1, 2, "fi"), (3, 6, "")]
    assert edits.apply("aﬁb<i>c", changes) == "afibc"
    assert edits.trace([(2, 4), (0, 2), (4, 5)], changes) == [(1, 3), (0, 2), (6, 7)]
