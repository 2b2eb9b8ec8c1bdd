"""How often our write fails one of the owner's, beside the first release. By-query needs OpenSearch."""

import itertools
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchmarks.frame import Bench, Row
from benchmarks.suites._rig import Rig, servers
from tests.support.release import released

Documents = list[dict[str, str]]

_UPDATES_PER_SECOND = 300
_INSERTS_PER_SECOND = 20


def run(bench: Bench) -> Iterator[Row]:
    documents = list(bench.documents(2000, characters=600))
    calls, runs = bench.scaled(9000, 100), bench.scaled(30, 2)
    trials: dict[str, Callable[[Rig, str], int]] = {
        f"Of {calls:,} plain updates of 10 documents' text": lambda *at: _updates(*at, documents, 10, calls),
        f"Of {calls:,} plain updates of 1,000 documents' text": lambda *at: _updates(
            *at, documents, 1000, calls
        ),
        f"Of {runs} update-by-query runs": lambda *at: _by_query(*at, documents, "update", runs),
        f"Of {runs} delete-by-query runs": lambda *at: _by_query(*at, documents, "delete", runs),
    }
    with servers("opensearch-3") as rig:
        for name, trial in trials.items():
            ours, first = (
                _beside_a_worker(rig, documents, trial, env) for env in ({}, {"PYTHONPATH": released()})
            )
            yield Row(name, ours, "conflicts", "the first release", first)


def _beside_a_worker(rig: Rig, documents: Documents, trial: Callable[[Rig, str], int], env: dict) -> int:
    with rig.index(f"conflicts-{time.monotonic_ns()}", documents) as index:
        rig.kp("setup", env=env)
        with rig.worker(**env):
            rig.kp("backfill", env=env)
            rig.search.post(f"{index}/_refresh")
            return trial(rig, index)


def _updates(rig: Rig, index: str, documents: Documents, among: int, calls: int) -> int:
    """One writer, so that every conflict is with us."""
    chance, conflicts = random.Random(0), 0
    for _ in itertools.islice(_ticks(_UPDATES_PER_SECOND), calls):
        edit = {"doc": {"text": chance.choice(documents)["text"]}}
        conflicts += "error" in rig.search.post(
            f"{index}/_update/{chance.randrange(among)}", edit, allow=[409]
        )
    return conflicts


def _by_query(rig: Rig, index: str, documents: Documents, kind: str, runs: int) -> int:
    """An update takes every document, and a deletion one in five of those inserted."""
    chance, aborted = random.Random(0), 0
    with _inserting(rig, index, documents):
        for number in range(runs):
            time.sleep(chance.uniform(1, 2))  # At any point of the watcher's round, and after a refresh.
            body = {"query": {"term": {"group": number % 5}} if kind == "delete" else {"match_all": {}}}
            aborted += bool(rig.search.post(f"{index}/_{kind}_by_query", body, allow=[409])["failures"])
    return aborted


@contextmanager
def _inserting(rig: Rig, index: str, documents: Documents) -> Iterator[None]:
    def insert() -> None:
        for number in itertools.takewhile(lambda _: not stop.is_set(), _ticks(_INSERTS_PER_SECOND)):
            rig.search.post(f"{index}/_doc", {"text": documents[number % 2000]["text"], "group": number % 5})

    stop, thread = threading.Event(), threading.Thread(target=insert)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _ticks(per_second: float) -> Iterator[int]:
    started = time.perf_counter()
    for number in itertools.count():
        time.sleep(max(0, started + number / per_second - time.perf_counter()))
        yield number
