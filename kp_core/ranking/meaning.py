"""How close each word is to what its text is about, by word vectors.

A text's vector is the sum of its words', each weighted by the square root of its count and by its smooth
inverse frequency a / (a + p(w)), after Arora, Liang and Ma (2017).
"""

import math

import numpy as np

from kp_core.compiled import Array, leaf, step

DIMENSIONS = 128
UNIT = 127
"""Word vectors are int8 [words, DIMENSIONS], each of this length, after a row of zeros for unknown words."""

_SMOOTHING = 1e-4
WEIGHTS = (_SMOOTHING / (_SMOOTHING + 10 ** (np.arange(256) / 10 - 9))).astype(np.float32)
"""By a word's `frequency`."""
_PRECISION = 1 << 12


@step
def similarities(tokens: Array, nodes: Array, vectors: Array) -> Array:
    """float32 [nodes]: the cosine between each word's vector and the text's; zero for a word without one."""
    cosines = np.empty(len(nodes), np.float32)
    total, direction = np.zeros(DIMENSIONS, np.float32), np.empty(DIMENSIONS, np.int16)
    _compare(tokens, nodes, vectors, total, direction, cosines)
    return cosines


@leaf
def _compare(
    tokens: Array, nodes: Array, vectors: Array, total: Array, direction: Array, cosines: Array
) -> None:
    for node in range(len(nodes)):  # As `tables.peek` does, bring all the vectors into the cache at once.
        row = tokens[nodes[node].first].vector
        cosines[node] = vectors[row, 0] + vectors[row, DIMENSIONS // 2] + vectors[row, DIMENSIONS - 1]
    for node in range(len(nodes)):
        token = tokens[nodes[node].first]
        weight = np.float32(WEIGHTS[token.frequency] * math.sqrt(nodes[node].count))
        vector = vectors[token.vector]
        for at in range(len(total)):
            total[at] += weight * np.float32(vector[at])
    square = np.float32(1e-9)
    for at in range(len(total)):
        square += total[at] * total[at]
    scale = np.float32(_PRECISION / math.sqrt(square))
    for at in range(len(total)):
        direction[at] = np.int32(total[at] * scale)
    for node in range(len(nodes)):
        cosines[node] = dot(direction, vectors[tokens[nodes[node].first].vector]) / (UNIT * _PRECISION)


@leaf
def dot(direction: Array, vector: Array) -> int:
    """Whole numbers can be summed in any order with one result, so the compiler may vectorise this."""
    product = np.int32(0)
    for at in range(len(direction)):
        product = np.int32(product + np.int32(vector[at]) * np.int32(direction[at]))
    return product  # type: ignore[return-value]
