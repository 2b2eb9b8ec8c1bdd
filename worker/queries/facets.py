"""The facet values of a search: the most frequent, the most distinctive, or those that complete a prefix."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Unpack, get_args

from kp_core.errors import OptionError
from worker.errors import RequestError
from worker.queries import limits
from worker.queries.completion import Completion
from worker.queries.limits import Order
from worker.queries.narrowing import Narrowing, Selection, select
from worker.queries.site import Site

_SAMPLE = 200  # The best hits of each shard, among which distinctive values are sought.
_SHORT_PREFIX = 2
_VALUES_FOR_EACH_THAT_FITS = 12  # A document has about ten values.


@dataclass(frozen=True)
class Facet:
    """A stored value, how many of the search's documents have it, and the label to show for it."""

    value: str
    count: int
    label: str


def find_facets(
    site: Site,
    query: str = "",
    *,
    prefix: str = "",
    order: Order = "frequent",
    size: int = limits.SIZE,
    **narrowing: Unpack[Narrowing],
) -> list[Facet]:
    """The facet values of a search, best first. See `search` for the arguments."""
    sidebar = Sidebar(site, select(site, query, narrowing), prefix, order, size)
    if not (found := sidebar.find()):
        site.explain_emptiness("facets", searched_text=bool(query.strip()))
    return found


class Sidebar:
    """What to ask of the cluster for a list of facet values, and how to read its answer."""

    def __init__(self, site: Site, selection: Selection, prefix: str, order: Order, size: int) -> None:
        limits.check("the number of facet values", size, 0, limits.MOST_SIZE)
        limits.check_lengths(prefix)
        if order not in get_args(Order):
            raise OptionError(f"order must be frequent or distinctive, not {order!r}")
        self._site, self._selection, self._size = site, selection, size
        self._is_distinctive = order == "distinctive" and not selection.is_everything
        self._completion = Completion(site, prefix) if prefix.strip() else None
        self._unwanted = site.facet_values.hidden() | selection.taken
        if self._completion:
            # An aggregation takes no list to exclude beside a pattern to include.
            self._room = size + sum(map(self._completion.fits, self._unwanted)) + len(selection.taken)
            self._terms = top_values(site, self._room) | {"include": self._completion.include()}
        else:
            self._terms = top_values(site, size or 1) | {"exclude": sorted(self._unwanted)}

    def aggregations(self) -> dict[str, Any]:
        if not self._size:
            return {}
        if not self._is_distinctive:
            return {"values": {"terms": self._terms}}
        significant = self._terms | {"min_doc_count": 2, "shard_min_doc_count": 1}
        sampled = {"values": {"significant_terms": significant}}
        return {"sample": {"sampler": {"shard_size": _SAMPLE}, "aggs": sampled}}

    def find(self) -> list[Facet]:
        """Ask for the values alone, without hits."""
        completion = self._completion
        if completion and self._size and not self._is_distinctive and any(map(str.isalnum, completion.typed)):
            with suppress(RequestError):  # Some clusters allow no prefix queries.
                return self._labelled(self._complete(completion))
        body = {"size": 0, "query": self._selection.query, "track_total_hits": True}
        return self.read(self._site.search(body | {"aggs": self.aggregations()}))

    def read(self, answer: Any) -> list[Facet]:
        """The values in the answer to a search that had `aggregations`."""
        if not self._size:
            return []
        return self._labelled(self._distinctive(answer) if self._is_distinctive else counts(answer))

    def _labelled(self, found: Mapping[str, int]) -> list[Facet]:
        if not found and self._completion:
            # A finished word may be stored in another form, as "tories" is.
            meant = {"include": self._site.facet_values.meant_by(self._completion.typed)}
            found = counts(self._count(self._selection.query, self._terms | meant))
        values = [value for value in found if value not in self._unwanted][: self._size]
        labels = self._site.facet_values.labels(values)
        return [Facet(value, found[value], labels[value]) for value in values]

    def _complete(self, completion: Completion) -> dict[str, int]:
        """Either way spares the cluster from trying the pattern on every value of the index."""
        query = {"bool": {"filter": [self._selection.query, completion.documents()]}}
        if len(completion.typed) <= _SHORT_PREFIX:
            # Many documents fit, and so do enough of their most frequent values, as a rule.
            room = _VALUES_FOR_EACH_THAT_FITS * self._room
            frequent = counts(self._count(query, top_values(self._site, room)))
            fitting = {value: count for value, count in frequent.items() if completion.fits(value)}
            if len(fitting) >= self._room or len(frequent) < room:
                return fitting
        # Few documents fit. With `map`, the pattern meets only their values.
        return counts(self._count(query, self._terms | {"execution_hint": "map"}))

    def _distinctive(self, answer: Any) -> dict[str, int]:
        """The sample's values, with their counts among all hits. With too few hits, the frequent."""
        sample = answer.get("aggregations", {}).get("sample", {})
        values = counts({"aggregations": sample})
        if values and sample["doc_count"] == answer["hits"]["total"]["value"] <= _SAMPLE:
            return values
        terms = top_values(self._site, len(values)) | {"include": [*values]} if values else self._terms
        among_all = counts(self._count(self._selection.query, terms))
        return {value: among_all[value] for value in values or among_all if value in among_all}

    def _count(self, query: Mapping[str, Any], terms: Mapping[str, Any]) -> Any:
        return self._site.search({"size": 0, "query": query, "aggs": {"values": {"terms": terms}}})


def top_values(site: Site, size: int) -> dict[str, Any]:
    """The options of a terms aggregation on the facets."""
    # Shards report more than is asked for, so that their sums are right for all but the flattest lists.
    return {"field": site.field("facets"), "size": size, "shard_size": 2 * size + 100}


def counts(answer: Any) -> dict[str, int]:
    """The buckets of an answer's aggregation `values`."""
    buckets = answer.get("aggregations", {}).get("values", {}).get("buckets", [])
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}
