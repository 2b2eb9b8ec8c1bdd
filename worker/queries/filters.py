"""Narrowing by the owner's own fields, such as a section or a date. Only `filter_fields` can be reached."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from kp_core.errors import OptionError
from worker.errors import SettingsError
from worker.queries import limits
from worker.queries.periods import Period
from worker.queries.site import Site

Kind = Literal["keyword", "boolean", "number", "date"]
Filters = Mapping[str, Any]
"""For each field a value, or a list of which any will do. A number or a date may be a range, `from..to`."""

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("keyword", "constant_keyword", "wildcard"), "keyword"),
    **dict.fromkeys(("byte", "short", "integer", "long", "unsigned_long"), "number"),
    **dict.fromkeys(("half_float", "float", "double", "scaled_float"), "number"),
    **dict.fromkeys(("date", "date_nanos"), "date"),
    "boolean": "boolean",
}
_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_NUMBERS = re.compile(rf"(?P<only>{_NUMBER})|(?P<gte>{_NUMBER})? *\.\. *(?P<lte>{_NUMBER})?")
_MOST_LISTED = 200


@dataclass(frozen=True)
class Filter:
    """A field that queries can be narrowed by, with the commonest values of a keyword or a boolean."""

    field: str
    kind: Kind
    values: list[str]


class Mapped(NamedTuple):
    """How a listed field is searched. The path of a text field is that of the keyword field below it."""

    path: str
    kind: Kind


def find_filters(site: Site) -> list[Filter]:
    """The fields of `filter_fields`, with what it takes to offer them to a reader."""
    fields = {name: mapped(site, name) for name in site.config.filter_fields}
    counted = {
        name: {"terms": {"field": it.path, "size": _MOST_LISTED}}
        for name, it in fields.items()
        if it.kind in ("keyword", "boolean")
    }
    found = site.search({"size": 0, "aggs": counted})["aggregations"] if counted else {}
    buckets = {name: found.get(name, {}).get("buckets", []) for name in fields}
    return [
        Filter(name, it.kind, [each.get("key_as_string", each["key"]) for each in buckets[name]])
        for name, it in fields.items()
    ]


def parse_filters(written: Iterable[str]) -> dict[str, list[str]]:
    """Filters as the commands and the endpoints take them, such as `section:sport`."""
    filters: dict[str, list[str]] = {}
    for each in written:
        if not (parts := re.fullmatch(r"([^:=]+)[:=](.+)", each, re.DOTALL)):
            raise OptionError(f"a filter must be FIELD:VALUE, such as section:sport, not {each[:80]!r}")
        filters.setdefault(parts[1].strip(), []).append(parts[2])
    return filters


def filter_clauses(site: Site, filters: Filters) -> list[dict[str, Any]]:
    """One query for each field."""
    clauses = []
    for name, given in filters.items():
        values = [*map(str, given if isinstance(given, list | tuple | set) else [given])]
        limits.check(f"the number of values for {name[:80]}", len(values), 1, limits.MOST_CHOSEN)
        limits.check_lengths(*values)
        field = mapped(site, name)
        clauses.append({"bool": {"should": [_clause(name, field, value) for value in values]}})
    return clauses


def mapped(site: Site, name: str) -> Mapped:
    """How to search a field of `filter_fields`. Raises for any other, and for one that cannot serve."""
    if name not in site.config.filter_fields:
        listed = ", ".join(site.config.filter_fields) or "none"
        raise OptionError(f"a filter's field must be in filter_fields ({listed}), and {name[:80]!r} is not")
    types = site.field_types
    if any(name.startswith(f"{it}.") and "nested" in types[it] for it in types):
        raise SettingsError(f"{name}, of filter_fields, is in a nested object: copy it to a field outside")
    if name not in types:
        raise SettingsError(f"{site.config.name} has no field {name}: correct filter_fields")
    below = [it for it in sorted(types) if it.startswith(f"{name}.")] if "text" in types[name] else []
    for path in (name, *below):
        kind, *others = {_KINDS.get(it) for it in types[path]}
        if kind and not others:
            return Mapped(path, kind)
    raise SettingsError(
        f"{name}, of filter_fields, is mapped as {' and '.join(sorted(types[name]))}: "
        "a filter needs a keyword, a boolean, a number or a date, and the same in every index"
    )


def _clause(name: str, field: Mapped, value: str) -> dict[str, Any]:
    if field.kind == "date":
        return Period.parse(value).query(field.path)
    if field.kind == "number":
        if not (found := _NUMBERS.fullmatch(value.strip())):
            raise OptionError(f"{name} must be a number or a range such as 10..20, not {value[:80]!r}")
        bounds = {side: found["only"] or found[side] for side in ("gte", "lte")}
        return {"range": {field.path: bounds}}
    if field.kind == "boolean" and (value := value.strip().lower()) not in ("true", "false"):
        raise OptionError(f"{name} must be true or false, not {value[:80]!r}")
    return {"term": {field.path: value}}
