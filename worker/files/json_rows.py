"""JSON Lines, JSON arrays and Elasticsearch's own exports, one value at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from worker.files.records import Names, Row
from worker.files.sources import MAX_RECORD_CHARACTERS, TOO_LONG, Source

# Joining files with `cat` leaves byte-order marks between their records.
_GAP = re.compile(r"[\s,\ufeff]*")
_decode = json.JSONDecoder().raw_decode
_BULK_ACTIONS = ("index", "create")


def json_rows(source: Source, names: Names) -> Iterator[Row]:
    """Objects are records, and a bare string or whole number is the value of the first needed field."""
    action: dict[str, Any] = {}
    for line, value in _Values(source):
        if isinstance(value, str) or (type(value) is int and names.need[0] == "id"):
            yield line, {names.need[0]: value}
        elif not isinstance(value, dict):
            raise source.error(line, 'expected a JSON object such as {"id": ..., "text": ...}')
        elif "_source" in value:
            yield line, _hit(value)
        elif isinstance(hits := value.get("hits"), dict) and isinstance(hits.get("hits"), list):
            yield from ((line, _hit(hit)) for hit in hits["hits"] if isinstance(hit, dict))
        elif (bulk := _bulk_action(value)) is not None:
            action = bulk
        else:
            keys = tuple(value)
            if (renamed := names.rename(keys)) != keys:
                value = dict(zip(renamed, value.values(), strict=True))
            yield line, _hit({**action, "_source": value}) if action else value
            action = {}


def _hit(hit: dict[str, Any]) -> dict[str, Any]:
    """A search hit as its source, with `_id`, `_index` and `_routing` beside the fields."""
    source = hit.get("_source")
    place: dict[str, Any] = {name: hit[name] for name in ("_id", "_index", "_routing") if name in hit}
    return {**source, **place} if isinstance(source, dict) else place


def _bulk_action(value: dict[str, Any]) -> dict[str, Any] | None:
    if len(value) == 1:
        [(name, action)] = value.items()
        if name in _BULK_ACTIONS and isinstance(action, dict):
            return {**action, "_routing": action["routing"]} if "routing" in action else action
    return None


class _Values:
    """The top-level values of a file and the items of its top-level arrays, each with its first line."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._buffer = ""
        self._position = 0
        self._line = 1

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        array_line = 0
        while character := self._next_character():
            if character == ("]" if array_line else "["):
                array_line = 0 if array_line else self._line
                self._position += 1
            else:
                yield self._line, self._value()
                if not array_line:
                    yield from self._whole_lines()
        if array_line:
            raise self._source.error(array_line, "the list that opens here is never closed")

    def _whole_lines(self) -> Iterator[tuple[int, Any]]:
        """The quick way through JSON Lines, for as long as each line is one object that orjson takes."""
        if len(self._buffer) > self._position + 2 or self._buffer[self._position :] not in ("\n", "\r\n"):
            return
        self._line += 1
        while (line := self._source.piece()).endswith(("}\n", "}\r\n")):
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                break
            if type(value.get("id")) is float:  # orjson rounds whole numbers past 64 bits.
                break
            yield self._line, value
            self._line += 1
        self._buffer, self._position = line, 0

    def _next_character(self) -> str:
        while True:
            gap = _GAP.match(self._buffer, self._position)
            assert gap
            if gap.end() > self._position:
                self._advance(gap.end())
            if self._position < len(self._buffer):
                return self._buffer[self._position]
            self._buffer, self._position = self._source.piece(), 0
            if not self._buffer:
                return ""

    def _value(self) -> Any:
        while True:
            try:
                value, end = _decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                # A value cut by the end of the buffer fails within a token's length of that end.
                cut = error.pos > len(self._buffer) - 16 or error.msg.startswith("Unterminated")
                if not (cut and self._grow()):
                    raise self._invalid(error) from error
            except (RecursionError, ValueError) as error:
                cause = "is nested too deeply" if isinstance(error, RecursionError) else "has a huge number"
                raise self._source.error(self._line, f"this record {cause}") from error
            else:
                if end < len(self._buffer) or not self._grow():  # A number may go on in the next piece.
                    self._advance(end)
                    return value

    def _grow(self) -> bool:
        """Double what is left of the buffer, which keeps the repeated parsing of a long value linear."""
        pieces = [self._buffer[self._position :]]
        if (wanted := len(pieces[0])) > MAX_RECORD_CHARACTERS:
            raise self._source.error(self._line, TOO_LONG)
        while wanted > 0 and (piece := self._source.piece()):
            pieces.append(piece)
            wanted -= len(piece)
        if len(pieces) > 1:
            self._buffer, self._position = "".join(pieces), 0
        return len(pieces) > 1

    def _advance(self, end: int) -> None:
        self._line, self._position = self._line_at(end), end

    def _line_at(self, end: int) -> int:
        buffer, start = self._buffer, self._position
        for ending in "\n\r":
            if buffer.find(ending, start, end) >= 0:  # Far quicker than counting, and most records have none.
                return self._line + buffer.count(ending, start, end)
        return self._line

    def _invalid(self, error: json.JSONDecodeError) -> Exception:
        line = self._line_at(min(error.pos, len(self._buffer.rstrip())))
        cause = re.sub(r"( starting)? at$", "", error.msg)
        if error.pos == self._position:
            cause = f"a record starts with '{{', not with {self._buffer[error.pos]!r}"
        elif re.search(r",\s*[}\]]$", self._buffer[max(error.pos - 80, 0) : error.pos + 1]):
            cause = "there is a comma before a closing bracket"
        start = f", in the record that starts on line {self._line}" if line != self._line else ""
        return self._source.error(line, f"not valid JSON: {cause[0].lower()}{cause[1:]}{start}")
