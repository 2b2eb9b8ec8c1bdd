"""What a row of the markup table is, and how a table is applied to a text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from kp_core.text.cues import compile_cues, next_cues
from kp_core.text.edits import Edit

_NEARBY = 1000


@dataclass(frozen=True, eq=False)
class Row:
    r"""One kind of markup.

    A row sees the text between `\0\n` and `\n\n`. So a row for whole lines starts with `\n`, and stops
    before the line feed that the next row may need.
    """

    name: str
    cues: Sequence[str]
    """Where to try the pattern; see `kp_core.text.cues`."""
    pattern: str
    """What goes. A group named `keep` stays, and is searched for markup in turn.

    It is tried at every cue, so it must be bounded in length or stop at the next of its cues.
    """
    put: str | Callable[[re.Match[str]], str] = ""
    """What stands in its place, or on each side of the kept group."""
    needs: str = ""
    """For markup that could be prose: a pattern that must be found nearby, here or at an earlier cue."""
    reach: int = 0
    """The pattern may start and end up to this many characters from its cue, rather than start at it."""

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        """The pattern, which is compiled only once a text has its cue."""
        return re.compile(self.pattern)


class Table:
    """Rows, of which the first that matches at an offset applies."""

    def __init__(self, *rows: Row) -> None:
        self.rows = rows
        cues = [*dict.fromkeys(cue for row in rows for cue in row.cues)]
        self._cues = compile_cues(cues)
        self._bits = {row: sum(1 << cues.index(cue) for cue in row.cues) for row in rows}
        self._rows_by_cues: dict[int, list[Row]] = {}

    def edits(self, text: str) -> list[Edit]:
        """The edits that take a text's markup out."""
        padded = f"\0\n{text}\n\n"
        latin = padded.encode("latin-1", "replace")
        at, cues = next_cues(latin, 0, self._cues)
        if not cues:
            return []
        return [
            (max(start - 2, 0), min(end - 2, len(text)), put)
            for start, end, put in self._edits(padded, latin, at, cues)
            if start < end and end > 2 and start - 2 < len(text)
        ]

    def with_cues(self, texts: Sequence[str]) -> Iterator[int]:
        """The numbers of the texts that `edits` might change, found in one pass over them all."""
        latin = "\n\n\0\n".join(["", *texts, ""]).encode("latin-1", "replace")
        at, cues = next_cues(latin, 2, self._cues)
        end = 2
        for number, text in enumerate(texts if cues else ()):
            end += len(text) + 4
            if at < end:
                yield number
                at, _ = next_cues(latin, end, self._cues)

    def _edits(self, text: str, latin: bytes, at: int, cues: int) -> Iterator[Edit]:
        closers: list[Edit] = []  # What follows each kept group that we are in, innermost last.
        evidence = _Evidence(text)
        done = 0
        while cues:
            while closers and closers[-1][0] <= at:
                done = closers[-1][1]
                yield closers.pop()
            end = closers[-1][0] if closers else len(text) - 1
            for row in self._rows_for(cues) if at >= done else ():
                if (match := _match(row, text, done, at, end)) and evidence.allows(row, at):
                    put = row.put if isinstance(row.put, str) else row.put(match)
                    done = match.end()
                    if "keep" in match.re.groupindex and match["keep"]:
                        closers.append((match.end("keep"), done, put))
                        done = match.start("keep")
                    yield match.start(), done, put
                    break
            at, cues = next_cues(latin, max(at + 1, done), self._cues)
        yield from reversed(closers)

    def _rows_for(self, cues: int) -> list[Row]:
        if cues not in self._rows_by_cues:
            self._rows_by_cues[cues] = [row for row, bits in self._bits.items() if bits & cues]
        return self._rows_by_cues[cues]


def _match(row: Row, text: str, start: int, cue: int, end: int) -> re.Match[str] | None:
    """A row's match at a cue, within `text[start:end]`."""
    if row.reach:
        match = row.compiled.search(text, max(start, cue - row.reach), min(end, cue + row.reach))
        return match if match and match.start() <= cue else None
    return row.compiled.match(text, cue, end)


class _Evidence:
    """Looks for what rows need in one text, and searches each stretch of it only a few times."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._found: set[Row] = set()
        self._searched_to: dict[Row, int] = {}

    def allows(self, row: Row, at: int) -> bool:
        if not row.needs or row in self._found:
            return True
        if at >= self._searched_to.get(row, 0):
            self._searched_to[row] = at + _NEARBY
            if re.compile(row.needs).search(self._text, max(at - _NEARBY, 0), at + 2 * _NEARBY):
                self._found.add(row)
        return row in self._found
