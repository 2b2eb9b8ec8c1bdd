"""CSV and TSV as spreadsheets save them: any separator, title rows, empty rows and spare columns."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from worker.files.records import Names, Row
from worker.files.sources import MAX_RECORD_CHARACTERS, Source

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_HEADER_LINES = 30
"""How far down a file its header may be."""
_OPEN_QUOTE = (
    "a cell that opens with a double quote does not end with one; put the whole cell in quotes, "
    "and write each quote inside it twice"
)


class Header(NamedTuple):
    """The line that names a table's columns."""

    line: int
    separator: str
    columns: tuple[str, ...]


def find_header(lines: list[str], names: Names) -> Header | None:
    """The first line, and its separator, that names a needed column and the most known ones."""
    headers = [
        Header(number, separator, columns)
        for number, line in enumerate(lines, 1)
        for separator in _SEPARATORS
        if not {*names.need}.isdisjoint(columns := names.rename(_cells(line, separator)))
    ]
    return max(headers, key=lambda header: len({*header.columns} & {*names.known}), default=None)


def _cells(line: str, separator: str) -> tuple[str, ...]:
    cells = next(csv.reader([line[:100_000].strip("\r\n")], delimiter=separator, skipinitialspace=True), [])
    return tuple(cell.strip() for cell in cells)


def table_rows(source: Source, names: Names) -> Iterator[Row]:
    """Rows by column name. Cells are trimmed, and empty ones are left out."""
    head = source.peek(_HEADER_LINES)
    header = find_header(head, names)
    if header is None:
        for number, text in enumerate(head, 1):
            if text.strip():
                columns = max((_cells(text, separator) for separator in _SEPARATORS), key=len)
                raise source.error(number, names.missing("column", columns))
        return
    columns = header.columns
    for name in names.known:
        if columns.count(name) > 1:
            raise source.error(header.line, f"two columns are named {name!r}")
    shortest = 1 + min(columns.index(name) for name in names.need if name in columns)
    named = 1 + max(place for place, name in enumerate(columns) if name)
    header_cells = list(_cells(head[header.line - 1], header.separator))
    for line, cells in _rows(source, header):
        if not any(cells) or (cells == header_cells and len(cells) > 1):  # Joined files repeat the header.
            continue
        if len(cells) < shortest or any(cells[len(columns) :]):
            raise source.error(
                line,
                f"this row has {len(cells)} cells but the header has {named}; a cell that holds "
                f"{header.separator!r} or a line break needs double quotes around it",
            )
        yield line, {name: cell for name, cell in zip(columns, cells, strict=False) if name and cell}


def _rows(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    separator = header.separator if len(header.columns) > 1 else _NO_SEPARATOR
    lines, line = islice(source.lines(), header.line, None), header.line + 1
    taken: list[str] = []
    returned: list[str] = []

    def take() -> str:
        text = returned.pop() if returned else next(lines, "")
        taken.append(text)
        return re.sub(r'" +(?=\r?\n?$)', '"', text) if " " in text[-3:] else text

    while True:
        try:
            for cells in csv.reader(iter(take, ""), delimiter=separator, skipinitialspace=True, strict=True):
                yield line, [cell.strip() for cell in cells]
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            # Databases write tab-separated files without any quoting, so a quote may be just text.
            cells = taken[0].split(separator)
            if separator != "\t" or len(cells) != len(header.columns):
                raise source.error(line, _OPEN_QUOTE) from error
            yield line, [cell.strip() for cell in cells]
            line += 1
            returned += reversed(taken[1:])
            taken.clear()
