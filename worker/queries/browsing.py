"""Search, and the facet values of what it finds."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from kp_core.errors import OptionError
from worker.cluster.layout import value_in
from worker.errors import RequestError
from worker.queries import limits
from worker.queries.limits import Order
from worker.queries.site import Site

_SAMPLE = 200  # The best hits of each shard, among which distinctive values are sought.
_SNIPPET = 240


@dataclass(frozen=True)
class Facet:
    """A value, and how many of the search's documents have it."""

    value: str
    count: int


@dataclass(frozen=True)
class Hit:
    """One document that a search found."""

    id: str
    title: str
    snippet: str
    phrases: list[str]


@dataclass(frozen=True)
class Results:
    """One page of hits, best first, and the facet values of all `total` of them."""

    total: int
    hits: list[Hit]
    facets: list[Facet]


def find_facets(
    site: Site,
    query: str = "",
    *,
    chosen: Sequence[str] = (),
    prefix: str = "",
    order: Order = "frequent",
    size: int = limits.SIZE,
) -> list[Facet]:
    """The facet values of a search, best first. See `search` for the arguments."""
    return _browse(site, query, chosen, prefix, order, {"size": 0}, size).facets


def search(
    site: Site,
    query: str = "",
    *,
    chosen: Sequence[str] = (),
    prefix: str = "",
    order: Order = "frequent",
    size: int = limits.SIZE,
    offset: int = 0,
    facets: int = limits.SIZE,
) -> Results:
    """The documents that hold every word of `query` and every `chosen` facet value.

    The query may have "quoted phrases" and -excluded words. Only facet values that start with `prefix` are
    listed. The order `distinctive` puts first those that are far more common in the best hits than in the
    index; without a query or chosen values there is nothing to compare, and it is `frequent`.
    """
    limits.check("the number of hits", size, 0, limits.MOST_SIZE)
    limits.check("offset", offset, 0, limits.MOST_OFFSET)
    fields = [*site.config.source_fields, *site.members("phrases")]
    return _browse(
        site,
        query,
        chosen,
        prefix,
        order,
        {"size": size, "from": offset if size else 0, "_source": fields},
        facets,
    )


def _browse(
    site: Site,
    query: str,
    chosen: Sequence[str],
    prefix: str,
    order: Order,
    paging: dict[str, Any],
    facets: int,
) -> Results:
    chosen = [chosen] if isinstance(chosen, str) else chosen
    limits.check("the number of facet values", facets, 0, limits.MOST_SIZE)
    limits.check("the number of chosen values", len(chosen), 0, limits.MOST_CHOSEN)
    for text in (query, prefix, *chosen):
        limits.check("the length of a query, prefix or value", len(text), 0, limits.MOST_QUERY_CHARACTERS)
    if order not in get_args(Order):
        raise OptionError(f"order must be frequent or distinctive, not {order!r}")

    query, prefix = query.strip(), _as_stored(prefix).lstrip()
    is_distinctive = order == "distinctive" and bool(query or chosen)

    def ask(spellings: list[list[str]]) -> tuple[dict[str, Any], Any]:
        asked = paging | {"query": _query(site, query, spellings), "track_total_hits": True}
        if facets:
            asked["aggs"] = _aggregations(site, prefix, facets + len(chosen), is_distinctive)
        if prefix and not (query or chosen or "_source" in paging):
            # Only documents with such a value need counting. Some clusters allow no prefix queries.
            with suppress(RequestError):
                return asked, site.search(asked | {"query": {"prefix": {site.field("facets"): prefix}}})
        return asked, site.search(asked)

    spellings = [[value] for value in chosen]
    asked, answer = ask(spellings)
    if chosen and not _total(answer):
        # Only a value that was typed rather than picked needs the model: "Heat Pumps" is "heat pump".
        spellings = [
            [value, _as_stored(value).strip(), *site.extractor.possible_keys(value)] for value in chosen
        ]
        asked, answer = ask(spellings)
    values = _distinctive(site, asked, answer) if is_distinctive and facets else _counts(answer)
    taken = {spelling for group in spellings for spelling in group}
    found = [Facet(value, count) for value, count in values.items() if value not in taken][:facets]
    if not found and not answer["hits"]["hits"]:
        site.explain_emptiness("facets", searched_text=bool(query))
    return Results(_total(answer), [_hit(site, hit) for hit in answer["hits"]["hits"]], found)


def _query(site: Site, query: str, spellings: list[list[str]]) -> dict[str, Any]:
    words = {
        "query": query,
        "fields": [*site.config.text_fields, *filter(None, [site.config.title_field])],
        "default_operator": "and",
        "flags": "PHRASE|NOT|WHITESPACE",  # No wildcards or fuzziness, which can be costly.
        "lenient": True,
    }
    return {
        "bool": {
            "must": {"simple_query_string": words} if query else {"match_all": {}},
            "filter": [{"terms": {site.field("facets"): group}} for group in spellings],
        }
    }


def _aggregations(site: Site, prefix: str, size: int, is_distinctive: bool) -> dict[str, Any]:
    # Shards report more than is asked for, so that their sums are right for all but the flattest lists.
    values: dict[str, Any] = {"field": site.field("facets"), "size": size, "shard_size": 2 * size + 100}
    if prefix:
        # Not `.*`: OpenSearch 2.19 has a short cut for that, which fails on a prefix past the last value.
        values["include"] = re.sub(r"\W", r"\\\g<0>", prefix) + ".{0,}"
    if not is_distinctive:
        return {"values": {"terms": values}}
    significant = {"values": {"significant_terms": values | {"min_doc_count": 2, "shard_min_doc_count": 1}}}
    return {"sample": {"sampler": {"shard_size": _SAMPLE}, "aggs": significant}}


def _distinctive(site: Site, asked: dict[str, Any], answer: Any) -> dict[str, int]:
    """The sample's values, with their counts among all hits. Too few hits to compare give the frequent."""
    sample = answer.get("aggregations", {}).get("sample", {})
    values = _counts({"aggregations": sample})
    if values and sample["doc_count"] == _total(answer) <= _SAMPLE:
        return values
    terms = asked["aggs"]["sample"]["aggs"]["values"]["significant_terms"]
    terms = {name: terms[name] for name in ("field", "size", "shard_size", "include") if name in terms}
    counted = {"values": {"terms": terms | ({"include": [*values]} if values else {})}}
    counts = _counts(site.search({"size": 0, "query": asked["query"], "aggs": counted}))
    return {value: counts[value] for value in values or counts if value in counts}


def _counts(answer: Any) -> dict[str, int]:
    buckets = answer.get("aggregations", {}).get("values", {}).get("buckets", [])
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


def _total(answer: Any) -> int:
    return int(answer["hits"]["total"]["value"])


def _as_stored(typed: str) -> str:
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", typed).lower().replace("’", "'"))


def _hit(site: Site, hit: dict[str, Any]) -> Hit:
    source = hit.get("_source", {})
    document = site.config.fields.document(source)
    phrases = value_in(source, site.config).get("phrases") or []
    return Hit(hit["_id"], _opening(document.title), _opening(document.text), phrases)


def _opening(text: str) -> str:
    """The first words, without markup."""
    # A web page's first words may follow a long head.
    from kp_core.text.cleaning import clean  # It loads numba, which facets do not need.

    plain = " ".join(clean(text[:50_000]).split(maxsplit=_SNIPPET)[:_SNIPPET])
    return plain if len(plain) <= _SNIPPET else plain[:_SNIPPET].rsplit(" ", 1)[0] + "…"
