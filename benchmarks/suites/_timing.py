"""Timing single queries."""

import re
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from benchmarks.frame import Row
from benchmarks.suites._rig import Rig
from tests.support.waiting import wait_until

SAMPLE = 300
_WARM_UP = 600


def race(
    draw: Callable[[], Any],
    jobs: Mapping[str, Callable[[Any], object]],
    match: Callable[[Any], object],
    *,
    target: bool = True,
) -> Iterator[Row]:
    """The jobs and the baseline take turns on each input, after enough inputs to warm the JVM."""
    every = [match, *jobs.values()]
    inputs = (draw() for _ in range(_WARM_UP + SAMPLE))
    rounds = [[milliseconds(job, each) for job in every] for each in inputs][_WARM_UP:]
    baseline, *ours = (statistics.quantiles(times, n=20)[-1] for times in zip(*rounds, strict=True))
    bounds = {"at_most": 2, "or_under": 25} if target else {}
    for name, value in zip(jobs, ours, strict=True):
        yield Row(f"{name}, 95th percentile", value, "ms", "a match query", baseline, **bounds)


def milliseconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return 1000 * (time.perf_counter() - start)


@contextmanager
def serving(rig: Rig) -> Iterator[str]:
    """The address of a query server."""
    server = rig.kp.start("serve", "--port", "0")
    try:
        yield wait_until(lambda: re.search(r"Serving on (\S+)", server.output()), 300, explain=server.output)[
            1
        ]
    finally:
        server.stop()
