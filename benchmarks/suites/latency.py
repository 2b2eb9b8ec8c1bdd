"""From a write's acknowledgement to its fields being stored, at 200 documents a second."""

import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.frame import Bench, Row, best_seconds
from benchmarks.suites._rig import Rig, servers

_PER_SECOND = 200
_PER_REQUEST = 10


def run(bench: Bench) -> Iterator[Row]:
    count, old = bench.scaled(30 * _PER_SECOND, 5 * _PER_SECOND), bench.scaled(100_000, 10_000)
    documents = list(bench.documents(old + 6 * count))
    warm, idle, busy = (
        documents[old : old + count],
        documents[old + count : old + 2 * count],
        documents[old + 2 * count :],
    )
    with servers() as rig:
        for some in documents[: old // 3], documents[:old]:  # The first warms the JVM up.
            with rig.index(f"alone-{len(some)}", some), rig.worker():
                alone = len(some) / rig.backfill_seconds()
        with rig.index("latency", documents[:old]) as index, rig.worker():
            _delays(rig, index, warm, lambda: True)
            yield _row("at 200 documents/s", _delays(rig, index, idle, lambda: True))
            seconds = best_seconds({"status": lambda: rig.kp("status", "--json")}, clock=time.perf_counter)
            yield Row("kp-enrich status", seconds["status"], "s", at_most=1.3)
        with rig.index("both", documents[:old]) as index, rig.worker(), ThreadPoolExecutor(1) as pool:
            backfill = pool.submit(rig.backfill_seconds)
            yield _row("during a backfill", _delays(rig, index, busy, lambda: not backfill.done()))
            yield Row(
                "That backfill", old / backfill.result(), "documents/s", "one alone", alone, at_least=0.7
            )


def _row(when: str, delays: list[float]) -> Row:
    name = f"Write to stored fields {when}, 99th percentile of {len(delays):,}"
    return Row(name, statistics.quantiles(delays, n=100)[98], "s", at_most=1.5)


def _delays(
    rig: Rig, index: str, documents: list[dict[str, str]], goes_on: Callable[[], bool]
) -> list[float]:
    """Write at a steady rate, and watch by real-time gets, whose interval adds to each delay."""
    acknowledged: dict[str, float] = {}

    def write() -> None:
        started = time.perf_counter()
        for at in range(0, len(documents), _PER_REQUEST):
            time.sleep(max(0, started + at / _PER_SECOND - time.perf_counter()))
            if at % _PER_SECOND == 0 and not goes_on():
                return
            rig.load(index, page := documents[at : at + _PER_REQUEST])
            acknowledged.update(dict.fromkeys((it["id"] for it in page), time.perf_counter()))

    delays = []
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        while not writing.done() or acknowledged:
            time.sleep(0.1)
            if ids := list(acknowledged):
                for found in rig.search.post(f"{index}/_mget?_source=_keyphrases.status", {"ids": ids})[
                    "docs"
                ]:
                    if found["_source"]:
                        delays.append(time.perf_counter() - acknowledged.pop(found["_id"]))
        writing.result()
    return delays
