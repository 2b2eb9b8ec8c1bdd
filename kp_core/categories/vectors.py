"""The vector of a text: the direction of the sum of its words' topic vectors.

Each word is weighted by the square root of its count, and by its smooth inverse frequency a / (a + p(w)),
after Arora, Liang and Ma (2017). The length of its topic vector is a further weight; see `training.topics`.
"""

import math
from collections.abc import Sequence

import numpy as np

from kp_core.analysis.batch import NO_TAGGER, TYPED, Batch, analyze
from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array, inline, kernel, leaf

DIMENSIONS = 128
UNIT = 127
"""The length of a vector. That of a text which says little about any subject is shorter."""
WORD_UNIT = 400
"""The length of the topic vector of a most telling word. Its components then just fit an int8."""
TITLE_WEIGHT = 2
"""A word of the title counts as so many of the text."""

_SMOOTHING = 4e-4
_WEIGHTS = (_SMOOTHING / (_SMOOTHING + 10 ** (np.arange(256) / 10 - 9))).astype(np.float32)
"""By a word's `frequency`."""


def text_vectors(batch: Batch, title_ends: Array, table: Array) -> Array:
    """int8 [texts, DIMENSIONS]; zeros for a text in which no word has a vector.

    `title_ends` are offsets in the batch's characters.
    """
    return _text_vectors(batch.tokens, batch.bounds, title_ends, table, WORD_UNIT)


def phrase_vectors(phrases: Sequence[str], lexicon: Lexicon, table: Array) -> Array:
    """The same for plain phrases that someone typed, but each of the full length."""
    batch = analyze(phrases, lexicon, NO_TAGGER, modes=TYPED)
    return _text_vectors(batch.tokens, batch.bounds, batch.offsets[:-1], table, 1)


@inline
def dot(one: Array, other: Array) -> int:
    """UNIT² times the cosine. Whole numbers sum alike in any order, so the compiler may vectorise this."""
    product = np.int32(0)
    for at in range(DIMENSIONS):
        product = np.int32(product + np.int32(one[at]) * np.int32(other[at]))
    return product  # type: ignore[return-value]


@kernel
def _text_vectors(tokens: Array, bounds: Array, title_ends: Array, table: Array, doubt: int) -> Array:
    """A text whose words' sum is as long as `doubt` gets 1/√2 of the full length."""
    vectors, counts = np.empty((len(title_ends), DIMENSIONS), np.int8), np.zeros(len(table), np.int32)
    total = np.empty(DIMENSIONS, np.float32)
    for text in range(len(vectors)):
        _add_words(tokens[bounds[text] : bounds[text + 1]], title_ends[text], table, counts, total)
        square = float(doubt**2)
        for at in range(DIMENSIONS):
            square += total[at] * total[at]
        scale = np.float32(UNIT / math.sqrt(square))
        for at in range(DIMENSIONS):
            vectors[text, at] = np.int32(total[at] * scale + np.float32(UNIT + 0.5)) - UNIT
    return vectors


@leaf
def _add_words(tokens: Array, title_end: int, table: Array, counts: Array, total: Array) -> None:
    """`counts` has a zero for each row of the table, before and after."""
    peeked = 0
    for at in range(len(tokens)):  # As `tables.peek` does, bring all the vectors into the cache at once.
        row = tokens[at].vector
        counts[row] += TITLE_WEIGHT if tokens[at].start < title_end else 1
        peeked += table[row, 0] + table[row, DIMENSIONS // 2] + table[row, DIMENSIONS - 1]
    counts[0] = peeked
    for axis in range(DIMENSIONS):
        total[axis] = 0
    for at in range(len(tokens)):
        row = tokens[at].vector
        if row and counts[row]:
            weight, counts[row] = np.float32(_WEIGHTS[tokens[at].frequency] * math.sqrt(counts[row])), 0
            for axis in range(DIMENSIONS):
                total[axis] += weight * np.float32(table[row, axis])
