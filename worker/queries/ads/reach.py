"""The best pages for an ad, and its reach. The cluster proposes, and the rule of `match_ads` decides."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from worker.cluster import layout, stored
from worker.queries import limits
from worker.queries.ads import page_search, sampling, store
from worker.queries.ads.inventory import Ad
from worker.queries.ads.loading import check_keywords, with_topic_ids
from worker.queries.ads.page import STORED_PARTS, Page, indexed_pages, is_current, pages_of
from worker.queries.ads.page_search import Stratum
from worker.queries.ads.relevance import Floors, Match, fit, is_literal, relevance
from worker.queries.ads.suitability import negatives_of, text_objection, topic_objection
from worker.queries.ads.targeting import read_targeting
from worker.queries.site import Site

KINDS = 3
"""There are so many kinds of candidate. An index of so many times `depth` pages is as soon read whole."""

_MOST_A_ROUND = 1000
_TEXTS_A_ROUND = 200
_PROMISING = 50
"""How many more pages than are asked for are read in the cluster's order, where there is only a sample."""

Address = tuple[str, str]
"""A page's index and ID."""


@dataclass(frozen=True)
class MatchedPage:
    """A page that an ad fits."""

    id: str
    index: str
    title: str
    relevance: float
    matches: list[Match]


@dataclass(frozen=True)
class Reach:
    """The best pages, and on how many in all the ad may show.

    Unless `exact`, `reach` is estimated from a random sample, and the bounds hold with 95% confidence.
    """

    reach: int
    exact: bool
    pages: list[MatchedPage]
    at_least: int
    at_most: int


def find_pages(
    site: Site, ad_id: str, *, size: int = limits.SIZE, floor: float | None = None, depth: int = limits.DEPTH
) -> Reach:
    """The best pages for a loaded ad. `floor` stands in for the setting `relevance_floor`.

    Each kind of candidate is read in full if there are at most `depth`, and otherwise that many at random.
    """
    return _reach(site, store.get_ad(site, ad_id), size, Floors.of(site, floor), depth)


def find_pages_for_keywords(
    site: Site,
    keywords: Sequence[str],
    negative_keywords: Sequence[str] = (),
    *,
    size: int = limits.SIZE,
    floor: float | None = None,
    depth: int = limits.DEPTH,
    categories: Sequence[str] = (),
    excluded_categories: Sequence[str] = (),
    allow_sensitive: Sequence[str] = (),
) -> Reach:
    """`find_pages` for an ad that is not loaded."""
    ad = Ad(
        "trial",
        keywords,
        negative_keywords,
        origin="the ad to try",
        categories=categories,
        excluded_categories=excluded_categories,
        allow_sensitive=allow_sensitive,
    )
    check_keywords([ad], site.extractor)
    return _reach(site, with_topic_ids(ad, site.extractor.taxonomy), size, Floors.of(site, floor), depth)


def _reach(site: Site, ad: Ad, size: int, floors: Floors, depth: int) -> Reach:
    limits.check("size", size, 1, limits.MOST_SIZE)
    limits.check("depth", depth, 1, limits.MOST_DEPTH)
    survey = _Survey(site, ad, floors)
    everything = page_search.whole_index()
    if (total := survey.total(everything)) <= min(KINDS * depth, limits.MOST_DEPTH):
        counts = [sampling.count(len(survey.read(everything, total)[0]), total, total)]
    else:
        counts = [survey.count(stratum, depth, size) for stratum in survey.strata()]
    pages = [*filter(None, survey.verdicts.values())]
    if not pages:
        site.explain_emptiness("phrases", searched_text=bool(survey.verdicts))
    pages.sort(key=lambda page: (not is_literal(page.matches), -page.relevance, page.id, page.index))
    estimate, at_least, at_most = (max(len(pages), sum(it[part] for it in counts)) for part in range(3))
    exact = all(it.at_least == it.at_most for it in counts)
    return Reach(round(estimate), exact, pages[:size], math.floor(at_least), math.ceil(at_most))


class _Survey:
    """Reads and judges pages for one ad, each page once."""

    def __init__(self, site: Site, ad: Ad, floors: Floors) -> None:
        self._site, self._ad, self._floors, self._extractor = site, ad, floors, site.extractor
        self._readers = {language: self._extractor.only(language) for language in self._extractor.languages}
        self._targeting = {language: read_targeting([ad], it)[0] for language, it in self._readers.items()}
        self._negatives = {
            language: negatives_of(site, [ad], it)[0] for language, it in self._readers.items()
        }
        self._recipe = stored.recipe(self._extractor.fingerprint)
        self.verdicts: dict[Address, MatchedPage | None] = {}

    def strata(self) -> Iterator[Stratum]:
        readings = [*zip(self._targeting.values(), self._readers.values(), strict=True)]
        yield from page_search.literal_strata(readings)
        themed = [it for it in readings if it[0].theme.any() and self._floors.similarity <= 1]
        if themed or not self._ad.keywords:
            yield from page_search.indirect_strata(*(themed or readings)[0], self._recipe)

    def total(self, stratum: Stratum) -> int:
        body = {"query": self._site.layouts.query(stratum.query), "size": 0, "track_total_hits": True}
        return int(self._site.search(body)["hits"]["total"]["value"])

    def count(self, stratum: Stratum, depth: int, size: int) -> sampling.Count:
        total = self.total(stratum)
        pages, read = self.read(stratum, min(depth, total), at_random=total > depth)
        if total > depth:
            self.read(stratum, _PROMISING + size)
        # A page that is in several strata counts for the one with its best match.
        if stratum.keywords:
            own = [it for it in pages if is_literal(it.matches) and it.matches[0].keyword in stratum.keywords]
        else:
            own = [it for it in pages if not is_literal(it.matches)]
        return sampling.count(len(own), read, total)

    def read(self, stratum: Stratum, most: int, *, at_random: bool = False) -> tuple[list[MatchedPage], int]:
        """The pages that fit among the first of a stratum, and how many were read."""
        site, query = self._site, self._site.layouts.query(stratum.query)
        if at_random:  # With a seed, asking again gives the same answer.
            chance = {"random_score": {"seed": 1, "field": "_seq_no"}, "boost_mode": "replace"}
            query = {"function_score": {"query": {"bool": {"filter": query}}, **chance}}
        fields = [*site.members(*STORED_PARTS), *filter(None, [site.config.title_field])]
        body = {"query": query, "_source": site.source_filter(fields), "track_total_hits": False}
        addresses: set[Address] = set()
        for start in range(0, most, _MOST_A_ROUND):
            window = {"from": start, "size": min(_MOST_A_ROUND, most - start)}
            hits = site.search(body | window)["hits"]["hits"]
            sources = {(hit["_index"], hit["_id"]): hit.get("_source", {}) for hit in hits}
            self._judge({address: it for address, it in sources.items() if address not in self.verdicts})
            addresses |= sources.keys()
        return [*filter(None, map(self.verdicts.get, addresses))], len(addresses)

    def _judge(self, sources: dict[Address, dict[str, Any]]) -> None:
        """Only a page that is stale, or that negative keywords may yet rule out, needs its text."""
        config = self._site.config
        values = {address: layout.value_in(source, config) for address, source in sources.items()}
        current = [address for address, value in values.items() if is_current(value, self._recipe)]
        pages = pages_of(
            [(values[it], config.fields.document(sources[it])) for it in current], self._extractor
        )
        found = {address: self._fitting(address, page) for address, page in zip(current, pages, strict=True)}
        has_negatives = self._ad.negative_keywords or self._ad.negative_lists
        unsettled = [it for it in sources if it not in found or (has_negatives and found[it])]
        self.verdicts |= found | dict.fromkeys(unsettled)
        for start in range(0, len(unsettled), _TEXTS_A_ROUND):
            whole = self._fetch(unsettled[start : start + _TEXTS_A_ROUND])
            for address, page in zip(whole, indexed_pages(self._site, [*whole.values()]), strict=True):
                fitting = self._fitting(address, page)
                if fitting and not text_objection(page, self._negatives[page.language]):
                    self.verdicts[address] = fitting

    def _fitting(self, address: Address, page: Page) -> MatchedPage | None:
        if topic_objection(page, self._ad):
            return None
        matches = fit(page, self._targeting[page.language], self._floors).matches
        index, id_ = address
        return MatchedPage(id_, index, page.document.title, relevance(matches), matches) if matches else None

    def _fetch(self, addresses: Sequence[Address]) -> dict[Address, dict[str, Any]]:
        site, by_index = self._site, dict[str, list[str]]()
        for index, id_ in addresses:
            by_index.setdefault(index, []).append(id_)
        each = [[{"term": {"_index": index}}, {"ids": {"values": ids}}] for index, ids in by_index.items()]
        body = {
            "query": {"bool": {"should": [{"bool": {"filter": it}} for it in each]}},
            "_source": site.source_filter([*site.config.source_fields, *site.config.target_names]),
            "size": len(addresses),
        }
        return {
            (hit["_index"], hit["_id"]): hit.get("_source", {}) for hit in site.search(body)["hits"]["hits"]
        }
