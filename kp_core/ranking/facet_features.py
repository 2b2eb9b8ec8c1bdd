"""The features of a text's use of a facet value, which the facet model weighs.

To add one, declare it in `Features`, set it below, and fit the model again. Logarithms are as in `features`.
"""

import math
from typing import NamedTuple

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.compiled import Array, Record, inline, leaf, step
from kp_core.ranking.evidence import Evidence
from kp_core.ranking.features import log
from kp_core.ranking.meaning import UNIT, dot
from kp_core.ranking.mentions import is_weak
from kp_core.ranking.uses import UNKNOWN, Values


class Features(NamedTuple):
    """The column of each feature. A share is of the mentions."""

    count_free: int
    count_all: int
    count_whole_share: int
    count_end_share: int
    count_adjective_share: int
    position_first: int
    position_in_title: int
    length_text: int
    length_one_word: int
    meaning_mean: int
    form_capitalised: int
    form_plural: int
    context_speaker: int
    value_closeness: int
    value_cohesion: int
    value_specificity: int
    value_commonness: int
    unknown: int
    unknown_one_word: int
    unknown_long: int
    unknown_name: int
    unknown_compound: int
    unknown_repeated: int
    unknown_commonness: int
    unknown_headline: int
    unknown_topicality: int
    unknown_salience: int
    unknown_frequency: int
    unknown_weak: int
    unknown_adjective_first: int
    unknown_participle_first: int


NAMES = Features._fields
_COLUMN = Features(*range(len(NAMES)))
_UNKNOWN_COSINE = 0.3
_LONG = 8000


@step
def describe(evidence: Evidence, uses: Array, values: Values, salience: Array, vector: Array) -> Array:
    """float32 [uses, features], for a text with this vector."""
    features = np.zeros((len(uses), len(NAMES)), np.float32)
    _describe(evidence, uses, salience, features)
    _describe_known(uses, values, vector, np.empty(len(vector), np.int16), features)
    return features


@leaf
def _describe_known(uses: Array, values: Values, vector: Array, direction: Array, features: Array) -> None:
    """What the corpus says of each value, and how close this text is to those that have it there."""
    square, f = 1, _COLUMN
    for axis in range(len(direction)):
        direction[axis] = np.int16(vector[axis]) - np.int16(values.centres[UNKNOWN, axis])
        square += int(direction[axis]) * int(direction[axis])
    for row in range(len(uses)):  # As `tables.peek` does, bring all the centres into the cache at once.
        centre = values.centres[uses[row].value]
        features[row, f.value_closeness] = centre[0] + centre[len(centre) // 2] + centre[len(centre) - 1]
    scale = 1.0 / (UNIT * math.sqrt(square))
    for row in range(len(uses)):
        value, out = uses[row].value, features[row]
        out[f.value_closeness] = dot(direction, values.centres[value]) * scale if value != UNKNOWN else 0.0
        out[f.value_cohesion] = values.facts[value].cohesion
        out[f.value_specificity] = values.facts[value].specificity
        out[f.value_commonness] = values.facts[value].commonness


@leaf
def _describe(evidence: Evidence, uses: Array, salience: Array, features: Array) -> None:
    tokens, f = evidence.tokens, _COLUMN
    text_length = log(min(max(len(tokens), 40), _LONG))
    for row in range(len(uses)):
        use, out = uses[row], features[row]
        share, cosine = 1.0 / use.count, 0.0
        for at in range(use.at, use.at + use.size):
            node = evidence.graph.node_of[at]
            cosine += evidence.cosines[node] if node >= 0 and tokens[at].vector else _UNKNOWN_COSINE
        out[f.count_free] = log(use.count - use.covered)
        out[f.count_all] = log(use.count)
        out[f.count_whole_share] = use.wholes * share
        out[f.count_end_share] = use.ends * share
        out[f.count_adjective_share] = use.adjectives * share
        out[f.position_first] = log(min(use.first, _LONG))
        out[f.position_in_title] = tokens[use.first].start < evidence.title_end
        out[f.length_text] = text_length
        out[f.length_one_word] = use.size == 1
        out[f.meaning_mean] = cosine / use.size
        out[f.form_capitalised] = use.capitalised > use.lowercase
        out[f.form_plural] = use.plurals * share
        out[f.context_speaker] = use.speakers * share
        if use.value == UNKNOWN:
            _describe_unknown(evidence, use, salience, out)


@inline
def _describe_unknown(evidence: Evidence, use: Record, salience: Array, out: Array) -> None:
    """With nothing known of the value, its words have to tell whether it is fit to show."""
    candidate, f = evidence.candidates[use.candidate], _COLUMN
    first, head = evidence.tokens[candidate.at], evidence.tokens[candidate.at + candidate.size - 1]
    topicality, specificity, frequency, words = 0.0, 0.0, 255, 0
    for at in range(candidate.at, candidate.at + candidate.size):
        node = evidence.graph.node_of[at]
        if node >= 0:
            token = evidence.tokens[at]
            topicality += min(token.topicality / 150, 1.0) if token.topicality else 1.0
            specificity += salience[evidence.graph.nodes[node].word, 1]
            frequency = min(frequency, token.frequency)
            words += 1
    is_name = use.capitalised > use.lowercase
    out[f.unknown] = 1
    out[f.unknown_one_word] = words == 1
    out[f.unknown_long] = words > 2 and not is_name
    out[f.unknown_name] = is_name
    out[f.unknown_compound] = candidate.rules & (lx.COMPOUND | lx.NAME) != 0
    out[f.unknown_repeated] = use.count > 1
    out[f.unknown_headline] = candidate.headlines == candidate.count and words > 1
    out[f.unknown_commonness] = candidate.commonness
    out[f.unknown_topicality] = topicality / words
    out[f.unknown_salience] = log(specificity / words)
    out[f.unknown_frequency] = frequency / 10
    out[f.unknown_weak] = is_weak(first) | is_weak(head) | (head.traits & lx.GENERIC != 0)
    out[f.unknown_adjective_first] = first.tag == tags.ADJECTIVE
    out[f.unknown_participle_first] = first.tag == tags.PARTICIPLE
