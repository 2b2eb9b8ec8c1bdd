import pytest

from kp_core import Document

TEXT = (
    "The NYC subway is old. Riders in New York City want research and development, "
    "and the Big Apple has promised research and development. Read our Cookie Policies."
)


def analyze(extractor, **lists):
    (result,) = extractor.replace(top=50, **lists).analyze([Document.of(TEXT)], offsets=True)
    return {phrase.key: phrase.text for phrase in result.keyphrases}, result


def test_a_blocked_word_is_in_no_phrase_or_facet_in_any_form(extractor):
    assert "cookie policy" in analyze(extractor)[0]
    keys, result = analyze(extractor, blocked=["policy", "RIDER"])
    assert not [key for key in [*keys, *result.facets] if "polic" in key or "rider" in key]


def test_synonyms_count_as_one_phrase_and_keep_their_own_text(extractor):
    keys, result = analyze(extractor, synonyms={"nyc": "Big Apple", "big apple": "New York City"})
    assert not [key for key in keys if "nyc" in key or "apple" in key]
    written = [TEXT[span.start : span.end] for span in result.spans if span.key == "new york city"]
    assert written == ["NYC", "New York City", "Big Apple"]


def test_a_synonym_of_a_blocked_phrase_is_blocked(extractor):
    keys, _ = analyze(extractor, synonyms={"nyc": "new york city"}, blocked=["new york city"])
    assert not [key for key in keys if "nyc" in key or "york" in key]


def test_a_kept_phrase_is_never_split(extractor):
    keys, result = analyze(extractor, keep=["Research and Development"])
    assert keys["research and development"] == "research and development"
    assert not {"research", "development"} & {*keys, *result.facets}


def test_typed_phrases_follow_the_lists(extractor):
    listed = extractor.replace(synonyms={"TV": "television"})
    assert (listed.key("TVs"), listed.terms("cheap TV stands")) == (
        "television",
        ["cheap", "television", "stand"],
    )


def test_a_list_can_name_what_would_be_noise(extractor):
    found = extractor.replace(keep=["example.com"]).extract("We like example.com, but not example.org.")
    assert [(phrase.text, phrase.key) for phrase in found] == [("example.com", "example.com")]


def test_keeping_a_phrase_never_lowers_it(extractor, news):
    for text in news[:60]:
        before = extractor.extract(text)
        place = max(at for at, phrase in enumerate(before[:7]) if " " in phrase.key or not at)
        after = [phrase.key for phrase in extractor.replace(keep=[before[place].text]).extract(text)]
        assert before[place].key in after[: place + 1]


@pytest.mark.parametrize(
    ("text", "synonyms", "key"),
    [
        ("The Tory party conference ended.", {"tory": "conservative party"}, "conservative party conference"),
        ("We met Peter Smith there.", {"smith": "jane smith"}, "peter smith"),
        ("The water pump broke.", {"pump": "heat pump"}, "water pump"),
        ("The heat pump broke.", {"pump": "heat pump"}, "heat pump"),
        ("The pump broke.", {"pump": "heat pump"}, "heat pump"),
        ("We visited the Bank of England.", {"bank": "lender"}, "bank of england"),
        ("The TV licence is dear.", {"tv": "television"}, "television license"),
    ],
)
def test_a_synonym_never_garbles_a_longer_phrase(text, synonyms, key, extractor):
    assert extractor.replace(synonyms=synonyms).extract(text)[0].key == key


@pytest.mark.parametrize("word", ["fish", "wildlife", "and"])
def test_a_word_blocked_inside_a_name_leaves_no_scraps(word, extractor):
    found = extractor.replace(blocked=[word]).extract("They asked the US Fish and Wildlife Service for help.")
    assert found
    assert not [phrase.key for phrase in found if {word, "and"} & {*phrase.key.split()}]
