r"""One compiled pass over a text that finds where any row of the markup table could apply.

Searching a text with each row's regular expression would take longer than extracting its phrases. So a
row names cues, and its expression is tried only where one of them stands.

A cue is written in a small part of the syntax of regular expressions: single characters and classes
such as `\d` or `[a-z]`, each of which may take a `*`. A star takes up to 200 characters, and gives
none back. Cues see every character beyond Latin-1 as "?".
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kp_core.compiled import Array, inline, int64, kernel, leaf

_STEP = re.compile(r"(\[(?:\\.|[^\]\\])+\]|\\x..|\\.|.)(\*?)")
_LATIN_1 = "".join(map(chr, range(256)))
_OPENING = 4  # So many characters of all cues are compared at once, which rules out nearly every offset.
_LONGEST_RUN = 200
_REPEATS, _STEPS = 256, 257
_ONE = np.uint64(1)


def compile_cues(cues: Sequence[str]) -> Array:
    """The table that `next_cues` takes, for up to 64 cues: uint64, with a column for each character.

    In row `k` of the first rows, bit `i` says that cue `i` may have this character at offset `k`.
    Each cue then has a row, where bit `s` says that its step `s` takes this character. Two more columns
    hold a bit for each step that repeats, and the number of steps.
    """
    if len(cues) > 64:
        raise ValueError(
            "There is a bit for each of 64 cues. Let two rows share one, or merge two with a class"
        )
    table = np.zeros((_OPENING + len(cues), 258), np.uint64)
    for number, cue in enumerate(cues):
        steps = [(_members(part), bool(star)) for part, star in _STEP.findall(cue)]
        for place, (members, repeats) in enumerate(steps):
            table[_OPENING + number, members] |= np.uint64(1 << place)
            table[_OPENING + number, _REPEATS] |= np.uint64(repeats << place)
        table[_OPENING + number, _STEPS] = len(steps)
        steps += [(_members(r"[\s\S]"), False)] * _OPENING
        places = {0}
        for offset in range(_OPENING):
            for place, (_, repeats) in enumerate(steps):
                if repeats and place in places:
                    places.add(place + 1)
            for place in places:
                table[offset, steps[place][0]] |= np.uint64(1 << number)
            places = {place if steps[place][1] else place + 1 for place in places}
    return table


def _members(part: str) -> list[int]:
    return [*map(ord, re.findall(part, _LATIN_1))]


@kernel
def next_cues(text: bytes, start: int, table: Array) -> tuple[int, Any]:
    """The first offset from `start` at which cues stand, and a bit for each of them. No bits if none does.

    `text` is Latin-1. Its last three characters are padding, where no cue starts.
    """
    found = np.uint64(0)
    at, possible = _next_opening(text, start, table)
    while possible:
        number = np.uint64(trailing_zeros(possible))  # type: ignore[call-arg]
        possible &= possible - _ONE
        if _stands_at(text, at, table, _OPENING + np.int64(number)):
            found |= _ONE << number
        if not possible and not found:
            at, possible = _next_opening(text, at + 1, table)
    return at, found


@leaf
def _next_opening(text: bytes, start: int, table: Array) -> tuple[int, Any]:
    """Like `next_cues`, but judged by the first four characters of each cue alone."""
    first, second, third, fourth = table[0], table[1], table[2], table[3]
    after_one = after_two = after_three = np.uint64(0)
    for at in range(np.uint64(start), np.uint64(len(text))):
        char = text[at]
        if after_three & fourth[char]:
            return int64(at) - 3, after_three & fourth[char]
        after_three = after_two & third[char]
        after_two = after_one & second[char]
        after_one = first[char]
    return len(text), np.uint64(0)


@inline
def _stands_at(text: bytes, at: int, table: Array, row: int) -> bool:
    for place in range(np.int64(table[row, _STEPS])):
        step = _ONE << np.uint64(place)
        if table[row, _REPEATS] & step:
            end = min(at + _LONGEST_RUN, len(text))
            while at < end and table[row, text[at]] & step:
                at += 1
        elif at < len(text) and table[row, text[at]] & step:
            at += 1
        else:
            return False
    return True
