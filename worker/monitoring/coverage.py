"""How much of an index has keyphrases, as the cluster counts it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kp_core import Status
from worker.cluster import stored
from worker.cluster.gateway import Cluster
from worker.cluster.indices import search_readable
from worker.cluster.layout import Layouts
from worker.errors import RequestError
from worker.settings import IndexSettings


@dataclass(frozen=True)
class Coverage:
    """Counts as of the index's last refresh."""

    documents: int
    missing: int
    """Never handled."""
    stale: int | None
    """Handled with another model or other settings; None if that cannot be told."""
    statuses: dict[str, int]
    """The handled ones, by the status that was stored."""


def read_coverage(cluster: Cluster, config: IndexSettings, layouts: Layouts, recipe: str) -> Coverage:
    """`recipe` is what a current stamp starts with; empty if no worker has said."""
    # Filters rather than a terms aggregation, since the field's name and type can differ from index to index.
    filters = {it.value: _any_of(layouts, "status", "term", [it.value]) for it in Status}
    answer = _count(cluster, config, aggs={"statuses": {"filters": {"filters": filters}}})
    buckets = answer.get("aggregations", {}).get("statuses", {}).get("buckets", {})
    counts = sorted((-bucket["doc_count"], name) for name, bucket in buckets.items() if bucket["doc_count"])
    statuses = {name: -negated for negated, name in counts}
    documents = answer["hits"]["total"]["value"]
    stale = _count_stale(cluster, config, layouts, recipe) if recipe else None
    return Coverage(documents, documents - sum(statuses.values()), stale, statuses)


def _count_stale(cluster: Cluster, config: IndexSettings, layouts: Layouts, recipe: str) -> int | None:
    # Stamps are all different, so asking for those outside the prefixes reads only the stale ones' terms.
    old, new = stored.in_format(1, recipe), stored.in_format(stored.FORMAT, recipe)
    outside = [{"lt": old}, {"gt": f"{old}~", "lt": new}, {"gt": f"{new}~"}]
    try:
        query = _any_of(layouts, "stamp", "range", outside)
        return int(_count(cluster, config, query=query)["hits"]["total"]["value"])
    except RequestError:  # The cluster has search.allow_expensive_queries off.
        return None


def _any_of(layouts: Layouts, part: str, kind: str, values: Sequence[Any]) -> Mapping[str, Any]:
    """A query of this kind for any of the values, in any field that holds the part."""
    return layouts.query(
        lambda layout: {
            "bool": {"should": [{kind: {name: it}} for name in layout.paths(part) for it in values]}
        }
    )


def _count(cluster: Cluster, config: IndexSettings, **body: Any) -> Any:
    return search_readable(cluster, config, {"size": 0, "track_total_hits": True, **body})
