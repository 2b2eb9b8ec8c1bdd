"""The queries for readers, each from Python, over HTTP and from the command line."""

import functools
import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

import urllib3

from benchmarks.frame import Bench, Row
from benchmarks.suites._rig import Rig
from benchmarks.suites._timing import milliseconds, race, serving
from tests.support.enrichment import settings_of
from worker import queries
from worker.queries import Site
from worker.queries.filters import parse_filters

_FIRST_DAY, _DAYS, _SECTIONS = date(2024, 1, 1), 365, 10
_KEYWORDS = {"q": "query", "id": "document_id", "facet": "chosen"}
_ARGUMENTS = {"q": " {}", "id": "{}", "facet": "--with={}", "order": "--{}"}  # A query may start with a dash.


class Query(NamedTuple):
    """`name` is that of its command and its endpoint, and `draw` gives the endpoint's parameters."""

    name: str
    function: Callable[..., object]
    draw: Callable[[], dict[str, str]]


def dated(bench: Bench, count: int) -> Iterator[dict[str, str]]:
    """Documents with a made-up section and date."""
    chance = random.Random(0)
    for document in bench.documents(count):
        yield document | {"section": f"s{chance.randrange(_SECTIONS)}", "date": str(_day(chance))}


def browsing_rows(rig: Rig, keys: Sequence[str], count: int) -> Iterator[Row]:
    """For the rig's index, of `count` dated documents with these keys."""
    rig.kp.env["KP_FILTER_FIELDS"] = "section,date"
    chance, pool = random.Random(1), urllib3.PoolManager()
    with Site(settings_of(rig.kp.env)) as site, serving(rig) as url:

        def call(query: Query, given: dict[str, str]) -> None:
            keywords: dict[str, Any] = {_KEYWORDS.get(name, name): value for name, value in given.items()}
            written = [keywords.pop("filter")] if "filter" in given else []
            query.function(site, filters=parse_filters(written), **keywords)

        def get(query: Query, given: dict[str, str]) -> None:
            assert pool.request("GET", f"{url}/api/{query.name}", fields=given).status == 200

        def command(query: Query, given: dict[str, str]) -> None:
            rig.kp(
                query.name, *(_ARGUMENTS.get(name, f"--{name}={{}}").format(it) for name, it in given.items())
            )

        def match(_: object) -> None:
            site.search({"query": {"match": {"text": chance.choice(keys)}}})

        every = {f"{name}, {count:,} pages": it for name, it in _queries(site, keys, count, chance).items()}
        jobs = {name: lambda drawn, name=name: call(every[name], drawn[name]) for name in every}
        yield from race(lambda: {name: it.draw() for name, it in every.items()}, jobs, match)
        for name, query in every.items():
            rounds = [[milliseconds(job, query, query.draw()) for job in (call, get)] for _ in range(100)]
            direct, over_http = map(statistics.median, zip(*rounds, strict=True))
            yield Row(f"{name}, over HTTP, median", over_http, "ms", "the function", direct)
            best = min(milliseconds(command, query, query.draw()) for _ in range(2))
            yield Row(f"{name}, as a command", best, "ms")


def _queries(site: Site, keys: Sequence[str], count: int, chance: random.Random) -> dict[str, Query]:
    def words() -> dict[str, str]:
        return {"q": chance.choice(keys)}

    def word() -> str:
        return chance.choice(keys).split()[-1]

    def week() -> str:
        return f"{(first := _day(chance))}..{first + timedelta(days=6)}"

    def third_page() -> dict[str, str]:
        second = None
        while not (second and second.next):
            first = queries.search(site, query := word(), facets=0)
            second = queries.search(site, query, facets=0, cursor=first.next) if first.next else None
        return {"q": query, "cursor": second.next}

    facets = functools.partial(Query, "facets", queries.find_facets)
    return {
        "Search": Query("search", queries.search, words),
        "Search, a later page": Query("search", queries.search, third_page),
        "Frequent facets": facets(words),
        "Distinctive facets": facets(lambda: words() | {"order": "distinctive"}),
        "Facets, drilled down": facets(lambda: {"facet": word()}),
        "Facets, narrowed by dates": facets(lambda: words() | {"filter": f"date:{week()}"}),
        "Completion of one to five letters": facets(lambda: {"prefix": word()[: chance.randint(1, 5)]}),
        "Categories": Query("categories", queries.find_categories, words),
        "Trending": Query(
            "trending",
            queries.find_trending,
            lambda: {"period": week(), "filter": f"section:s{chance.randrange(_SECTIONS)}"},
        ),
        "Related documents": Query(
            "related", queries.find_related, lambda: {"id": str(chance.randrange(count))}
        ),
    }


def _day(chance: random.Random) -> date:
    return _FIRST_DAY + timedelta(days=chance.randrange(_DAYS))
