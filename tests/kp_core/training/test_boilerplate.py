import random

import pytest

from kp_core import Document, Extractor
from kp_core.text.boilerplate import blank
from kp_core.training import train
from kp_core.training.boilerplate import find_boilerplate, hashes

FOOTER = "Copyright {} Harbour Media. Sign up for our morning\nbriefing."


def sentence(draws):
    words = ("".join(draws.choices("abcdefghijklmnop", k=6)) for _ in range(8))
    return f"{' '.join(words).capitalize()}."


@pytest.fixture
def corpus():
    """Sixty documents, each a title and a text, that have nothing in common."""
    draws = random.Random(0)
    return [[sentence(draws)[:-1], sentence(draws)] for _ in range(60)]


def test_footers_credits_and_site_names_are_found_and_blanked(corpus):
    for year, document in enumerate(corpus[:30], 1990):
        document[:] = f"{document[0]} | Harbour Post", f"{document[1]} (Coast Wire) {FOOTER.format(year)}"
    found = find_boilerplate(corpus)
    assert [(segment.text, segment.documents) for segment in found] == [
        ("Coast Wire", 30),
        ("Copyright 1990 Harbour Media", 30),
        ("Harbour Post", 30),
        ("Sign up for our morning briefing", 30),
    ]
    text = "Ferry strike - HARBOUR POST\nMr. Lee left Harbour Post. Sign up for\nour morning briefing!"
    blanked = blank(text, hashes(found))
    assert blanked.split() == ["Ferry", "strike", "-", "Mr.", "Lee", "left", "Harbour", "Post.", "!"]
    assert (len(blanked), blanked.index("Lee")) == (len(text), text.index("Lee"))
    assert blank("Harbour Post", hashes(found)) == "Harbour Post"


def test_what_few_documents_have_is_no_boilerplate(corpus):
    for document in corpus[:9]:
        document[1] += f" {FOOTER}"
    assert find_boilerplate(corpus) == []


def test_copies_of_a_document_are_no_boilerplate(corpus):
    assert find_boilerplate(corpus + [["Ferry strike | Post", "Boats stay in. Talks go on."]] * 20) == []


def test_a_description_that_variants_of_a_product_share_is_no_boilerplate(corpus):
    variants = [
        [f"Ridge trail shoe {title[:6]}", "It grips wet rock. It drains fast."] for title, _ in corpus[:20]
    ]
    assert find_boilerplate(corpus + variants) == []


def test_tags_are_no_boilerplate(corpus):
    assert find_boilerplate([[*document, "machine learning"] for document in corpus]) == []


def test_a_phrase_that_sentences_use_too_is_no_boilerplate(corpus):
    for number, document in enumerate(corpus):
        document[1] = f"Stainless steel\n{document[1]}" if number % 2 else f"A stainless steel {document[1]}"
    assert find_boilerplate(corpus) == []


def test_a_name_that_opens_sentences_with_its_acronym_is_no_boilerplate(corpus):
    for title_and_text in corpus[:30]:
        title_and_text[1] += f" The Office for Coastal Trade Review (OCTR) said {title_and_text[0]}."
    assert not any("Office" in segment.text for segment in find_boilerplate(corpus))


def test_a_trained_model_reports_its_boilerplate_and_does_not_read_it(news, tmp_path):
    footer = "Harbour Media Group. Sign up for our morning briefing."
    model = train([Document.of(f"{text[:1500]}\n\n{footer}") for text in news], tmp_path / "model", topics=5)
    assert [each["text"] for each in model.info["boilerplate"][:2]] == footer[:-1].split(". ")
    text = f"{footer} The ferry strike is over."
    assert "morning briefing" in {phrase.key for phrase in Extractor().extract(text)}
    (result,) = Extractor(tmp_path / "model").analyze([Document.of(text)], offsets=True)
    assert [text[span.start : span.end] for span in result.spans][:1] == ["ferry strike"]
    assert not [phrase for phrase in result.keyphrases if phrase.text in footer]
