"""Facet and ad queries on 100,000 pages and ads, against plain `match` queries over the same words."""

import random
import re
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import urllib3

from benchmarks.frame import Bench, Row
from benchmarks.suites._inventory import inventory, load_pages
from benchmarks.suites._rig import Rig, servers
from tests.support.enrichment import settings_of
from tests.support.waiting import wait_until
from worker import queries
from worker.queries import Ad, Site
from worker.queries.ads.store import index_name

_SAMPLE = 300
_WARM_UP = 600


def run(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(100_000, 2000)
    with servers() as rig, rig.index("pages"), Site(settings_of(rig.kp.env)) as site:
        keys = load_pages(site, bench.documents(count))
        yield _load(rig, site, keys, count, 0)
        work = Workload(site, keys, count)
        yield from ad_rows(work, f"{count:,} ads")
        yield from page_rows(work)
        yield from facet_rows(work)
        yield from accuracy_rows(work)
        yield from endpoint_rows(rig, work)
        yield _load(rig, site, keys, 9 * count, count)
        yield from ad_rows(work, f"{10 * count:,} ads", target=False)


class Workload:
    """Pages, ads and searches drawn at random. No query is timed twice, so no cache has its answer."""

    def __init__(self, site: Site, keys: Sequence[str], count: int) -> None:
        self.site, self._keys, self._count, self._chance = site, keys, count, random.Random(0)

    def page(self) -> dict[str, Any]:
        hit = self.site.document(str(self._chance.randrange(self._count)))
        return {"id": hit["_id"], **hit["_source"]}

    def ad(self) -> Ad:
        return next(inventory(self._keys, 1, self._chance.randrange(self._count)))

    def words(self) -> str:
        return self._chance.choice(self._keys)

    def match(self, words: Sequence[str]) -> None:
        self.site.search({"query": {"match": {"text": " ".join(words)}}})


def ad_rows(work: Workload, size: str, *, target: bool = True) -> Iterator[Row]:
    site = work.site
    jobs = {
        f"ads match, {size}": lambda page: queries.match_ads(site, page["id"]),
        f"ads match for a text, {size}": lambda page: queries.match_ads_to_text(site, page["text"]),
    }
    yield from _race(work.page, jobs, lambda page: work.match(page["_keyphrases"]["phrases"]), target=target)


def page_rows(work: Workload) -> Iterator[Row]:
    jobs = {"ads pages": lambda ad: queries.find_pages(work.site, ad.id)}
    yield from _race(work.ad, jobs, lambda ad: work.match([*ad.keywords, *ad.negative_keywords]))


def facet_rows(work: Workload) -> Iterator[Row]:
    site = work.site
    jobs = {
        "Frequent facets": lambda words: queries.find_facets(site, words),
        "Distinctive facets": lambda words: queries.find_facets(site, words, order="distinctive"),
        "Facets, drilled down": lambda words: queries.find_facets(site, chosen=words.split()[-1:]),
        "Facets by prefix": lambda words: queries.find_facets(site, prefix=words[:3]),
    }
    yield from _race(work.words, jobs, lambda words: work.match([words]))


def accuracy_rows(work: Workload) -> Iterator[Row]:
    """What reading only the most promising candidates costs, for the ads that have more."""
    recalls, errors = [], []
    for ad in (work.ad() for _ in range(_SAMPLE // 3)):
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


def endpoint_rows(rig: Rig, work: Workload) -> Iterator[Row]:
    """Each endpoint over loopback, beside the function that it calls."""
    server, site, pool = rig.kp.start("serve", "--port", "0"), work.site, urllib3.PoolManager()
    url = wait_until(lambda: re.search(r"Serving on (\S+)", server.output()), 300, explain=server.output)[1]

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
        ("GET /api/search", work.words, lambda it: get("search", q=it), queries.search),
        ("GET /api/facets", work.words, lambda it: get("facets", q=it), queries.find_facets),
        ("GET /api/document", page_id, lambda it: get("document", id=it), queries.read_document),
        ("GET /api/ads/match", page_id, lambda it: get("ads/match", id=it), queries.match_ads),
        ("POST /api/ads/match", text, lambda it: post("ads/match", it), queries.match_ads_to_text),
        ("GET /api/ads/pages", lambda: work.ad().id, lambda it: get("ads/pages", id=it), queries.find_pages),
        ("POST /api/extract", text, lambda it: post("extract", it), queries.read_text),
        ("POST /api/extract of 900 kB", lambda: long_text, lambda it: post("extract", it), queries.read_text),
    ]
    for name, draw, request, function in endpoints:
        count = 10 if "kB" in name else _SAMPLE
        ours = statistics.median(_milliseconds(request, draw()) for _ in range(count))
        direct = statistics.median(_milliseconds(function, site, draw()) for _ in range(count))
        yield Row(f"{name}, median", ours, "ms", function.__name__, direct)
    yield Row(
        "GET /api/status, median", statistics.median(_milliseconds(get, "status") for _ in range(30)), "ms"
    )
    server.stop()


def _load(rig: Rig, site: Site, keys: Sequence[str], count: int, first: int) -> Row:
    ads = list(inventory(keys, count, first))
    seconds = _milliseconds(queries.load_ads, site, ads) / 1000
    merges = f"{site.config.name},{index_name(site)}/_stats/merge"
    wait_until(lambda: not rig.search.get(merges)["_all"]["total"]["merges"]["current"], 600)
    return Row(f"load_ads of {count:,}", count / seconds, "ads/s")


def _race(
    draw: Callable[[], Any],
    jobs: Mapping[str, Callable[[Any], object]],
    match: Callable[[Any], object],
    *,
    target: bool = True,
) -> Iterator[Row]:
    """The jobs and the baseline take turns on each input, after enough inputs to warm the JVM."""
    every = [match, *jobs.values()]
    inputs = (draw() for _ in range(_WARM_UP + _SAMPLE))
    rounds = [[_milliseconds(job, each) for job in every] for each in inputs][_WARM_UP:]
    baseline, *ours = (statistics.quantiles(times, n=20)[-1] for times in zip(*rounds, strict=True))
    bounds = {"at_most": 2, "or_under": 25} if target else {}
    for name, value in zip(jobs, ours, strict=True):
        yield Row(f"{name}, 95th percentile", value, "ms", "a match query", baseline, **bounds)


def _milliseconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return 1000 * (time.perf_counter() - start)
