"""Undoes the harm in a source that the server has respelt.

In an index with a vector field, Elasticsearch 9.2 and later parse each source that is read, and write each
decimal as a Java double: `1.10` comes back as `1.1`, and `1700000000.123` as `1.700000000123E9`. The number
is the same. But a keyword or text field indexes its spelling, and a date field refuses an exponent.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import count, cycle
from typing import Any, NamedTuple

from kp_core import KpError
from worker.cluster import sources
from worker.cluster.documents import Found, hits_of
from worker.cluster.gateway import Cluster, path
from worker.cluster.indices import Index
from worker.errors import ConflictError, DocumentError

_VECTORS = {"dense_vector", "sparse_vector", "rank_vectors", "knn_vector"}
_DATES = {"date", "date_nanos"}
_STRINGS = {"keyword", "wildcard", "version", "text", "match_only_text", "search_as_you_type"}
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")


class _Decimal(NamedTuple):
    """A number with a fraction or an exponent, and how many such come before it in its source."""

    place: int
    spelling: str


class _Fields:
    """The types of an index's fields, by full name."""

    def __init__(self, cluster: Cluster, index: Index) -> None:
        found = cluster.request("GET", path(index.name, "_field_caps"), fields="*")["fields"]
        self._about = {name: next(iter(types.values())) for name, types in found.items()}
        self._below = defaultdict(list)
        for name in self._about:
            self._below[name.rpartition(".")[0]].append(name)
        self.vectors = {name for name in self._about if self.type(name) in _VECTORS}

    def type(self, name: str) -> str:
        return str(self._about.get(name, {}).get("type"))

    def above(self, name: str, kind: str) -> list[str]:
        """The objects of this type that hold the field, innermost first."""
        parents = (name[: dot.start()] for dot in re.finditer(r"\.", name))
        return [parent for parent in parents if self.type(parent) == kind][::-1]

    def strings(self, name: str) -> dict[str, bool]:
        """The fields that index this path's spelling, each with whether its doc values can be read."""
        if self.above(name, "flattened"):
            return {name: True}
        return {
            field: self._about[field]["aggregatable"] and not self.above(field, "nested")
            for field in (name, *self._below[name])
            if self.type(field) in _STRINGS and self._about[field]["searchable"]
        }


def restore(
    cluster: Cluster, index: Index, documents: Sequence[Found], ours: Sequence[str]
) -> list[Found | KpError]:
    """Each document with a text that will be indexed as it is now, or else why it cannot have one.

    `ours` are the members that need no care.
    """
    has_decimals = [
        any(_has_decimal(value) for name, value in it.source.items() if name not in ours) for it in documents
    ]
    if not any(has_decimals) or not (fields := _Fields(cluster, index)).vectors:
        return list(documents)
    decimals = [
        _at_risk(fields, it, ours) if has else {} for it, has in zip(documents, has_decimals, strict=True)
    ]
    readable = {f for found in decimals for name in found for f, can in fields.strings(name).items() if can}
    asked = [it for it, found in zip(documents, decimals, strict=True) if any(map(fields.strings, found))]
    hits = hits_of(cluster, index, asked, docvalue_fields=sorted(readable))
    return [
        _restored(cluster, index, fields, it, found, hits.get(it.reference)) if found else it
        for it, found in zip(documents, decimals, strict=True)
    ]


def _restored(
    cluster: Cluster,
    index: Index,
    fields: _Fields,
    found: Found,
    decimals: Mapping[str, list[_Decimal]],
    hit: Mapping[str, Any] | None,
) -> Found | KpError:
    spellings: dict[int, str] = {}
    checks = []
    for name, numbers in decimals.items():
        if fields.type(name) in _DATES:
            spellings |= {it.place: f"{Decimal(it.spelling):f}" for it in numbers}
        if not (strings := fields.strings(name)):
            continue
        if hit is None:
            return ConflictError(f"a document of {index.name} cannot be searched yet")
        indexed = {value for field in strings for value in hit.get("fields", {}).get(field, ())}
        for value in {float(it.spelling) for it in numbers}:
            equal = [it for it in numbers if float(it.spelling) == value]
            if same := sorted(it for it in indexed if _NUMBER.fullmatch(it) and float(it) == value):
                spellings |= _as_indexed(equal, same)
            else:
                checks += [_holds(fields, next(iter(strings)), it) for it in {it.spelling for it in equal}]
    if checks and not hits_of(cluster, index, [found], query={"bool": {"filter": checks}}):
        return DocumentError(
            "refused",
            "the cluster respells a decimal in one of its text fields, so a write would change what finds "
            "it: send that number as a string",
        )
    return found._replace(text=sources.respell(found.text, spellings))


def _as_indexed(numbers: list[_Decimal], indexed: list[str]) -> dict[int, str]:
    """New spellings for equal numbers, such that they give the indexed terms. Empty if they do so now."""
    spelt, terms = {it.spelling.lower() for it in numbers}, {it.lower() for it in indexed}
    # With more terms than numbers, the others come from strings.
    if spelt == terms or (spelt < terms and len(numbers) < len(terms)):
        return {}
    return dict(zip((it.place for it in numbers), cycle(indexed)))


def _holds(fields: _Fields, field: str, spelling: str) -> dict[str, Any]:
    query: dict[str, Any] = {
        "match": {field: {"query": spelling, "operator": "and", "zero_terms_query": "all"}}
    }
    for parent in fields.above(field, "nested"):
        query = {"nested": {"path": parent, "query": query}}
    return query


def _at_risk(fields: _Fields, found: Found, ours: Sequence[str]) -> dict[str, list[_Decimal]]:
    """By path, the decimals of a document whose spelling matters."""
    names = {name for name, _ in _decimals(found.source, float, {*ours, *fields.vectors})}
    if not (names := {it for it in names if fields.strings(it) or fields.type(it) in _DATES}):
        return {}
    places, decimals = count(), defaultdict(list)
    try:
        source = json.loads(found.text, parse_float=lambda spelling: _Decimal(next(places), spelling))
    except ValueError:  # It has comments, so it has not been respelt.
        return {}
    for name, number in _decimals(source, _Decimal, fields.vectors):
        if name in names:
            decimals[name].append(number)
    return decimals


def _decimals(value: Any, kind: type, skipped: set[str], name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, kind):
        yield name, value
    elif isinstance(value, list):
        for item in value:
            yield from _decimals(item, kind, skipped, name)
    elif isinstance(value, dict):
        for key, item in value.items():
            if (below := f"{name}.{key}" if name else key) not in skipped:
                yield from _decimals(item, kind, skipped, below)


def _has_decimal(value: Any) -> bool:
    return any(_decimals(value, float, set()))
