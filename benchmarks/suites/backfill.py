"""A backfill on each engine, against the server alone and the conventional build; and the workers' memory."""

import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import orjson
import urllib3
from celery import Celery

from benchmarks.frame import Bench, Row
from benchmarks.suites._rig import Rig, cpu_seconds, servers
from kp_core import Extractor, Fields
from tests.support.tools import spacy_models_folder
from tests.support.waiting import wait_until
from worker.cluster import format1, stored

Documents = list[dict[str, str]]

ENGINES = ("elasticsearch-9", "opensearch-3")
_BATCH = 500


class _Run(NamedTuple):
    """Documents a second, and the server's CPU time for each."""

    rate: float
    microseconds: float


def run(bench: Bench) -> Iterator[Row]:
    documents = list(bench.documents(bench.scaled(100_000, 2000)))
    updates = _updates(documents)
    for engine in ENGINES:
        with servers(engine) as rig:
            for _ in range(2):  # The JVM compiles the paths of both.
                _ours(rig, documents[:15_000])
                _server_alone(rig, documents[:15_000], updates)
            load, alone = _bulk_load(rig, documents), _server_alone(rig, documents, updates)
            ours, megabytes = _ours(rig, documents)
            name = f"Backfill of {len(documents):,} documents of 3 kB, {engine}"
            yield Row(name, ours.rate, "documents/s", "the server alone", alone.rate, at_least=1)
            for against, theirs in ("the server alone", alone), ("a plain bulk load", load):
                yield Row(
                    "The server's CPU time for each", ours.microseconds, "µs", against, theirs.microseconds
                )
            if engine == ENGINES[0]:
                yield Row("Private memory of the largest worker process", megabytes, "MB", at_most=150)
                conventional = _conventional(rig, documents[: bench.scaled(1500, 200)])
                against = "a task a document, spaCy, NetworkX"
                yield Row(name, ours.rate, "documents/s", against, conventional, at_least=25)


def _measure(rig: Rig, count: int, job: Callable[[], float | None]) -> _Run:
    """A job may return its own seconds."""
    [node] = rig.search.get("_nodes/process")["nodes"].values()
    spent, started = cpu_seconds([node["process"]["id"]]), time.perf_counter()
    seconds = job() or time.perf_counter() - started
    return _Run(count / seconds, 1e6 * (cpu_seconds([node["process"]["id"]]) - spent) / count)


def _ours(rig: Rig, documents: Documents) -> tuple[_Run, float]:
    with rig.index(f"ours-{time.monotonic_ns()}", documents), rig.worker() as worker:
        measured = _measure(rig, len(documents), rig.backfill_seconds)
        return measured, max(map(_private_megabytes, (worker.pid, *worker.children())))


def _private_megabytes(pid: int) -> float:
    summary = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return sum(map(int, re.findall(r"Private_\w+:\s*(\d+)", summary))) / 1000


def _bulk_load(rig: Rig, documents: Documents) -> _Run:
    with rig.index(f"load-{time.monotonic_ns()}") as index:
        return _measure(rig, len(documents), lambda: rig.load(index, documents))


def _updates(documents: Documents) -> list[bytes]:
    """For each document, the lines of a partial update that adds the fields of stored format 1."""
    read, lines = [*map(Fields().document, documents)], []
    for record, document, found in zip(documents, read, Extractor().analyze(read), strict=True):
        value = format1.from_current(stored.encode(found, stored.stamp(stored.recipe(""), document)))
        update = {"update": {"_id": record["id"]}}, {"doc": {"keyphrases": value}, "detect_noop": False}
        lines.append(b"".join(orjson.dumps(line) + b"\n" for line in update))
    return lines


def _server_alone(rig: Rig, documents: Documents, lines: list[bytes]) -> _Run:
    """Multi-gets and those updates, encoded beforehand and left unread, from a thread for each core."""
    starts, threads = range(0, len(documents), _BATCH), len(os.sched_getaffinity(0))
    reads = [orjson.dumps({"ids": [it["id"] for it in documents[at : at + _BATCH]]}) for at in starts]
    updates = [b"".join(lines[at : at + _BATCH]) for at in starts]
    http = urllib3.PoolManager(maxsize=threads, headers={"content-type": "application/json"})
    parts = {name: {"type": "keyword"} for name in format1.PARTS} | {"phrases": stored.MAPPINGS["phrases"]}
    parts["weights"] = {"type": "rank_features" if "opensearch" in rig.search.engine() else "sparse_vector"}
    with rig.index(f"alone-{time.monotonic_ns()}", documents) as index, ThreadPoolExecutor(threads) as pool:
        rig.search.put(f"{index}/_mapping", {"properties": {"keyphrases": {"properties": parts}}})

        def send(read: bytes, update: bytes) -> float:
            url = f"{rig.search.url}/{index}"
            assert http.request("POST", f"{url}/_mget", body=read).status == 200
            assert not http.request("POST", f"{url}/_bulk?filter_path=errors", body=update).json()["errors"]
            return time.perf_counter() - started

        started = time.perf_counter()
        return _measure(rig, len(documents), lambda: max(pool.map(send, reads, updates)))


def _conventional(rig: Rig, documents: Documents) -> float:
    with rig.index("conventional", documents) as index, Celery(broker=rig.redis_url) as producer:
        search_path = os.pathsep.join([str(Path(__file__).parents[2]), str(spacy_models_folder())])
        arguments = "-A", "benchmarks.suites._conventional", "-b", rig.redis_url, "worker"
        worker = rig.kp.start(*arguments, program="celery", env={"PYTHONPATH": search_path})

        def enrich(some: Documents, total: int) -> None:
            for document in some:
                producer.send_task("enrich", [index, document["id"]])
            wait_until(lambda: _writes(rig, index) >= len(documents) + total, 1200, explain=worker.output)

        enrich(documents[:20], 20)
        started = time.perf_counter()
        enrich(documents[20:], len(documents))
        seconds = time.perf_counter() - started
        worker.stop()
        return (len(documents) - 20) / seconds


def _writes(rig: Rig, index: str) -> int:
    return int(rig.search.get(f"{index}/_stats/indexing")["_all"]["primaries"]["indexing"]["index_total"])
