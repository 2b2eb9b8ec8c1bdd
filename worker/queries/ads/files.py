"""The files that list ads: in our own columns, or as Google Ads Editor exports them."""

import re
from collections.abc import Iterator
from itertools import chain, groupby

from worker.files import Record, read_records
from worker.files.reader import Paths
from worker.queries.ads import cells, google_ads
from worker.queries.ads.inventory import Ad, Entry, NegativeList

_NEEDED = ("keywords", "categories", "list")
_NAMES = ("negative_lists", "categories", "excluded_categories", "allow_sensitive")
_OPTIONAL = ("negative_keywords", "bid", "title", "url", *(it for it in _NAMES if it not in _NEEDED))
_KNOWN = {"id", *_NEEDED, *_OPTIONAL}
_LOOKALIKES = {  # The first that fits a name counts.
    "excluded_categories": re.compile(r"(?i)^(?=.*categor).*(neg(?!o)|exclu|block)"),
    "categories": re.compile(r"(?i)^target.*categor"),
    "allow_sensitive": re.compile(r"(?i)^allow.*(sensitive|topic)|^sensitive"),
    "negative_lists": re.compile(r"(?i)^neg(?!o)(?!.*word).*list"),
    "negative_keywords": re.compile(r"(?i)^neg(?!o)|^exclu"),
    "bid": re.compile(r"(?i)(^|[\W_])(bids?|cpc)($|[\W_])"),
}


def read_ads(paths: Paths, *, format: str | None = None, encoding: str = "utf-8") -> Iterator[Entry]:
    """Stream the ads of JSON, JSON Lines, CSV or TSV files, and then the lists that they share.

    A fault raises InputError with file and line. The files of an export are read as one.
    """
    need, want = (*_NEEDED, *google_ads.NEEDED), (*_OPTIONAL, *google_ads.OPTIONAL)
    records = read_records(paths, need, want, format=format, encoding=encoding)
    export, lists = google_ads.Export(), dict[str, list[Record]]()
    for _, in_file in groupby(records, lambda record: record.file):
        first = next(in_file)
        is_export = first.data.keys().isdisjoint(_NEEDED) and google_ads.is_row(first)
        for record in chain([first], in_file):
            if is_export:
                export.add(record)
            elif record.data.get("list") and not any(map(record.data.get, ("keywords", "categories"))):
                lists.setdefault(cells.text(record, "list"), []).append(record)
            else:
                yield _ad(record)
    for name, rows in lists.items():
        yield NegativeList(name, [it for row in rows for it in _negatives(row)], cells.origin(rows[0]))
    yield from export.entries()


def _ad(record: Record) -> Ad:
    keywords, bid = record.strings("keywords"), cells.amount(record, "bid")
    negatives = [*_negatives(record), *(it[1:].strip() for it in keywords if it.startswith("-"))]
    return Ad(
        record.id if cells.text(record, "id") or cells.text(record, "_id") else "",
        [keyword for keyword in keywords if not keyword.startswith("-")],
        negatives,
        1.0 if bid is None else bid,
        cells.text(record, "title"),
        cells.text(record, "url"),
        cells.origin(record),
        **{name: _names(record, name) for name in _NAMES if name in record.data},  # type: ignore[arg-type]
    )


def _names(record: Record, field: str) -> list[str]:
    """The name of a category may hold commas, so those separate only the names of lists."""
    value = record.data[field]
    is_plain = isinstance(value, str) and field != "negative_lists" and not value.lstrip().startswith("[")
    return record._replace(data={field: f"{value};"}).strings(field) if is_plain else record.strings(field)


def _negatives(record: Record) -> list[str]:
    _refuse_lookalikes(record)
    return [keyword.removeprefix("-").strip() for keyword in record.strings("negative_keywords")]


def _refuse_lookalikes(record: Record) -> None:
    """Other fields are passed over, but an ad must not lose its exclusions or its bid to a wrong name."""
    for name in record.data.keys() - _KNOWN:
        meant = next((meant for meant, lookalike in _LOOKALIKES.items() if lookalike.search(name)), None)
        if meant and record.data[name] and meant not in record.data:
            raise record.error(f"rename {name[:40]!r} to {meant!r}, or remove it")
