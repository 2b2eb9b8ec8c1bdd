"""What the scanner needs to know of each character."""

import unicodedata

import numpy as np

from kp_core.compiled import Array, inline, leaf
from kp_core.tables import frozen

SPACE, NEWLINE, SYMBOL, IDEOGRAPH, DIGIT, LOWER, UPPER = (1 << bit for bit in range(7))
"""Kinds of character. `IDEOGRAPH` is any script written without spaces."""
WHITE = SPACE | NEWLINE
LETTER = LOWER | UPPER
ALNUM = LETTER | DIGIT

AMPERSAND, APOSTROPHE, BLANK, BRACKET, COMMA, DOT, HYPHEN, SLASH = map(ord, "&' (,.-/")
_LAST = 0xFFFF  # Beyond it are emoji and historic scripts, which count as symbols.
_CATEGORIES = {"Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Zs": SPACE} | dict.fromkeys(
    ("Ll", "Lo", "Lm", "Mn", "Mc"), LOWER
)
_UNSPACED = ((0x0E00, 0x109F), (0x1780, 0x17FF), (0x2E80, 0x9FFF), (0xF900, 0xFAFF), (0xFF66, 0xFF9F))


def _tables() -> tuple[Array, Array]:
    characters = list(map(chr, range(_LAST + 1)))
    kinds = np.array(
        [_CATEGORIES.get(name, SYMBOL) for name in map(unicodedata.category, characters)], np.uint8
    )
    for first, last in _UNSPACED:
        block = kinds[first : last + 1]
        block[block == LOWER] = IDEOGRAPH
    kinds[[ord(c) for c in "\n\r\x85\u2028"]] = NEWLINE
    kinds[[ord(c) for c in "ʼªºℹ"]] = SYMBOL
    folded = np.arange(_LAST + 1, dtype=np.uint16)
    for code in np.flatnonzero(kinds == UPPER):
        folded[code] = ord(characters[code].lower()[0])
    folded[[ord(c) for c in "’ʼ´′"]] = APOSTROPHE
    folded[[ord(c) for c in "‐‑‒–−"]] = HYPHEN
    return kinds, folded


_KINDS, _FOLDED = _tables()


@inline
def kind(chars: Array, at: int) -> int:
    """The kind of the character at an offset."""
    return _KINDS[min(chars[np.uint64(at)], np.uint32(_LAST))]


@inline
def fold(chars: Array, at: int) -> int:
    """The character at an offset in lower case, with one apostrophe and one hyphen."""
    return _FOLDED[min(chars[np.uint64(at)], np.uint32(_LAST))]


@leaf
def word_end(chars: Array, at: int) -> int:
    """The end of the letters and digits that start at an offset."""
    while kind(chars, at) & ALNUM:
        at += 1
    return at


@leaf
def packed(chars: Array, start: int, end: int) -> int:
    """Up to seven folded characters as one number, to compare with `pack`. Zero for more."""
    value = 0
    if end - start <= 7:
        for at in range(start, end):
            value = value << 8 | min(fold(chars, at), 255)
    return value


def pack(words: str, size: int = 0) -> tuple[int, ...]:
    """The numbers that `packed` gives for some short Latin-1 words, padded with -1 to a size."""
    values = tuple(int.from_bytes(word.encode("latin-1")) for word in words.split())
    return values + (-1,) * (size - len(values))


def unpack(value: int) -> str:
    """The word that `pack` made a number of."""
    return value.to_bytes(7).lstrip(b"\0").decode("latin-1")


@leaf
def among(value: int, values: tuple[int, ...]) -> bool:
    """`value in values`, which numba is slow to compile."""
    for at in range(len(values)):  # noqa: SIM110
        if values[at] == value:
            return True
    return False


def encode(text: str) -> Array:
    """A text's code points. Compiled code looks one character back and a few ahead: see `batch`."""
    return frozen(np.array([text]).view(np.uint32))


def decode(chars: Array) -> str:
    """The text of some code points."""
    return str(chars.data, "utf-32-le", "surrogatepass")
