"""Lines that recur within a text: running headers and footers, and labels such as "Advertisement"."""

import re
from collections import Counter

import numpy as np

from kp_core.compiled import Array, inline, int64, kernel
from kp_core.text.edits import BREAK, Edit

_LONGEST_LINE = 150
_LEAST_LETTERS = 4
_MARGIN_LINES = 4  # The most lines in a header or footer.
_BLOCK = 16  # So many characters are compared in one vector instruction or two.
_LINE_FEED, _RETURN, _BLANK, _CAPITAL_A, _SMALL_A, _SMALL_Z = map(ord, "\n\r Aaz")
_NO_LETTERS = re.compile(r"[\W\d]+")
_SET_OFF = re.compile(r"[.!?:\"”)\n\f][ \r]{0,9}\n[ \t]{0,40}\Z")  # Unlike a line of a wrapped sentence.
_LINE = re.compile(r"\S.*")


def repeated_lines(text: str) -> list[Edit]:
    """Drop every copy of a line that recurs in the margins of pages, and of any other all but the first.

    Such a line is short, and its copies may differ in their digits. Outside margins it takes three copies.
    """
    has_pages = "\f" in text
    spans = _alike_lines(text.encode("utf-32", "surrogatepass"), 2 if has_pages else 3)
    if not spans:
        return []
    wordings = {start: _NO_LETTERS.sub("", text[start:end]) for start, end in spans}
    copies = Counter(wordings.values())
    running = _running_lines(text, wordings) if has_pages else set()
    edits, seen = [], set()
    for start, end in spans:
        wording = wordings[start]
        is_copy = wording in seen and copies[wording] >= 3
        if wording in running or (is_copy and _SET_OFF.search(text, max(start - 52, 0), start)):
            edits.append((start, end, BREAK))
        seen.add(wording)
    return edits


def _running_lines(text: str, wordings: dict[int, str]) -> set[str]:
    """The wordings that stand in the margins of a quarter of the pages, and of two at least.

    `wordings` are those of the recurring lines, by offset. Only a page that has some other line counts.
    """
    in_margins: Counter[str] = Counter()
    pages = start = 0
    for page in text.split("\f"):
        lines = [wordings.get(start + line.start(), "") for line in _LINE.finditer(page)]
        in_margins.update({*lines[:_MARGIN_LINES], *lines[-_MARGIN_LINES:]} - {""})
        pages += "" in lines
        start += len(page) + 1
    return {wording for wording, count in in_margins.items() if pages and count >= max(2, pages / 4)}


@kernel
def _alike_lines(utf_32: bytes, least: int) -> list[tuple[int, int]]:
    """The spans of short lines of which `least` have the same checksum."""
    chars = np.frombuffer(utf_32, np.uint32)[1:]  # After the byte order mark.
    lines = np.empty((len(chars) // _LEAST_LETTERS + 1, 3), np.int64)  # Only what is written takes memory.
    start = count = 0
    while start < len(chars):
        if chars[start] <= _BLANK:
            start += 1
            continue
        end = _line_end(chars, start)
        checksum = _checksum(chars, start, end)
        if checksum:
            lines[count, 0], lines[count, 1], lines[count, 2] = start, end, checksum
            count += 1
        start = end
    # Lines are counted by a remainder of their checksums, so a few that are not alike get through.
    copies = np.zeros(32 * count + 1, np.uint8)
    for line in range(count):
        lines[line, 2] %= len(copies)
        copies[lines[line, 2]] = min(copies[lines[line, 2]] + 1, least)
    return [(lines[line, 0], lines[line, 1]) for line in range(count) if copies[lines[line, 2]] == least]


@inline
def _line_end(chars: Array, at: int) -> int:
    """The offset of the next line feed, form feed or carriage return, or else the text's length."""
    while at + _BLOCK <= len(chars):
        ends = 0
        for place in range(_BLOCK):
            ends |= chars[np.uint64(at + place)] <= _RETURN
        if ends:
            break
        at += _BLOCK
    while at < len(chars) and not _LINE_FEED <= chars[np.uint64(at)] <= _RETURN:
        at += 1
    return at


@inline
def _checksum(chars: Array, start: int, end: int) -> int:
    """A sum over the letters of a line, whatever their order. Zero for a line to pass over.

    That is a long one, one with few letters, or one that starts in lower case and so carries on a sentence.
    """
    if end - start > _LONGEST_LINE or _SMALL_A <= chars[start] <= _SMALL_Z:
        return 0
    checksum = letters = 0
    for at in range(start, end):
        char = int64(chars[np.uint64(at)])
        checksum += char * char * char if char >= _CAPITAL_A else 0
        letters += char >= _CAPITAL_A
    return checksum if letters >= _LEAST_LETTERS else 0
