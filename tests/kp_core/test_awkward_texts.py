import os
import random
import re
import subprocess

import pytest

from kp_core import Document, Fields, Status
from kp_core.documents import MAX_CHARACTERS


def test_the_right_phrases_and_no_junk(case, extractor):
    own = extractor.replace(**case.get("settings", {"blocked": ["cookie policy"]}))
    (result,) = own.analyze([Document.of(case["text"], case.get("title"))])
    texts, keys = [p.text.lower() for p in result.keyphrases], [p.key for p in result.keyphrases]
    assert set(case.get("must_include", ())) <= set(texts)
    assert not [text for text in texts for junk in case.get("must_not_match", ()) if re.search(junk, text)]
    assert set(case.get("keys_include", ())) <= set(keys)
    assert not set(case.get("keys_exclude", ())) & {*keys, *result.facets}
    assert result.status == case.get("status", result.status)


def test_singular_and_plural_are_one_phrase_with_one_key_across_documents(cases, analyze):
    for name in ("plural", "plural-across-docs"):
        result = analyze(cases[name]["text"])
        assert [p.key for p in result.keyphrases if p.text.startswith("solar panel")] == ["solar panel"]
        assert "solar panel" in result.facets


def test_case_variants_are_one_phrase_and_acronyms_keep_their_capitals(cases, extractor):
    texts = [phrase.text for phrase in extractor.extract(cases["case-variants"]["text"])]
    assert [text for text in texts if text.lower() == "machine learning"] == ["machine learning"]
    assert "NASA" in texts


def test_five_spellings_are_one_phrase(cases, analyze):
    assert [span.key for span in analyze(cases["invisible"]["text"]).spans].count("water filter") == 5


@pytest.mark.parametrize("name", ["non-adjacent", "offsets"])
def test_each_phrase_is_a_slice_of_the_text(name, cases, analyze):
    text = cases[name]["text"]
    result = analyze(text)
    slices = {(span.key, text[span.start : span.end]) for span in result.spans}
    assert {(phrase.key, phrase.text) for phrase in result.keyphrases} <= slices


@pytest.mark.parametrize(
    "record", [{"text": ""}, {"text": " \r\n\t"}, {"text": None}, {}, {"text": "<p></p>"}]
)
def test_nothing_to_read_is_empty(record, extractor):
    (result,) = extractor.analyze([Fields().document(record)])
    assert (result.status, result.keyphrases, result.facets) == (Status.EMPTY, [], [])


def test_nothing_to_say_gets_no_padding(cases, analyze):
    assert analyze(cases["no-candidates"]["text"]).status == Status.NO_PHRASES


@pytest.mark.parametrize("name", ["german", "chinese"])
def test_other_languages_are_skipped_with_a_reason(name, cases, analyze):
    result = analyze(cases[name]["text"])
    assert (result.status, result.keyphrases, result.facets) == (Status.UNSUPPORTED_LANGUAGE, [], [])


def test_a_blocked_phrase_leaves_its_words_eligible(cases, extractor):
    keys = {
        phrase.key
        for phrase in extractor.replace(blocked=["cookie policy"]).extract(cases["block-list"]["text"])
    }
    assert "cookie" in keys
    assert "policy" not in keys


def test_five_megabytes_are_read_in_full(cases, analyze):
    text = cases["over-1m"]["text"] * 18_000 + "The gearbox failure came last. " * 4000
    assert len(text) > 5_000_000
    assert {"wind turbine", "gearbox failure"} <= {phrase.key for phrase in analyze(text).keyphrases}


def test_past_the_limit_the_status_says_so_and_the_batch_goes_on(extractor):
    texts = ["A heat pump.", "a " * (MAX_CHARACTERS // 2 + 1), "A sea wall."]
    assert [result.status for result in extractor.analyze(map(Document.of, texts))] == [
        "ok",
        "too_long",
        "ok",
    ]
    assert [len(found) for found in extractor.extract_many(texts)] == [1, 0, 1]


def test_a_blob_of_any_size_changes_nothing(cases, extractor):
    text = cases["long-token"]["text"]
    assert extractor.extract(text.replace("base64,", "base64," + "QUJDREVG" * 25_000)) == extractor.extract(
        text
    )


def test_memory_is_flat_over_ever_new_words(cases, extractor):
    draws, text = random.Random(0), cases["vocab-growth"]["text"]

    def resident_kilobytes_after(documents):
        for _ in range(documents // 500):
            words = ("".join(draws.choices("abcdefghijklmnop", k=9)) for _ in range(500))
            extractor.extract_many([text.replace("zq81xk27", word) for word in words])
        pages = subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])
        return int(pages)

    before = resident_kilobytes_after(5_000)
    assert resident_kilobytes_after(45_000) - before < 2_000
