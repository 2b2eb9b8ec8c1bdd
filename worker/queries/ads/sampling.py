"""How many pages of a stratum fit an ad, from a random sample of them."""

import math
from typing import NamedTuple

_Z = 1.96  # For 95% confidence.


class Count(NamedTuple):
    estimate: float
    at_least: float
    at_most: float


def count(fitting: int, read: int, total: int) -> Count:
    """The bounds are Wilson's score interval, corrected for a finite population.

    It has the continuity correction too (Newcombe, 1998), without which it is too narrow for rare matches.
    """
    most = fitting + max(total - read, 0)
    if read >= total or not read:
        return Count(fitting, fitting, most)
    z = _Z * math.sqrt((total - read) / (total - 1))
    low = total * _limit(fitting - 0.5, read, -z) if fitting else 0
    high = total * _limit(fitting + 0.5, read, z) if fitting < read else total
    return Count(total * fitting / read, max(low, fitting), min(high, most))


def _limit(fitting: float, read: int, z: float) -> float:
    spread = z * math.sqrt(fitting * (1 - fitting / read) + z * z / 4)
    return (fitting + z * z / 2 + spread) / (read + z * z)
