"""Every feature, against a value worked by hand or from the model's tables."""

from math import log2

import numpy as np
import pytest

from kp_core import Document, Options
from kp_core.engine import Engine
from kp_core.model import Model, Scorer
from kp_core.ranking.features import NAMES
from kp_core.tables import text_hash
from kp_core.training.scorer import candidates_of

MODEL = Model.bundled()
ENGINE = Engine(MODEL, Scorer.bundled(), Options(method="textrank", damping=0))  # All ranks are alike.

TITLE = "Heat Pump Grants"
TEXT = "The heat pump works. We sell heat pumps, and a pump is cheap."
# Tokens: 0 stop, 1 Heat, 2 Pump, 3 Grants, 4 stop, 5 The, 6 heat, 7 pump, 8 works, 9 stop, 10 We, 11 sell,
# 12 heat, 13 pumps, 14 comma, 15 and, 16 a, 17 pump, 18 is, 19 cheap, 20 stop.
# The graph has heat (3 mentions), pump (4), grant and cheap, each with a quarter of the rank.


def row_of(table, text):
    """All zeros if the table lacks the text."""
    return np.append(table[table["key"] == text_hash(text)], np.zeros(1, table.dtype))[0]


def features(phrase, text, title=""):
    texts, rows = candidates_of(ENGINE, Document.of(text, title))
    return dict(zip(NAMES, rows[texts.index(phrase)].tolist(), strict=False))


def worked_example():
    heat, pump, both = (row_of(MODEL.corpus.terms, text) for text in ("heat", "pump", "heatpump"))
    words = [row_of(MODEL.analyzer.lexicon.words, text) for text in ("heat", "pump", "grants", "cheap")]
    vectors = np.array([MODEL.analyzer.vectors[word["vector"]] / 127 for word in words])
    weights = [1e-4 / (1e-4 + 10 ** (word["frequency"] / 10 - 9)) for word in words] * np.sqrt([3, 4, 1, 1])
    cosines = vectors @ (weights @ vectors) / np.linalg.norm(weights @ vectors)
    return {
        "walk_sum": log2(1 + 8 * 2),
        "walk_least": log2(1 + 8),
        "walk_most": log2(1 + 8),
        "walk_head": log2(1 + 8),
        "salience_mean": 1,
        "count_free": log2(1 + 2),
        "count_whole": log2(1 + 2),
        "count_whole_share": 2 / 3,
        "count_start_share": 1,
        "count_end_share": 2 / 3,
        "count_absorbed_share": 1 / 3,
        "count_cohesion": 1,
        "count_words": log2(1 + 3.5),
        "count_head": log2(1 + 4),
        "position_first": log2(1 + 1),
        "position_spread": (12 - 1) / 21,
        "position_in_title": 1,
        "position_words_first": log2(1 + 2),
        "position_in_headline": 1,
        "corpus_rarity": 1 - (heat["commonness"] + pump["commonness"]) / 2,
        "corpus_rarity_first": 1 - heat["commonness"],
        "corpus_rarity_head": 1 - pump["commonness"],
        "corpus_commonness": both["commonness"],
        "corpus_repeated": both["repeated"] / 100,
        "corpus_words_repeated": (heat["repeated"] + pump["repeated"]) / 200,
        "lexicon_compound": 1,
        "lexicon_topicality_first": min(words[0]["topicality"] / 150, 1),
        "lexicon_verbal_head": 1,
        "meaning_mean": cosines[:2].mean(),
        "meaning_head": cosines[1],
        "meaning_known": 1,
        "length_words": 2,
        "length_letters": log2(1 + 8),
        "length_shortest_word": log2(1 + 4),
        "length_text": log2(1 + 40),
        "form_plural": 1 / 3,
        "context_determined": 1 / 3,
        "context_closed": 1 / 3,
        "context_subject": 1 / 3,
    }


OTHERS = [
    (
        "They flew to Kenya.",
        "Kenya",
        "lexicon_place length_one_word form_capitalised form_name_head context_governed",
    ),
    ("It is a major flood.", "major flood", "lexicon_weak_first form_adjective_first"),
    ("It took a school year.", "school year", "lexicon_weak_head"),
    ("She left NASA.", "NASA", "form_acronym"),
    ("It is a low-cost B12 supplement.", "low-cost B12 supplement", "form_hyphenated form_digits"),
    ("The cost of steel rose, and the cost of steel fell.", "cost of steel", "form_linked"),
    ("He found a stolen bicycle.", "stolen bicycle", "form_participle_first"),
    ("It is late, Mr Okafor said.", "Okafor", "context_speaker context_titled"),
    ("They visited New York Harbor and New York Harbor Park.", "New York", "form_fragment"),
]
"""Texts in which a phrase has a 1 for features that are 0 in the worked example."""


def test_the_worked_example():
    expected = dict.fromkeys(NAMES, 0) | worked_example()
    assert features("heat pump", TEXT, TITLE) == pytest.approx(expected, abs=0.011)


@pytest.mark.parametrize(("text", "phrase", "names"), OTHERS)
def test_the_other_features(text, phrase, names):
    found = features(phrase, text)
    assert {name: found[name] for name in names.split()} == dict.fromkeys(names.split(), 1)


def test_every_feature_has_an_example():
    assert {*worked_example(), *(name for *_, names in OTHERS for name in names.split())} == {*NAMES}
