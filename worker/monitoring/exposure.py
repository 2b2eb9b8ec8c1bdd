"""Finds the indices in which our fields change what the owner's own searches match."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index
from worker.cluster.layout import Layout
from worker.settings import IndexSettings

_UNNAMED = "a search that names no field"


class Exposure(NamedTuple):
    """One line with its remedy, and whether the owner may have chosen it so."""

    message: str
    is_chosen: bool


def exposure(cluster: Cluster, indices: Sequence[Index], config: IndexSettings) -> Iterator[Exposure]:
    """One finding for each kind, however many indices share it."""
    names = defaultdict(list)
    for index in indices:
        if found := _exposure(cluster, index, Layout.of(index, config)):
            names[found].append(index.name)
    for found, (first, *others) in names.items():
        more = f" and {len(others):,} more" if others else ""
        yield found._replace(message=f"in {first}{more}, {found.message}")


def _exposure(cluster: Cluster, index: Index, layout: Layout) -> Exposure | None:
    public = layout.public_name
    matches_ok = f"{_UNNAMED} matches the word `ok` in {public}.status of every enriched document"
    if not layout.is_mapped:
        return None
    if layout.format == 1 or (
        layout.is_upgraded and not index.block and _has_format_1(cluster, index, public)
    ):
        return Exposure(f"{matches_ok}, and so does a delete-by-query: run `kp-enrich upgrade`", False)
    if layout.field == public:
        return Exposure(f"{matches_ok}: in a new index, use a target_field that starts with _", True)
    if layout.is_upgraded and len(layout.names("facets")) > 1:
        remedy = f"query {layout.field}.* instead, then run `kp-enrich upgrade --drop-old-names`"
        return Exposure(f"{_UNNAMED} still reads {public}.phrases and {public}.facets: {remedy}", True)
    return None


def _has_format_1(cluster: Cluster, index: Index, public: str) -> bool:
    body = {"size": 0, "terminate_after": 1, "query": {"exists": {"field": f"{public}.status"}}}
    return bool(cluster.search(index.name, body)["hits"]["total"]["value"])
