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
from kp_core.analysis.keys import END
from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array, Record, inline, kernel, leaf
from kp_core.tables import SPARSE, ZERO, build, extend, find, peek, text_hash

CASING = np.dtype([("key", "u8"), ("capitals", "i8")])
"""A word with capitals after its first letter, by its hash in lower case: a bit for each that is one."""
NO_CASINGS = build(np.zeros(0, CASING))
_LONGEST_CASING = 32
_PIECE = np.dtype(
    [
        ("key", "u8"),
        ("line_key", "u8"),  # The key of the whole value, if this word is its last; else zero.
        ("capitals", "i8"),  # As in CASING.
        ("start", "i4"),
        ("end", "i4"),
        ("word", "i4"),  # Its slot in the lexicon.
        ("ends_name", "?"),  # The lexicon has the whole value as a name.
        ("is_plain", "?"),  # Inside a name, it takes a capital.
    ],
    align=True,
)
"""A word of a value."""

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
    return build(np.array([*rows.items()], CASING), SPARSE)


def guess_labels(values: Sequence[str], lexicon: Lexicon, casings: Array) -> list[str]:
    """A label for each value."""
    parted = "' " if lexicon.grammar.syntax else "'"  # Outside English, "d'intérêt" is two words.
    text = "\n".join([*values, ""]).replace("'", parted)
    lines = _label_lines(encode(text), lexicon.words, lexicon.entries, casings)
    return decode(lines).replace(parted, "'").split("\n")[: len(values)]


@kernel
def _label_lines(lines: Array, words: Array, entries: Array, casings: Array) -> Array:
    labels, pieces = lines.copy(), np.empty(len(lines), _PIECE)
    pieces = pieces[: _split(lines, pieces)]
    _look_up(pieces, words, entries, casings)
    _capitalise(lines, pieces, words, labels)
    return labels


@leaf
def _split(lines: Array, pieces: Array) -> int:
    """Fill in the place and keys of each word. Returns how many there are."""
    count, start, key, line_key = 0, 0, ZERO, ZERO
    for at in range(len(lines)):
        char = lines[at]
        if char in (END, BLANK, HYPHEN) or _is_possessive(lines, at):
            piece, count = pieces[count], count + 1
            piece.start, piece.end, piece.key = start, at, key
            piece.line_key = line_key if char == END else ZERO
            start, key = at + 1, ZERO
        else:
            key = extend(key, char)
        line_key = ZERO if char == END else extend(line_key, BLANK if char == HYPHEN else char)
    return count


@leaf
def _look_up(pieces: Array, words: Array, entries: Array, casings: Array) -> None:
    for at in range(len(pieces)):
        piece = pieces[at]
        piece.capitals = peek(words, piece.key) ^ peek(casings, piece.key) ^ peek(entries, piece.line_key)
    for at in range(len(pieces)):
        piece = pieces[at]
        piece.word, piece.capitals = find(words, piece.key), casings[find(casings, piece.key)].capitals
        piece.ends_name = piece.line_key != 0 and lx.rules(entries, piece.line_key) & lx.NAME != 0


@leaf
def _capitalise(lines: Array, pieces: Array, words: Array, labels: Array) -> None:
    """Give each word its own capitals, and then a first one to each word of a value that has a name in it."""
    first, has_name = 0, False
    for at in range(len(pieces)):
        piece, word = pieces[at], words[pieces[at].word]
        is_small = word.traits & (lx.FUNCTION | lx.PARTICLE) != 0 or lines[piece.start - 1] == APOSTROPHE
        piece.is_plain = False
        if at > first and is_small:
            piece.capitals = 0
        elif not piece.capitals and _is_spelt_out(lines, piece.start, piece.end, word):
            piece.capitals = 2**_LONGEST_CASING - 1
        elif not piece.capitals:
            is_proper = word.capitals >= tk.NAME_LIKE or not word.traits & lx.KNOWN
            has_name |= is_proper and word.likely & 7 != tags.ADJECTIVE and not word.traits & lx.PROPER
            piece.capitals, piece.is_plain = is_proper or word.traits & lx.PROPER != 0, True
        if lines[piece.end] == END:
            for each in range(first, at + 1):
                _write(lines, pieces[each], has_name or piece.ends_name, labels)
            first, has_name = at + 1, False


@inline
def _write(lines: Array, piece: Record, is_in_name: bool, labels: Array) -> None:
    capitals, at = piece.capitals | (is_in_name & piece.is_plain), piece.start
    while capitals and at < piece.end:
        if capitals & 1 and lines[at] < len(_UPPER):
            labels[at] = _UPPER[lines[at]]
        capitals, at = capitals >> 1, at + 1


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
