"""Places a text in a taxonomy, by the cosines between its vector and those of the topics' descriptions.

A softmax turns the cosines into chances, with one more for "none of these". A topic's score is the sum
over its own descriptions and those below it.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from kp_core.categories.taxonomy import Taxonomy
from kp_core.categories.vectors import DIMENSIONS, UNIT, dot
from kp_core.compiled import Array, kernel, leaf

MOST_CATEGORIES = 3

_TEMPERATURE = 0.06
_NONE_COSINE = 0.42
"""The chance of "none of these" is that of a description which is this close."""
_DEEPER = 0.75
"""The weight of a description beside one a level higher, so that no branch wins by its many leaves."""
_DESCENT = 0.6
"""A category gives way to one below it that has this share of the score of the whole branch."""

_STEP = 16
_ODDS = np.exp(np.arange(0, UNIT**2 + 1, _STEP) / UNIT**2 / _TEMPERATURE)
"""By the dot product of two vectors, in steps: looking up is far quicker than `exp`."""
_NONE_ODDS = math.exp(_NONE_COSINE / _TEMPERATURE)


class Tree(NamedTuple):
    """A taxonomy as arrays. Topics are numbered in its own order, in which parents come first."""

    parents: Array
    """Of each topic; -1 at the top."""
    spans: Array
    """[topics, 2]: the descriptions of each topic and of all below it are the rows `start:end`."""
    owners: Array
    """The topic of each description."""
    priors: Array
    """The weight of each description."""
    vectors: Array
    """int8 [descriptions, DIMENSIONS]."""

    @classmethod
    def of(cls, taxonomy: Taxonomy, vectors: Array) -> "Tree":
        """Given the vectors of its `texts`."""
        rows = {topic.id: row for row, topic in enumerate(taxonomy)}
        parents = [rows[above[-2].id] if above[1:] else -1 for above in map(taxonomy.lineage, rows)]
        owners = np.array([rows[topic] for topic, texts in taxonomy.descriptions.items() for _ in texts])
        paths = [[rows[topic.id] for topic in lineage] for lineage in taxonomy.lineages]
        known = sorted(np.flatnonzero(vectors.any(axis=1)).tolist(), key=lambda row: paths[owners[row]])
        ordered = [paths[owner] for owner in owners[known]]
        spans = [(bisect_left(ordered, path), bisect_left(ordered, [*path, len(rows)])) for path in paths]
        priors = np.array([_DEEPER ** (len(path) - 2) for path in ordered])
        return cls(np.array(parents), np.array(spans, np.uint32), owners[known], priors, vectors[known])


@kernel
def classify(
    vectors: Array, parents: Array, spans: Array, priors: Array, described: Array, floor: float
) -> tuple[Array, ...]:
    """The topics and scores of all texts, each text's best first, and where each text's start.

    After `vectors` come fields of a `Tree`. No score is below `floor`.
    """
    topics, scores = (
        np.empty(MOST_CATEGORIES * len(vectors), np.int64),
        np.empty(MOST_CATEGORIES * len(vectors)),
    )
    bounds, count = np.zeros(len(vectors) + 1, np.int64), 0
    odds, sums = np.empty(len(parents)), np.zeros(len(priors) + 1)
    wide, products = np.empty(DIMENSIONS, np.int16), np.empty(len(priors), np.int32)
    for text in range(len(vectors)):
        _compare(vectors[text], described, wide, products)
        total, last = _weigh(products, spans, priors, sums, odds), count + MOST_CATEGORIES
        count += _choose(odds, total, parents, floor, topics[count:last], scores[count:last])
        bounds[text + 1] = count
    return topics[:count], scores[:count], bounds


@leaf
def _compare(vector: Array, described: Array, wide: Array, products: Array) -> None:
    """The processor multiplies pairs of 16 bits, so the vector is widened once for all descriptions."""
    for axis in range(DIMENSIONS):
        wide[axis] = vector[axis]
    for row in range(len(products)):
        products[row] = dot(wide, described[row])


@leaf
def _weigh(products: Array, spans: Array, priors: Array, sums: Array, odds: Array) -> float:
    """Fill in the odds of each topic, with all below it, and return those of all and of none together."""
    total = 0.0
    for row in range(len(products)):
        total += priors[row] * _ODDS[np.uint64(min(max(products[row], 0), UNIT**2)) // np.uint64(_STEP)]
        sums[row + 1] = total
    for topic in range(len(odds)):
        odds[topic] = sums[spans[topic, 1]] - sums[spans[topic, 0]]
    return total + _NONE_ODDS


@leaf
def _choose(odds: Array, total: float, parents: Array, floor: float, topics: Array, scores: Array) -> int:
    """Fill in the best branches, each by its deepest topic that is clear. Returns how many there are."""
    count = 0
    for top in range(len(odds)):
        if odds[top] >= floor * total and parents[top] < 0:
            topic, least = top, max(floor * total, _DESCENT * odds[top])
            for below in range(top + 1, len(odds)):
                if odds[below] >= least and parents[below] == topic:
                    topic = below
            at, count = count, min(count + 1, len(topics))
            score = round(100 * odds[topic] / total) / 100
            while at > 0 and scores[at - 1] < score:
                if at < count:
                    topics[at], scores[at] = topics[at - 1], scores[at - 1]
                at -= 1
            if at < count:
                topics[at], scores[at] = topic, score
    return count
