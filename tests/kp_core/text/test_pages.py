import random
import re

import pytest

from kp_core import Document
from kp_core.text.cleaning import clean, original_spans
from tests.kp_core.text.examples import blocks

PROSE = "Cut climbing roses back in late winter, and use sharp secateurs, since torn stems invite disease."
ARTICLE = f"<h1>Pruning</h1><p>{PROSE}</p>"


@pytest.mark.parametrize(
    "furniture",
    [
        '<div id="cookieBanner"><p>Partners process personal data, and measure things.</p></div>',
        '<div role="alertdialog"><h1>Your privacy</h1><button>Accept</button></div>',
        '<a class="skip-link" href="#m">Skip navigation</a>',
        '<header><p>Free delivery</p><a href="/">Big Shop</a></header>',
        '<ul><li><a href="/a">Sports news</a><li><a href="/b">Directory</a></li></ul>',
        "<aside><p>Ten other stories that you, of all people, might like.</p></aside>",
        f'<section class="comments">{f"<p>I disagree, and {PROSE}</p>" * 5}</section>',
        "<footer>Terms of service</footer>",
    ],
)
@pytest.mark.parametrize(
    "page", ["<html><title>Site</title><body>{}{}</body></html>", "{}<article>{}</article>"]
)
def test_a_page_gives_its_article(page, furniture):
    assert blocks(clean(page.format(furniture, ARTICLE))) == ["Pruning", PROSE]


def test_text_far_from_the_article_goes_although_nothing_marks_it():
    page = f"<body><div>Weather: fine</div><div><div>{ARTICLE}</div></div><div>Made in Leeds</div></body>"
    assert blocks(clean(page)) == ["Pruning", PROSE]


def test_an_article_in_sections_stays_whole():
    sections = "".join(
        f'<div class="text"><p>{name}: {PROSE * size}</p></div>' for name, size in [("a", 9), ("b", 1)]
    )
    assert len(blocks(clean(f"<body><div><h1>Pruning</h1>{sections}</div></body>"))) == 3


@pytest.mark.parametrize(
    "wrapper",
    [
        '<div class="has-sidebar tag-cookies">{}</div>',
        '<div aria-hidden="true"><main>{}</main></div>',
        "<nav>{}",
    ],
)
def test_a_wrapper_of_the_article_stays_whatever_it_claims_to_be(wrapper):
    assert PROSE in clean(f"<body>{wrapper.format(ARTICLE)}</body>")


@pytest.mark.parametrize(
    "hidden",
    [
        "<div hidden><p>Session expired</p></div>",
        '<p style="color: red; Display: none">Session expired</p>',
        '<span class="sr-only">Session expired</span>',
        f'<div style="visibility:hidden">{PROSE * 3}</div>',
        "<p hidden>Session expired",
    ],
)
@pytest.mark.parametrize(
    "page",
    [
        "{}<p>{}</p>",
        "<body>{}<p>{}</p></body>",
    ],
)
def test_hidden_elements_go(page, hidden):
    assert blocks(clean(page.format(hidden, PROSE))) == [PROSE]


def test_a_product_page_keeps_its_name_features_and_table():
    page = (
        "<body><nav>Shoes</nav><div><h1>Trail shoe</h1><ul><li>Rubber sole</ul>"
        f"<button>Buy</button></div><div><div><p>{PROSE}</p></div>"
        "<table><tr><td>Heel drop</table></div></body>"
    )
    assert blocks(clean(page)) == ["Trail shoe", "Rubber sole", PROSE, "Heel drop"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            f'<div class="promo">Rubber sole</div><div><p>{PROSE}</p></div><p><a href="/">Sizes</a></p>',
            ["Rubber sole", PROSE, "Sizes"],
        ),
        ('<body><p><a href="/a">Roses</a></p><p><a href="/b">Tulips</a></p></body>', ["Roses", "Tulips"]),
        (
            '<body><p class="comment">It leaks.</p><p class="comment">Mine too.</p></body>',
            ["It leaks.", "Mine too."],
        ),
        ('<html><title>Rose care</title><body><div id="app"></div></body></html>', ["Rose care"]),
        ('<p class="hidden md:block">Roses</p>', ["Roses"]),
    ],
)
def test_fragments_and_pages_without_an_article_keep_their_text(html, expected):
    assert blocks(clean(html)) == expected


def test_offsets_point_into_the_page(extractor):
    page = (
        "\ufeff<!doctype html>\r\n<body>\r\n<nav>🌹 climbing roses</nav>\r\n<p hidden>climbing roses</p>\r\n"
        f'<main title="a > b">{ARTICLE}\r\n<p>Feed climbing&nbsp;<b>roses</b>.</p></main></body>'
    )
    (result,) = extractor.analyze([Document.of(page)], offsets=True)
    mentions = [page[span.start : span.end] for span in result.spans if span.key == "climbing rose"]
    assert mentions == ["climbing roses", "climbing&nbsp;<b>roses"]
    assert result.spans[0].start > page.index("<main")


def test_any_soup_of_tags_is_cleaned_and_traced():
    draws = random.Random(0)
    names = ["body", "main", "article", "nav", "h1", "div", "p", "li", "table", "td", "b", "form", "frameset"]
    names += ["head", "title", "svg", "select", "template", "aside", "html"]
    pieces = [*(f"<{name}>" for name in names), *(f"</{name}>" for name in names), *[PROSE] * 8]
    pieces += [
        '<div class="ad">',
        "<p hidden>",
        '<a href="/">',
        "</a>",
        '<b role="main">',
        "\r\n",
        "\0",
        "\ud800",
    ]
    for _ in range(3000):
        text = "".join(draws.choices(pieces, k=draws.randrange(30)))
        words = [word.span() for word in re.finditer("secateurs", clean(text))]
        assert {text[start:end] for start, end in original_spans(text, words)} <= {"secateurs"}, ascii(text)
