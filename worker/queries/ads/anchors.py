"""Approximate search by meaning in a plain keyword field, so that no plugin is needed.

Anchors are the vectors of some common words. An ad is indexed under the few that are nearest to its theme,
and a page looks up those that are nearest to it: an inverted file, with words for centroids.
"""

import hashlib
from functools import cache

import numpy as np

from worker.queries.ads.vectors import Vectors, unit

_COUNT = 4096
_STEP = 4  # Every fourth of the commonest words spreads them more widely than the first 4,096 would.
_AN_AD = 6
_A_PAGE = 40


def of_ads(themes: Vectors) -> list[list[int]]:
    """The anchors nearest to each theme."""
    cosines, nearest = themes @ _anchors().T, []
    for _ in range(_AN_AD):
        nearest.append(cosines.argmax(axis=1))
        cosines[range(len(themes)), nearest[-1]] = -1
    return [
        own.tolist() if theme.any() else [] for own, theme in zip(np.transpose(nearest), themes, strict=True)
    ]


def of_page(vector: Vectors) -> dict[int, float]:
    """The anchors nearest to a page, with their cosines."""
    cosines = _anchors() @ vector
    return {int(row): float(cosines[row]) for row in np.argpartition(-cosines, _A_PAGE)[:_A_PAGE]}


@cache
def version() -> str:
    """Changes when the anchors do."""
    return hashlib.sha256(np.signbit(_anchors()).tobytes()).hexdigest()


@cache
def _anchors() -> Vectors:
    """The models of all languages share the space of the bundled one."""
    from kp_core.model import Model  # It imports numba, which most commands do without.

    return unit(Model.bundled().analyzer.topic_vectors[1::_STEP][:_COUNT])
