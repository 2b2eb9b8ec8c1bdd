"""The searches that propose ads for a page, in batches, each with the most that a later ad can score."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from worker.queries.ads import anchors, probes, store
from worker.queries.ads.held import Scored, held_ads, related
from worker.queries.ads.inventory import Ad
from worker.queries.ads.page import Page
from worker.queries.ads.probes import Query, any_of
from worker.queries.ads.relevance import INDIRECT, Floors
from worker.queries.ads.targeting import read_targeting
from worker.queries.site import Site

_MOST_A_ROUND = 2000
_FLOAT_ERROR = 1e-6  # The cluster scores in single precision.
_BY_ANCHORS = 100
"""How many more ads than are asked for the approximate search proposes."""
_FURTHER_ANCHORS = 0.25
"""What each shared anchor but the best counts for."""

Batches = Iterator[tuple[list[Ad], float]]


class AdSearch:
    """With `only_suitable`, the cluster leaves out the ads that the page's topics rule out."""

    def __init__(self, site: Site, page: Page, floors: Floors, size: int, *, only_suitable: bool) -> None:
        self._site, self._page, self._floors, self._size = site, page, floors, size
        self._held = held_ads(site)
        self._suitable = _suitable(page) if only_suitable else {}

    def literal(self) -> Batches:
        query = probes.upper_bound_query(self._page, self._floors.relevance, self._held.old_names)
        return self._by_falling_score(query) if query else iter(())

    def indirect(self) -> list[Batches]:
        """The searches for ads that match in meaning or by category."""
        return [self._by_category(), self._held_by_meaning(), self._by_anchors()]

    def _by_category(self) -> Batches:
        scores = {probes.DRAWN_BY + it: INDIRECT * score for it, score in self._page.categories.items()}
        if scores and self._held.has_category_ads:
            yield from self._by_falling_score({"dis_max": {"queries": probes.best_of(scores, 4)}})

    def _held_by_meaning(self) -> Batches:
        for batch in self._in_rounds(self._held.related(self._page, self._floors.similarity)):
            query = {"bool": {"must": {"ids": {"values": [id_ for id_, _ in batch]}}, **self._suitable}}
            hits = store.search_ads(self._site, {"query": query, "size": len(batch)})
            yield self._decode(hits), batch[-1][1]

    def _by_anchors(self) -> Batches:
        if self._held.version or self._page.vector is None or self._floors.similarity > 1:
            return
        near = {f"{probes.ANCHOR}{row}": max(it, 0) for row, it in anchors.of_page(self._page.vector).items()}
        clauses = [{"constant_score": {"filter": any_of([probe]), "boost": it}} for probe, it in near.items()]
        query = self._times_bid({"dis_max": {"queries": clauses, "tie_breaker": _FURTHER_ANCHORS}})
        hits = store.search_ads(self._site, {"query": query, "size": _BY_ANCHORS + 2 * self._size})
        ads = {ad.id: ad for ad in self._decode(hits)}
        themes = np.array([it.theme for it in read_targeting([*ads.values()], self._page.extractor)])
        bids = np.array([ad.bid for ad in ads.values()])
        for batch in self._in_rounds(related([*ads], themes, bids, self._page, self._floors.similarity)):
            yield [ads[id_] for id_, _ in batch], batch[-1][1]

    def _by_falling_score(self, query: Query) -> Batches:
        body: dict[str, Any] = {"query": self._times_bid(query), "sort": ["_score", "id"]}
        for size in self._sizes():
            if hits := store.search_ads(self._site, body | {"size": size}):
                yield self._decode(hits), hits[-1]["sort"][0] * (1 - _FLOAT_ERROR)
            if len(hits) < size:
                return
            body["search_after"] = hits[-1]["sort"]

    def _in_rounds(self, scored: Scored) -> Iterator[Scored]:
        start, sizes = 0, self._sizes()
        while batch := scored[start : (start := start + next(sizes))]:
            yield batch

    def _sizes(self) -> Iterator[int]:
        size = 2 * self._size + 10
        while True:
            yield size
            size = min(4 * size, _MOST_A_ROUND)

    def _times_bid(self, query: Query) -> Query:
        suitable = {"bool": {"must": query, **self._suitable}}
        return {"function_score": {"query": suitable, "field_value_factor": {"field": "bid"}}}

    def _decode(self, hits: Sequence[dict[str, Any]]) -> list[Ad]:
        return [store.decode(self._site, hit) for hit in hits]


def _suitable(page: Page) -> Query:
    """The members of a `bool` query that do what `topic_objection` does."""
    within = any_of([probes.WITHIN + it for it in page.categories])
    elsewhere = {"bool": {"filter": any_of([probes.WITHIN]), "must_not": within}}
    return {
        "filter": [any_of([probes.ALLOWS + it]) for it in page.risks],
        "must_not": [any_of([probes.EXCLUDES + it for it in page.categories]), elsewhere],
    }
