"""Queries on 1,000 and on 100,000 pages, against plain `match` queries, and the cost of HTTP."""

import statistics
from collections.abc import Callable, Iterator
from typing import Any

import urllib3

from benchmarks.frame import Bench, Row
from benchmarks.suites._browsing import browsing_rows, dated
from benchmarks.suites._inventory import inventory, load_pages
from benchmarks.suites._rig import Rig, servers
from benchmarks.suites._timing import SAMPLE, milliseconds, serving
from benchmarks.suites.ads import Workload
from tests.support.enrichment import settings_of
from worker import queries
from worker.queries import Site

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
        yield from browsing_rows(rig, keys, count)
        queries.load_ads(site, inventory(keys, count))
        with serving(rig) as url:
            yield from endpoint_rows(url, Workload(site, count))


def endpoint_rows(url: str, work: Workload) -> Iterator[Row]:
    """Each other endpoint over loopback, beside the function that it calls."""
    site, pool = work.site, urllib3.PoolManager()

    def get(endpoint: str, **fields: str) -> None:
        assert pool.request("GET", f"{url}/api/{endpoint}", fields=fields).status == 200

    def post(endpoint: str, text: str) -> None:
        assert pool.request("POST", f"{url}/api/{endpoint}", json={"text": text}).status == 200

    def enrich(sources: list[dict[str, str]]) -> None:
        assert pool.request("POST", f"{url}/api/enrich", json={"sources": sources}).status == 200

    def page_id() -> str:
        """It is an ad's ID too."""
        return str(work.page()["id"])

    def text() -> str:
        return str(work.page()["text"])

    long_text = "\n\n".join(text() for _ in range(300))
    sources = [{"text": text()} for _ in range(300)]
    endpoints: list[tuple[str, Callable[[], Any], Callable[[Any], object], Callable[..., object]]] = [
        ("GET /api/document", page_id, lambda it: get("document", id=it), queries.read_document),
        ("GET /api/ads/match", page_id, lambda it: get("ads/match", id=it), queries.match_ads),
        ("POST /api/ads/match", text, lambda it: post("ads/match", it), queries.match_ads_to_text),
        ("GET /api/ads/explain", page_id, lambda it: get("ads/explain", id=it), queries.explain_ads),
        ("GET /api/ads/context", page_id, lambda it: get("ads/context", id=it), queries.page_context),
        ("GET /api/ads/pages", page_id, lambda it: get("ads/pages", id=it), queries.find_pages),
        ("POST /api/extract", text, lambda it: post("extract", it), queries.read_text),
        ("POST /api/extract of 900 kB", lambda: long_text, lambda it: post("extract", it), queries.read_text),
        ("POST /api/enrich", lambda: [{"text": text()}], enrich, queries.stored_members),
        ("POST /api/enrich of 900 kB", lambda: sources, enrich, queries.stored_members),
    ]
    for name, draw, request, function in endpoints:
        count = 10 if name.endswith(("kB", "pages")) else SAMPLE
        ours = statistics.median(milliseconds(request, draw()) for _ in range(count))
        direct = statistics.median(milliseconds(function, site, draw()) for _ in range(count))
        yield Row(f"{name}, median", ours, "ms", function.__name__, direct)
    yield Row(
        "GET /api/status, median", statistics.median(milliseconds(get, "status") for _ in range(30)), "ms"
    )
