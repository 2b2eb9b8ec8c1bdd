"""Which documents a query is about: those that a search finds, narrowed in any of these ways."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from worker.queries import limits
from worker.queries.filters import Filters, filter_clauses
from worker.queries.search_box import as_stored, typed_query
from worker.queries.site import Site


class Narrowing(TypedDict, total=False):
    """The keywords that narrow a query. A document must pass all of them."""

    chosen: Sequence[str]
    """Facet values, each as it is stored, labelled or typed."""
    phrases: Sequence[str]
    """The keys of keyphrases. A document passes if it has each as a keyphrase or as a facet."""
    category: str
    """Its name, path or ID. A document passes if it is in that category or in one below it."""
    filters: Filters


class Selection(NamedTuple):
    """The query for some documents."""

    query: dict[str, Any]
    is_everything: bool
    chosen: list[str]
    """For each chosen value, the stored one that it most likely stands for."""
    taken: set[str]
    """All stored values that were chosen, which it would be no use to offer."""
    category: str | None
    """Its ID."""


def select(site: Site, typed: str, narrowing: Narrowing) -> Selection:
    if unknown := narrowing.keys() - Narrowing.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    chosen, phrases = _listed(narrowing.get("chosen", ())), _listed(narrowing.get("phrases", ()))
    named = narrowing.get("category", "")
    limits.check_lengths(typed, named, *chosen, *phrases)
    meant = _stored_values(site, chosen) if chosen else []
    hidden = site.facet_values.hidden()
    clauses: list[dict[str, Any]] = [{"terms": {site.field("facets"): [*{*it} - hidden]}} for it in meant]
    for key in phrases:
        clauses.append(
            {"bool": {"should": [{"term": {site.field(it): key}} for it in ("phrases", "facets")]}}
        )
    if category := site.taxonomy.find(named).id if named else None:
        clauses.append({"term": {site.field("categories"): category}})
    clauses += filter_clauses(site, narrowing.get("filters") or {})
    words = typed_query(site, typed.strip()) if typed.strip() else {"match_all": {}}
    query, is_everything = {"bool": {"must": words, "filter": clauses}}, not (typed.strip() or clauses)
    return Selection(query, is_everything, [values[0] for values in meant], set().union(*meant), category)


def _listed(values: Sequence[str]) -> Sequence[str]:
    values = [values] if isinstance(values, str) else values
    limits.check("the number of chosen values", len(values), 0, limits.MOST_CHOSEN)
    return values


def _stored_values(site: Site, chosen: Sequence[str]) -> list[list[str]]:
    """A picked value stands for itself. Only a typed one, such as "Heat Pumps", needs the model."""
    stored = _counts(site, chosen)
    typed = {it: [*site.facet_values.meant_by(it), as_stored(it).strip()] for it in chosen if not stored[it]}
    if typed:
        stored = _counts(site, [value for values in typed.values() for value in values])
    return [sorted(typed.get(it, [it]), key=stored.__getitem__, reverse=True) for it in chosen]


def _counts(site: Site, values: Sequence[str]) -> Counter[str]:
    each = [{"term": {site.field("facets"): value}} for value in values]
    body = {"size": 0, "query": {"bool": {"should": each}}, "aggs": {"each": {"filters": {"filters": each}}}}
    buckets = site.search(body).get("aggregations", {}).get("each", {}).get("buckets", [])
    return Counter({value: bucket["doc_count"] for value, bucket in zip(values, buckets, strict=False)})
