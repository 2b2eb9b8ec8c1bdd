"""Ads as they are compared with the pages of one language."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

import kp_core
from worker.queries.ads import keywords
from worker.queries.ads.inventory import Ad
from worker.queries.ads.keywords import Keyword, Kind
from worker.queries.ads.vectors import Vectors, unit, vectors_of


class Targeting(NamedTuple):
    """An ad with its keywords read."""

    ad: Ad
    keywords: list[Keyword]
    vectors: Vectors
    """A row for each keyword."""
    theme: Vectors
    """What its broad keywords are about together; zeros if it has none. The mean says more than any one."""


def read_targeting(ads: Sequence[Ad], extractor: "kp_core.Extractor") -> list[Targeting]:
    """Read the keywords of some ads, in one batch."""
    parsed = keywords.parse([keyword for ad in ads for keyword in ad.keywords], extractor)
    vectors = vectors_of([keyword.words for keyword in parsed], extractor)
    bounds = [0, *accumulate(len(ad.keywords) for ad in ads)]
    is_broad = np.array([keyword.kind is Kind.BROAD for keyword in parsed], np.float32)
    sums = [is_broad[first:last] @ vectors[first:last] for first, last in pairwise(bounds)]
    return [
        Targeting(ad, parsed[first:last], vectors[first:last], theme)
        for ad, (first, last), theme in zip(
            ads, pairwise(bounds), unit(np.array(sums)) if ads else (), strict=True
        )
    ]
