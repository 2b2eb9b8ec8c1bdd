"""Choosing each file's format, and turning its rows into records."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from kp_core.documents import Document, Fields
from kp_core.errors import InputError
from worker.files.json_rows import json_rows
from worker.files.records import Names, Record, Row
from worker.files.sources import SUFFIXES, Source, expand, open_source, suffix
from worker.files.table_rows import find_header, table_rows

Paths = Iterable[str | os.PathLike[str]]

_ALIASES = {"jsonl": "json", "tsv": "csv", "html": "text"}
FORMATS = ("text", "html", "lines", "json", "jsonl", "csv", "tsv")
"""`text` and `html` make one record of a file, and `lines` one of each line."""

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^\n]*"\s*[,\]]')
_SNIFFED_LINES = 8
_HELD_RECORDS = 1000


def read_records(
    paths: Paths,
    need: Sequence[str],
    want: Iterable[str] = (),
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    plain: str = "text",
) -> Iterator[Record]:
    """Stream the records of files, folders and standard input (`-`). Any fault raises `InputError`.

    A file must have one of the fields in `need`. Those, `want` and `id` are found whatever their case and
    spacing, and are spelled in `Record.data` as given here. `format` overrides what the name and first
    lines of a file suggest. A file of plain text fills the first needed field, and is read as the format
    `plain`: `text` or `lines`.
    """
    if format not in (None, *FORMATS):
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    names = Names(need, want)
    for path in expand([paths] if isinstance(paths, str | os.PathLike) else paths):
        with open_source(path, encoding) as source:
            chosen = format or SUFFIXES.get(suffix(path)) or _sniff(source, names) or plain
            yield from _records(source, names, _ALIASES.get(chosen, chosen))


def read_documents(
    paths: Paths, fields: Fields, *, format: str | None = None, encoding: str = "utf-8"
) -> Iterator[tuple[Record, Document]]:
    """Stream each record with the document that `fields` finds in it."""
    want = [name for name in (fields.title, fields.language) if name]
    for record in read_records(paths, fields.text, want, format=format, encoding=encoding):
        yield record, record.document(fields)


def _sniff(source: Source, names: Names) -> str | None:
    head = source.peek(_SNIFFED_LINES)
    if _JSON_START.match("".join(line[:1000] for line in head if not line.startswith(("#", "//", "```")))):
        return "json"
    header = find_header(head, names)
    if header is None or len(header.columns) < 2:
        return None
    # Prose such as "Text, images and video" names one known column too, but has spaces after its commas.
    is_tight = header.line == 1 and f"{header.separator} " not in head[0]
    return "csv" if is_tight or len({*header.columns} & {*names.known}) > 1 else None


def _records(source: Source, names: Names, format: str) -> Iterator[Record]:
    if format == "text":
        yield Record(source.name, {names.need[0]: source.text()}, source.name, 1)
        return
    if format == "json":
        rows = _checked(json_rows(source, names), source, names)
    else:
        rows = table_rows(source, names) if format == "csv" else _line_rows(source, names)
    for number, (line, data) in enumerate(rows, 1):
        yield Record(_id(data, source, line) or f"{source.name}#{number}", data, source.name, line)


def _line_rows(source: Source, names: Names) -> Iterator[Row]:
    for line, text in enumerate(source.lines(), 1):
        if text := text.strip():
            yield line, {names.need[0]: text}


def _checked(rows: Iterator[Row], source: Source, names: Names) -> Iterator[Row]:
    """Refuse a file in which no record has a needed field. Early rows wait, so that little precedes that."""
    held: list[Row] = []
    for line, data in rows:
        if names.found_in(data) or ("_id" in data and "id" in names.need):
            yield from held if len(held) < _HELD_RECORDS else ()
            yield line, data
            yield from rows
            return
        if len(held) == _HELD_RECORDS:
            yield line, data
        else:
            held.append((line, data))
            yield from held if len(held) == _HELD_RECORDS else ()
    if held:
        present = dict.fromkeys(name for _, data in held for name in data)
        raise source.error(held[0][0], names.missing("record's field", present))


def _id(data: dict[str, Any], source: Source, line: int) -> str:
    value = data.get("_id")
    if not isinstance(value, str | int):  # MongoDB exports an object under this name.
        value = data.get("id")
    if isinstance(value, list | dict | bool):
        raise source.error(line, "the id must be text or a number")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
