import random
import re

import pytest

from kp_core import Document
from kp_core.text.cleaning import clean, clean_documents, clean_parts, original_spans
from kp_core.text.cues import compile_cues, next_cues
from kp_core.text.markup import MARKUP
from kp_core.text.markup.table import Table
from tests.kp_core.text.examples import EXAMPLES, blocks

BLANKS = " \n"
TEXTS = [text for examples in EXAMPLES.values() for text, _ in examples]


@pytest.mark.parametrize("row", MARKUP.rows, ids=lambda row: row.name)
def test_each_row_drops_its_markup_and_keeps_the_prose(row):
    examples = EXAMPLES[row.name]
    for text, expected in examples:
        assert blocks(clean(text)) == expected
    without = Table(*(other for other in MARKUP.rows if other is not row))
    assert any(without.edits(text) != MARKUP.edits(text) for text, _ in examples)


@pytest.mark.parametrize(
    "text",
    [
        "2 * 3 * 4, snake_case_name, x[i] and [see map]",
        "It costs $5 or $10, says $HOME and $PATH",
        r"it\'s \"awesome\" in C:\Users\me",
        "``Quoted,'' she said, ``twice.''",
        "The fair (London, 1851) and the war (March 2003; April 2004) on Windows (XP 2001)",
        "NASA - The agency that sent them up",
        "A wireless access point (AP) - the usual kind",
        "pre- and post-war, two- to three-day, Ein- und Ausgang",
        "BACKGROUND: Mites spread.\nMETHODS: We counted.\nRESULTS: Many.",
        "Date: 5 March\nTo: the coast",
        "Thanks,\nthe boiler works again.",
        "This email is to tell the recipient that the grant is confidential.",
        "We use cookies as the base of the tart.",
        "Letters sent from my Paris flat",
        "Ele comprou um carro. Es geht um Geld.",
        "The port of Umm Qasr, 5 um wide, and an HMM",
        "The IMO and the OMG met",
        "#iPhone #FFaa00 C# and https://x.test/#TopMenu",
        "---\n\nA rule, and then: prose\n\n---",
        "As shown on page 12",
        "Page 3",
        "Advertisement",
    ],
)
def test_what_only_looks_like_markup_is_left_alone(text):
    assert clean(text) == text


def test_words_between_any_markup_are_traced_to_where_they_were():
    draws = random.Random(5)
    for _ in range(400):
        pieces = [
            text[draws.randrange(len(text)) * draws.randrange(2) :] for text in draws.choices(TEXTS, k=6)
        ]
        text = "".join(f"{piece}{draws.choice(BLANKS)}w{number}w " for number, piece in enumerate(pieces))
        edits = MARKUP.edits(text)
        bounds = [0, *(bound for start, end, _ in edits for bound in (start, end)), len(text)]
        assert bounds == sorted(bounds), text
        words = [*re.finditer(r"w\dw", clean(text))]
        spans = original_spans(text, [word.span() for word in words])
        assert [text[start:end] for start, end in spans] == [word[0] for word in words], text


def test_a_batch_is_cleaned_as_its_documents_are():
    draws = random.Random(2)
    texts = [*TEXTS, *(line for text in TEXTS for line in text.splitlines()), *["", "A heat pump."] * 40]
    documents = [
        Document(tuple(draws.choices(texts, k=draws.randrange(3))), draws.choice(texts)) for _ in range(2000)
    ]
    assert clean_documents(documents) == [*map(clean_parts, documents)]


def test_broken_words_are_joined_but_dashes_and_suspended_hyphens_are_not(extractor):
    text = "The compres- sor and the heat ex-\n\nchanger are new. We saw the boiler- engineers like it."
    found = {(phrase.text, phrase.key) for phrase in extractor.extract(text)}
    assert {("compressor", "compressor"), ("heat exchanger", "heat exchanger"), ("boiler", "boiler")} <= found
    assert extractor.terms("short- and long-term") == ["short", "and", "long", "term"]


def test_cues_are_found_where_their_regular_expressions_match():
    cues = [r"a", r"ab", r"a*b", r"[ab]c*\d", r"b *a*\?", r"\n[ a]*b:c"]
    table, draws = compile_cues(cues), random.Random(1)
    patterns = [re.compile(cue.replace("*", "*+")) for cue in cues]
    for _ in range(300):
        text = "".join(draws.choices("abc1 ?:\n", k=30)) + "\0\0\0"
        expected = [
            (at, bits)
            for at in range(30)
            if (bits := sum(1 << bit for bit, pattern in enumerate(patterns) if pattern.match(text, at)))
        ]
        found = [next_cues(text.encode(), 0, table)]
        while found[-1][1]:
            found.append(next_cues(text.encode(), found[-1][0] + 1, table))
        assert found[:-1] == expected
