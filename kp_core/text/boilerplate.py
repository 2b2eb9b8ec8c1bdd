"""Boilerplate: what recurs across the documents of an index, such as footers, credits and site names.

A text is cut into segments: its lines and sentences, and the pieces that brackets, bars and spaced dashes
set off. A segment is known by the hash of its letters, so that dates and counts in it may differ. Models
store these hashes, so the cuts and the hash are part of their format.
"""

import numpy as np

from kp_core.compiled import Array, inline, int64, kernel
from kp_core.tables import frozen

NO_BOILERPLATE = frozen(np.zeros(0, np.int64))

_OTHER, _SPACE, _LINE_END, _SENTENCE_END, _DASH, _SEPARATOR, _CAPITAL, _LETTER = range(8)
_KINDS = np.full(0x10000, _LETTER, np.uint8)
_KINDS[:0xC0] = _KINDS[0x2000:0x2C00] = _KINDS[0xFFFF] = _OTHER
_KINDS[ord("a") : ord("z") + 1] = _LETTER
_KINDS[ord("A") : ord("Z") + 1] = _CAPITAL
for _kind, _chars in (
    (_SPACE, " \r\xa0"),
    (_LINE_END, "\n\f"),
    (_SENTENCE_END, ".!?"),
    (_DASH, "-–—"),
    (_SEPARATOR, "|()[]·•»\t。"),
):
    _KINDS[[*map(ord, _chars)]] = _kind
_LAST = np.uint64(0xFFFF)
_MIX, _TURN, _TURN_BACK = np.uint64(0x9E3779B97F4A7C15), np.uint64(7), np.uint64(57)  # A rotating hash.
_CASE = np.uint64(0x20)


def segments(text: str) -> list[tuple[int, int, int]]:
    """The start, end and hash of each segment of a plain text that has two letters or more."""
    return _segments(text.encode("utf-32", "surrogatepass"))


def blank(text: str, boilerplate: Array) -> str:
    """A plain text with line feeds in place of its boilerplate, so that offsets stay as they were.

    `boilerplate` holds sorted int64 hashes. A text that has nothing else, such as a tag, stays whole.
    """
    spans = _listed_segments(text.encode("utf-32", "surrogatepass"), boilerplate)
    if not spans:
        return text
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += (text[done:start], "\n" * (end - start))
        done = end
    return "".join([*pieces, text[done:]])


@kernel
def _listed_segments(utf_32: bytes, hashes: Array) -> list[tuple[int, int]]:
    found = _segments(utf_32)
    spans = [(start, end) for start, end, key in found if _is_listed(hashes, key)]
    return spans if len(spans) < len(found) else spans[:0]


@inline
def _is_listed(hashes: Array, key: int) -> bool:
    place = np.searchsorted(hashes, key)
    return bool(place < len(hashes) and hashes[place] == key)


@kernel
def _segments(utf_32: bytes) -> list[tuple[int, int, int]]:
    chars = np.frombuffer(utf_32, np.uint32)[1:]  # After the byte order mark.
    found = []
    key, start, letters = np.uint64(0), 0, 0
    for at in range(len(chars)):
        char = np.uint64(chars[np.uint64(at)])
        kind = _KINDS[min(char, _LAST)]
        extended = ((key << _TURN) | (key >> _TURN_BACK)) + (char | _CASE) * _MIX
        key = extended if kind >= _CAPITAL else key
        letters += kind >= _CAPITAL
        if _LINE_END <= kind <= _SEPARATOR and _is_cut(chars, at, kind):
            if letters >= 2:
                found.append((start, at, int64(key)))
            key, start, letters = np.uint64(0), at + 1, 0
    if letters >= 2:
        found.append((start, len(chars), int64(key)))
    return found


@inline
def _is_cut(chars: Array, at: int, kind: int) -> bool:
    """Whether a segment ends at a mark. A sentence runs on over a line end, "Mr." and "U.S."."""
    following = _kind_at(chars, at + 1)
    if kind == _LINE_END:
        return following != _LETTER
    if kind == _DASH:
        return _kind_at(chars, at - 1) == _SPACE and following != _LETTER
    if kind == _SENTENCE_END:
        for before in range(at - 3, at):
            if _kind_at(chars, before) == _CAPITAL:
                return False
        return following == _SEPARATOR or (
            following in (_SPACE, _LINE_END) and _kind_at(chars, at + 2) != _LETTER
        )
    return True


@inline
def _kind_at(chars: Array, at: int) -> int:
    """A text is taken to stand between separators."""
    return int(_KINDS[min(chars[at], 0xFFFF)]) if 0 <= at < len(chars) else _SEPARATOR
