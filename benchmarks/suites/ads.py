"""Ads for pages with up to a million ads, and pages for ads with 100,000 pages.

One made-up inventory bids on the pages' own phrases. In the other each keyword has a shop's word added, as in
"heat pump deals", so that nearly all matches are in meaning: that is the slow and approximate case.
"""

import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from unittest.mock import patch

from benchmarks.frame import Bench, Row
from benchmarks.suites._inventory import inventory, load_pages, themed_inventory
from benchmarks.suites._rig import Rig, servers
from benchmarks.suites._timing import milliseconds, race
from tests.support.enrichment import settings_of
from tests.support.waiting import wait_until
from worker import queries
from worker.queries import Ad, Site, limits
from worker.queries.ads import held
from worker.queries.ads.page import indexed_pages
from worker.queries.ads.relevance import Floors, fit
from worker.queries.ads.store import index_name
from worker.queries.ads.suitability import topic_objection
from worker.queries.ads.targeting import read_targeting

_CHECKED_PAGES = 200
_CHECKED_ADS = 40


def run(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(100_000, 2000)
    with servers() as rig, rig.index("pages"), Site(settings_of(rig.kp.env)) as site:
        keys, work = load_pages(site, bench.documents(count)), Workload(site, count)
        inventories = {"literal": inventory(keys, 10 * count), "related": themed_inventory(keys, 10 * count)}
        for kind, ads in inventories.items():
            loaded = 0
            for total in (count // 10, count, 10 * count):
                yield _load(rig, site, islice(ads, total - loaded), f"{total - loaded:,} {kind} ads")
                loaded, name = total, f"{total:,} {kind} ads"
                yield from match_rows(work, name)
                if total > held.SMALL_INVENTORY:
                    yield from recall_rows(work, name)
            rig.search.delete(index_name(site))
        yield from reach_rows(work, [*themed_inventory(keys, _CHECKED_ADS)])


class Workload:
    """Pages drawn at random. No query is timed twice, so no cache has its answer."""

    def __init__(self, site: Site, count: int) -> None:
        self.site, self.count, self._chance = site, count, random.Random(0)

    def page(self) -> dict[str, Any]:
        hit = self.site.document(str(self._chance.randrange(self.count)))
        return {"id": hit["_id"], **hit["_source"]}

    def match(self, words: Sequence[str]) -> None:
        self.site.search({"query": {"match": {"text": " ".join(words)}}})


def match_rows(work: Workload, name: str) -> Iterator[Row]:
    site = work.site
    jobs: dict[str, Callable[[Any], object]] = {
        f"ads match, {name}": lambda page: queries.match_ads(site, page["id"]),
        f"ads match for a text, {name}": lambda page: queries.match_ads_to_text(site, page["text"]),
    }
    yield from race(work.page, jobs, lambda page: work.match(page["_keyphrases"]["phrases"]))


def recall_rows(work: Workload, name: str) -> Iterator[Row]:
    """The top ten beside those of an exact search, which holds every ad in memory."""
    ids = [work.page()["id"] for _ in range(_CHECKED_PAGES)]
    ours = [queries.match_ads(work.site, it) for it in ids]
    with patch.object(held, "SMALL_INVENTORY", 10**9), Site(work.site.settings) as site:
        yield Row(f"Reading {name} into memory", milliseconds(held.held_ads, site) / 1000, "s")
        pairs = [
            (own, best) for own, it in zip(ours, ids, strict=True) if (best := queries.match_ads(site, it))
        ]
    recalls = [len({ad.id for ad in own} & {ad.id for ad in best}) / len(best) for own, best in pairs]
    scores = [sum(ad.score for ad in own) / sum(ad.score for ad in best) for own, best in pairs]
    yield Row(f"ads match, {name}, recall of the top ten", statistics.mean(recalls), "share")
    yield Row(f"ads match, {name}, their scores over the best possible", statistics.mean(scores), "share")


def reach_rows(work: Workload, ads: Sequence[Ad]) -> Iterator[Row]:
    """Estimates, beside the counts that the rule gives on every page of the index."""
    site, truths = work.site, [0] * len(ads)
    hits = site.cluster.scan(site.config.name, {})
    while batch := [hit["_source"] for hit in islice(hits, 1000)]:
        read, floors = read_targeting(ads, site.extractor), Floors.of(site, None)
        for page in indexed_pages(site, batch):
            for at, it in enumerate(read):
                truths[at] += not topic_objection(page, it.ad) and bool(fit(page, it, floors).matches)
    for depth in (limits.DEPTH, 50):
        times, pairs = [], []
        for ad, truth in zip(ads, truths, strict=True):
            start, found = (
                time.perf_counter(),
                queries.find_pages_for_keywords(site, ad.keywords, depth=depth),
            )
            times.append(1000 * (time.perf_counter() - start))
            pairs += [(found, truth)] if truth else []
        name = f"ads pages at depth {depth:,}"
        yield Row(f"{name}, 95th percentile", statistics.quantiles(times, n=20)[-1], "ms", at_most=25)
        yield Row(
            f"{name}, median error", 100 * statistics.median(abs(it.reach / n - 1) for it, n in pairs), "%"
        )
        yield Row(
            f"{name}, bounds that hold",
            statistics.mean(it.at_least <= n <= it.at_most for it, n in pairs),
            "share",
        )
        widths = ((it.at_most - it.at_least) / n for it, n in pairs)
        yield Row(f"{name}, median width of the bounds", 100 * statistics.median(widths), "%")


def _load(rig: Rig, site: Site, ads: Iterable[Ad], name: str) -> Row:
    ads = [*ads]
    seconds = milliseconds(queries.load_ads, site, ads) / 1000
    merges = f"{site.config.name},{index_name(site)}/_stats/merge"
    wait_until(lambda: not rig.search.get(merges)["_all"]["total"]["merges"]["current"], 600)
    return Row(f"load_ads of {name}", len(ads) / seconds, "ads/s")
