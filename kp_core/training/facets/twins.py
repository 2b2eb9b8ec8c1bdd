"""Values that differ, and yet would read as repeats in one sidebar: "Perl" and "Perl module"."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from kp_core.compiled import Array

_SAME_TEXTS = 0.75
"""Two values lead to the same texts if both are facets of this share of those that have either."""
_LEAST_SIZE = 0.4
"""With a smaller share of another's texts, a value is only one kind of it, as "wireless network" is."""
_NAME_COSINE, _HEAD_COSINE, _MODIFIER_COSINE = 0.9, 0.93, 0.95
"""How alike the texts of a value and of a longer one must be, by what the short one is in the long one."""


class Entry(NamedTuple):
    """A value in a sidebar."""

    row: int
    value: str
    is_name: bool
    fitness: float
    texts: set[int]
    """Those that have it as a facet,"""
    centre: Array
    """and what its texts are about, with a length of 1."""


def weaker_twins(sidebar: Sequence[Entry]) -> set[int]:
    """The rows that can go, because a better value in the sidebar says much the same."""
    gone = set[int]()
    for weaker, better in sorted(_twins(sidebar), key=lambda pair: _strength(pair[1]), reverse=True):
        if better.row not in gone:
            gone.add(weaker.row)
    return gone


def _strength(entry: Entry) -> tuple[bool, float, int]:
    return entry.is_name, entry.fitness, -entry.row


def _twins(sidebar: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Each pair, the weaker first. Two names are two things, however often they meet."""
    for one, other in permutations(sidebar, 2):
        if _narrows_name(one, other):
            yield one, other
        elif not one.is_name and _strength(one) < _strength(other):
            have_same_texts = len(one.texts & other.texts) >= _SAME_TEXTS * len(one.texts | other.texts)
            if have_same_texts or (not other.is_name and _says_the_same(one, other)):
                yield one, other


def _narrows_name(long: Entry, name: Entry) -> bool:
    """As "Python 3", "Python library" and "eastern Afghanistan" do, but not "South Australia"."""
    is_version = long.value.removeprefix(f"{name.value} ").replace(".", "").isdigit()
    is_part = name.is_name and f" {name.value} " in f" {long.value} "
    return is_part and (is_version or not long.is_name) and float(long.centre @ name.centre) >= _NAME_COSINE


def _says_the_same(weaker: Entry, better: Entry) -> bool:
    """As "disk" does beside "hard disk", "mail" beside "email", and "gold" beside "gold medal"."""
    if len(better.texts) < _LEAST_SIZE * len(weaker.texts):
        return False
    cosine = float(weaker.centre @ better.centre)
    if weaker.value.endswith(better.value) or better.value.endswith(weaker.value):
        return cosine >= _HEAD_COSINE
    return better.value.startswith(f"{weaker.value} ") and cosine >= _MODIFIER_COSINE
