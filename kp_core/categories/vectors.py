"""The vector of a text: the direction of the sum of its words' vectors."""

import math

import numpy as np

from kp_core.analysis import tags
from kp_core.analysis.batch import Batch
from kp_core.compiled import Array, kernel, leaf
from kp_core.ranking.meaning import DIMENSIONS, UNIT, WEIGHTS


def text_vectors(batch: Batch, table: Array) -> Array:
    """int8 [texts, DIMENSIONS], each of length UNIT; zeros for a text with no word that has a vector."""
    return _text_vectors(batch.tokens, batch.bounds, table, WEIGHTS, DIMENSIONS, UNIT)


@kernel
def _text_vectors(tokens: Array, bounds: Array, table: Array, weights: Array, size: int, unit: int) -> Array:
    vectors, counts = np.zeros((len(bounds) - 1, size), np.int8), np.zeros(len(table), np.int32)
    total = np.empty(size, np.float32)
    for text in range(len(vectors)):
        _add_words(tokens[bounds[text] : bounds[text + 1]], table, weights, counts, total)
        square = 1e-9
        for at in range(size):
            square += total[at] * total[at]
        for at in range(size):
            vectors[text, at] = round(total[at] * unit / math.sqrt(square))
    return vectors


@leaf
def _add_words(tokens: Array, table: Array, weights: Array, counts: Array, total: Array) -> None:
    for at in range(len(total)):
        total[at] = 0
    for at in range(len(tokens)):
        counts[tokens[at].vector] += tokens[at].tag <= tags.VERB
    for at in range(len(tokens)):
        row = tokens[at].vector
        if counts[row]:
            weight, counts[row] = np.float32(weights[tokens[at].frequency] * math.sqrt(counts[row])), 0
            for axis in range(len(total)):
                total[axis] += weight * np.float32(table[row, axis])
