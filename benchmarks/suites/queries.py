"""Queries on 1,000 and on 100,000 pages and ads, against plain `match` queries."""

import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import urllib3

from benchmarks.frame import Bench, Row
from benchmarks.suites._browsing import browsing_rows, dated
from benchmarks.suites._inventory import inventory, load_pages
from benchmarks.suites._rig import Rig, servers
from benchmarks.suites._timing import SAMPLE, milliseconds, race, serving
from tests.support.enrichment import settings_of
from tests.support.waiting import wait_until
from worker import queries
from worker.queries import Ad, Site
from worker.queries.ads.store import index_name

_SMALL_COUNT = 1000


def run(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(100_000, 2000)
    with servers() as rig:
        with rig.index("few-pages"), Site(settings_of(rig.kp.env)) as site:
            yield from browsing_rows(rig, load_pages(site, dated(bench, _SMALL_COUNT)), _SMALL_COUNT)
        yield from _large_rows(bench, rig, count)


def _large_rows(bench: Bench, rig: Rig, count: int) -> Iterator[Row]:
    with rig.index("pages"), Site(settings_of(rig.kp.env)) as site:
        keys = load_pages(site, dated(bench, count))
        yield _load(rig, site, keys, count, 0)
        work = Workload(site, keys, count)
        yield from ad_rows(work, f"{count:,} ads")
        yield from page_rows(work)
        yield from browsing_rows(rig, keys, count)
        yield from accuracy_rows(work)
        with serving(rig) as url:
            yield from endpoint_rows(url, work)
        yield _load(rig, site, keys, 9 * count, count)
        yield from ad_rows(work, f"{10 * count:,} ads", target=False)


class Workload:
    """Pages and ads drawn at random. No query is timed twice, so no cache has its answer."""

    def __init__(self, site: Site, keys: Sequence[str], count: int) -> None:
        self.site, self._keys, self._count, self._chance = site, keys, count, random.Random(0)

    def page(self) -> dict[str, Any]:
        hit = self.site.document(str(self._chance.randrange(self._count)))
        return {"id": hit["_id"], **hit["_source"]}

    def ad(self) -> Ad:
        return next(inventory(self._keys, 1, self._chance.randrange(self._count)))

    def match(self, words: Sequence[str]) -> None:
        self.site.search({"query": {"match": {"text": " ".join(words)}}})


def ad_rows(work: Workload, size: str, *, target: bool = True) -> Iterator[Row]:
    site = work.site
    jobs = {
        f"ads match, {size}": lambda page: queries.match_ads(site, page["id"]),
        f"ads match for a text, {size}": lambda page: queries.match_ads_to_text(site, page["text"]),
    }
    yield from race(work.page, jobs, lambda page: work.match(page["_keyphrases"]["phrases"]), target=target)


def page_rows(work: Workload) -> Iterator[Row]:
    jobs = {"ads pages": lambda ad: queries.find_pages(work.site, ad.id)}
    yield from race(work.ad, jobs, lambda ad: work.match([*ad.keywords, *ad.negative_keywords]))


def accuracy_rows(work: Workload) -> Iterator[Row]:
    """What reading only the most promising candidates costs, for the ads that have more."""
    recalls, errors = [], []
    for ad in (work.ad() for _ in range(SAMPLE // 3)):
        quick = queries.find_pages(work.site, ad.id)
        if (
            not quick.exact
            and (full := queries.find_pages(work.site, ad.id, depth=10_000)).exact
            and full.pages
        ):
            recalls.append(sum(it.relevance for it in quick.pages) / sum(it.relevance for it in full.pages))
            errors.append(abs(quick.reach / full.reach - 1))
    if errors:
        yield Row("ads pages, relevance of the top ten over the best possible", statistics.mean(recalls), "")
        yield Row("ads pages, median error of an estimated reach", 100 * statistics.median(errors), "%")


def endpoint_rows(url: str, work: Workload) -> Iterator[Row]:
    """Each other endpoint over loopback, beside the function that it calls."""
    site, pool = work.site, urllib3.PoolManager()

    def get(endpoint: str, **fields: str) -> None:
        assert pool.request("GET", f"{url}/api/{endpoint}", fields=fields).status == 200

    def post(endpoint: str, text: str) -> None:
        assert pool.request("POST", f"{url}/api/{endpoint}", json={"text": text}).status == 200

    def page_id() -> str:
        return str(work.page()["id"])

    def text() -> str:
        return str(work.page()["text"])

    long_text = "\n\n".join(text() for _ in range(300))
    endpoints: list[tuple[str, Callable[[], str], Callable[[str], object], Callable[..., object]]] = [
        ("GET /api/document", page_id, lambda it: get("document", id=it), queries.read_document),
        ("GET /api/ads/match", page_id, lambda it: get("ads/match", id=it), queries.match_ads),
        ("POST /api/ads/match", text, lambda it: post("ads/match", it), queries.match_ads_to_text),
        ("GET /api/ads/pages", lambda: work.ad().id, lambda it: get("ads/pages", id=it), queries.find_pages),
        ("POST /api/extract", text, lambda it: post("extract", it), queries.read_text),
        ("POST /api/extract of 900 kB", lambda: long_text, lambda it: post("extract", it), queries.read_text),
    ]
    for name, draw, request, function in endpoints:
        count = 10 if "kB" in name else SAMPLE
        ours = statistics.median(milliseconds(request, draw()) for _ in range(count))
        direct = statistics.median(milliseconds(function, site, draw()) for _ in range(count))
        yield Row(f"{name}, median", ours, "ms", function.__name__, direct)
    yield Row(
        "GET /api/status, median", statistics.median(milliseconds(get, "status") for _ in range(30)), "ms"
    )


def _load(rig: Rig, site: Site, keys: Sequence[str], count: int, first: int) -> Row:
    ads = list(inventory(keys, count, first))
    seconds = milliseconds(queries.load_ads, site, ads) / 1000
    merges = f"{site.config.name},{index_name(site)}/_stats/merge"
    wait_until(lambda: not rig.search.get(merges)["_all"]["total"]["merges"]["current"], 600)
    return Row(f"load_ads of {count:,}", count / seconds, "ads/s")
