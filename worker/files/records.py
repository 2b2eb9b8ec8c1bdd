"""Records, and how the names that people give their columns meet the names a command asks for."""

import ast
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from kp_core.documents import Document, Fields
from kp_core.errors import InputError

Row = tuple[int, dict[str, Any]]
"""What each format's parser yields: the line on which a record starts, and its fields."""


class Record(NamedTuple):
    """One JSON object, table row or text file."""

    id: str
    """Its `id` or `_id` as text. Without one: the name of a text file, or `file#N` for the Nth record."""
    data: dict[str, Any]
    file: str
    line: int

    def error(self, cause: str) -> InputError:
        """An error to raise, which names this record's file and line."""
        return error_at(self.file, self.line, cause)

    def document(self, fields: Fields) -> Document:
        """The text that `fields` finds in it."""
        try:
            return fields.document(self.data)
        except RecursionError as error:
            raise self.error("this record is nested too deeply") from error

    def strings(self, name: str) -> list[str]:
        """A field that holds several strings: a list, or one cell as people fill it.

        A cell is a JSON or Python list, or is split at line breaks, semicolons and bars, or else at commas.
        """
        value = self.data.get(name)
        if isinstance(value, str):
            value = _split(value.strip())
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str | int | float | None) for item in items):
            raise self.error(f"{name} must be a list of strings")
        return [text for item in items if item is not None and (text := str(item).strip())]


def _split(cell: str) -> Any:
    if re.match(r"""\[\s*["'\]]""", cell):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(items := ast.literal_eval(cell), list):
                return items
    items = re.split(r"[\r\n;|]", cell)
    return items if len(items) > 1 else cell.split(",")


def error_at(file: str, line: int, cause: str) -> InputError:
    """The one form of message for a fault in a file."""
    return InputError(f"{file}, line {line}: {cause}")


class Names:
    """The fields a command reads. A file must have one of `need`; `want` are optional."""

    def __init__(self, need: Sequence[str], want: Iterable[str]) -> None:
        self.need = tuple(need)
        self.known = ("id", *need, *want)
        self._by_loose_name = {loose(name): name for name in self.known}
        self._needed = {*need, *(name[:dot] for name in need for dot, c in enumerate(name) if c == ".")}
        self._renamed: dict[tuple[str, ...], tuple[str, ...]] = {}

    def rename(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Spell names as the command does: `Negative Keywords` is `negative_keywords`. An exact name wins."""
        if (renamed := self._renamed.get(names)) is None:
            matches = [name if name in self.known else self._by_loose_name.get(loose(name)) for name in names]
            renamed = tuple(
                name if match is None or match in names else match
                for name, match in zip(names, matches, strict=True)
            )
            if len(self._renamed) < 1000:
                self._renamed[names] = renamed
        return renamed

    def found_in(self, data: dict[str, Any]) -> bool:
        """Whether a record has a needed field, even an empty one."""
        if self._needed.isdisjoint(data):
            return False
        return any(_has_path(data, name) for name in self.need)

    def missing(self, kind: str, present: Iterable[str]) -> str:
        """The cause to report for a file without any needed field."""
        others = ", ".join(repr(name[:30]) for name in list(present)[:12]) or "none"
        return f"no {kind} is named {' or '.join(map(repr, self.need))}; found {others}"


def loose(name: str) -> str:
    """A name without the case, spacing and final stop that people vary."""
    return re.sub(r"[\s_-]+|[.:]$", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def _has_path(data: dict[str, Any], path: str) -> bool:
    places: list[tuple[Any, str]] = [(data, path)]
    while places:
        node, rest = places.pop()
        if isinstance(node, list):
            places += ((item, rest) for item in node)
        elif isinstance(node, dict):
            if rest in node:
                return True
            places += ((node[key], rest[len(key) + 1 :]) for key in node if rest.startswith(f"{key}."))
    return False
