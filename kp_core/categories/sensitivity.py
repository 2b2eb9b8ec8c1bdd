"""Whether a text is really about something that advertisers avoid.

One grim word does not settle it, as in "a killer serve". So the share of such words in the text is weighed
together with its subject as a whole: how close its vector is to the sensitive topics, and to harmless ones.
"""

import math

import numpy as np

from kp_core.analysis.characters import BLANK
from kp_core.categories.vectors import TITLE_WEIGHT, UNIT, dot
from kp_core.compiled import Array, Record, inline, kernel, leaf
from kp_core.tables import extend, find, power

SENSITIVE_WORD = np.dtype([("key", "u8"), ("topic", "u1"), ("grade", "u1")], align=True)
"""By the hash of a word in lower case, or of two with a space between: its place in `Taxonomy.sensitive()`,
and whether it sometimes (1), mostly (2) or always (3) means that topic."""
TOPICS = 11

STRENGTHS = (0.0, 0.12, 0.42, 1.0)
"""By grade."""
_SMOOTHING_WORDS = 12
"""Added to the length of each text, so that one word does not rule a very short one."""
_BIAS, _BY_SHARE, _BY_SENSITIVE, _BY_HARMLESS = -6.9, 29.5, 10.2, -3.7
"""A logistic regression; docs/quality.md says what it was fitted on."""
_FURTHER_TOPIC = 0.5
"""A further topic is named if its words have this share of the strength of the first one's."""


@kernel
def find_sensitive(
    tokens: Array,
    token_bounds: Array,
    title_ends: Array,
    vectors: Array,
    words: Array,
    sensitive: Array,
    harmless: Array,
) -> tuple[Array, ...]:
    """The sensitive topics and scores of all texts, each text's best first, and where each text's start.

    `words` is a table of SENSITIVE_WORD. `sensitive` and `harmless` are the vectors of descriptions.
    """
    topics, scores = np.empty(TOPICS * len(vectors), np.int64), np.empty(TOPICS * len(vectors))
    bounds, count, strengths = np.zeros(len(vectors) + 1, np.int64), 0, np.empty(TOPICS)
    for text in range(len(vectors)):
        share = _weigh_words(
            tokens[token_bounds[text] : token_bounds[text + 1]], title_ends[text], words, strengths
        )
        if share:
            logit = _BIAS + _BY_SHARE * math.sqrt(share) + _BY_SENSITIVE * _closest(vectors[text], sensitive)
            if logit > 0:  # The harmless topics are many, and can only lower it.
                logit += _BY_HARMLESS * _closest(vectors[text], harmless)
            if logit > 0:
                count += _name_topics(strengths, 1 / (1 + math.exp(-logit)), topics[count:], scores[count:])
        bounds[text + 1] = count
    return topics[:count], scores[:count], bounds


@leaf
def _weigh_words(tokens: Array, title_end: int, words: Array, strengths: Array) -> float:
    """Fill in the strength of each topic's words, and return their share of the text's content words."""
    for topic in range(TOPICS):
        strengths[topic] = 0
    total, length = 0.0, _SMOOTHING_WORDS
    for at in range(1, len(tokens)):
        weight = TITLE_WEIGHT if tokens[at].start < title_end else 1
        length += weight * (tokens[at].vector > 0)
        word = _look_up(words, tokens[at - 1], tokens[at])
        strengths[word.topic] += weight * STRENGTHS[word.grade]
        total += weight * STRENGTHS[word.grade]
    return total / length


@inline
def _look_up(words: Array, before: Record, token: Record) -> Record:
    """The entry of a word with the one before it, or else of the word, or else of its singular."""
    word = words[find(words, extend(before.form, BLANK) * power(token.letters) + token.form)]
    if not word.key:
        word = words[find(words, token.form)]
    return word if word.key or token.stem == token.form else words[find(words, token.stem)]


@leaf
def _closest(vector: Array, others: Array) -> float:
    closest = 0
    for row in range(len(others)):
        closest = max(closest, dot(vector, others[row]))
    return closest / UNIT**2


@leaf
def _name_topics(strengths: Array, chance: float, topics: Array, scores: Array) -> int:
    """Fill in the strongest topic, with this chance as its score, and those near it. Returns how many."""
    strongest = 0.0
    for count in range(TOPICS):
        topic = 0
        for other in range(TOPICS):
            topic = other if strengths[other] > strengths[topic] else topic
        strongest = max(strongest, strengths[topic])
        if strengths[topic] < _FURTHER_TOPIC * strongest:
            return count
        topics[count], scores[count] = topic, round(100 * chance * strengths[topic] / strongest) / 100
        strengths[topic] = 0
    return TOPICS
