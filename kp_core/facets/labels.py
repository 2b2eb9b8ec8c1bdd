"""The label of a value that the model has not seen written.

It follows from the value alone, so that every document gets the same one. A phrase with a name in it is
capitalised as a whole, since nothing tells "jane baker" from "paris hotel".
"""

from collections.abc import Iterable, Sequence

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import APOSTROPHE, BLANK, HYPHEN, decode, encode
from kp_core.analysis.keys import END, spelling_hash
from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array, Record, inline, kernel, leaf
from kp_core.tables import build, find, text_hash

CASING = np.dtype([("key", "u8"), ("capitals", "i8")])
"""A word with capitals after its first letter, by its hash in lower case: a bit for each that is one."""
NO_CASINGS = build(np.zeros(0, CASING))
_LONGEST_CASING = 32

_UPPER = np.array(
    [ord(it.upper()) if len(it.upper()) == 1 else ord(it) for it in map(chr, range(0x2000))], np.uint32
)
_IS_VOWEL = np.array([not it.isascii() or it in "aeiouy" for it in map(chr, range(0x81))])
"""A word of Latin letters without a vowel can only be spelt out."""


def casing_table(words: Iterable[str], earlier: Array = NO_CASINGS) -> Array:
    """A table of CASING for some words as they are written, laid over an earlier one."""
    rows = dict(earlier[earlier["key"] != 0].tolist())
    for word in words:
        if len(word) == len(word.lower()) <= _LONGEST_CASING and word[1:] != word[1:].lower():
            rows[text_hash(word.lower())] = sum(letter.isupper() << at for at, letter in enumerate(word))
    return build(np.array([*rows.items()], CASING))


def guess_labels(values: Sequence[str], lexicon: Lexicon, casings: Array) -> list[str]:
    """A label for each value."""
    lines = _label_lines(encode("\n".join([*values, ""])), lexicon.words, lexicon.entries, casings)
    return decode(lines).split("\n")[: len(values)]


@kernel
def _label_lines(lines: Array, words: Array, entries: Array, casings: Array) -> Array:
    labels, start = lines.copy(), 0
    for end in range(len(lines)):
        if lines[end] == END:
            is_name = lx.rules(entries, spelling_hash(lines, start, end)) & lx.NAME != 0
            if _capitalise(lines, start, end, is_name, words, casings, labels) and not is_name:
                _capitalise(lines, start, end, True, words, casings, labels)
            start = end + 1
    return labels


@leaf
def _capitalise(
    lines: Array, start: int, end: int, is_name: bool, words: Array, casings: Array, labels: Array
) -> bool:
    """Write the capitals of one value. Returns whether it is a phrase, and one of its words a name."""
    first, has_name = start, False
    for stop in range(start, end + 1):
        if stop == end or lines[stop] == BLANK or lines[stop] == HYPHEN or _is_possessive(lines, stop):
            key = spelling_hash(lines, first, stop)
            word, capitals = words[find(words, key)], casings[find(casings, key)].capitals
            if first > start and (
                word.traits & (lx.FUNCTION | lx.PARTICLE) or lines[first - 1] == APOSTROPHE
            ):
                capitals = 0
            elif not capitals and _is_spelt_out(lines, first, stop, word):
                capitals = 2**_LONGEST_CASING - 1
            elif not capitals:
                is_proper = word.capitals >= tk.NAME_LIKE or not word.traits & lx.KNOWN
                has_name |= is_proper and word.likely & 7 != tags.ADJECTIVE and not word.traits & lx.PROPER
                capitals = is_proper or is_name or word.traits & lx.PROPER != 0
            for at in range(first, min(stop, first + _LONGEST_CASING)):
                if capitals >> (at - first) & 1 and lines[at] < len(_UPPER):
                    labels[at] = _UPPER[lines[at]]
            if stop == end:
                return has_name and first > start
            first = stop + 1
    return False


@inline
def _is_possessive(lines: Array, at: int) -> bool:
    if lines[at] != APOSTROPHE or lines[at + 1] == END:
        return False
    return bool(lines[at + 2] == BLANK or lines[at + 2] == END)


@inline
def _is_spelt_out(lines: Array, first: int, stop: int, word: Record) -> bool:
    if word.traits & (lx.COMMON | lx.UNIT | lx.ABBREVIATION):
        return False
    for at in range(first, stop):  # noqa: SIM110
        if _IS_VOWEL[min(lines[at], len(_IS_VOWEL) - 1)]:
            return False
    return True
