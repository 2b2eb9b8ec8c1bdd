"""A backfill, against the server alone and against the conventional build; and the workers' memory."""

import os
import re
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson
import urllib3
from celery import Celery

from benchmarks.frame import Bench, Row
from benchmarks.suites._rig import Rig, servers
from kp_core import Extractor, Fields
from tests.support.tools import spacy_models_folder
from tests.support.waiting import wait_until
from worker.cluster import stored

Documents = list[dict[str, str]]

_BATCH = 500
_ROUNDS = 2


def run(bench: Bench) -> Iterator[Row]:
    documents = list(bench.documents(bench.scaled(100_000, 2000)))
    fields, extractor = Fields(), Extractor()
    values = [
        orjson.dumps({"title": it["title"], "text": it["text"], "_keyphrases": stored.encode(found, stamp)})
        for it in documents
        for document in [fields.document(it)]
        for stamp in [stored.stamp(stored.recipe(""), document)]
        for found in extractor.analyze([document])
    ]
    with servers() as rig:
        for _ in range(2):  # The JVM compiles the paths of both.
            _ours(rig, documents[:15_000])
        alone, ours, megabytes = [], [], []
        for _ in range(_ROUNDS):
            alone.append(_server_alone(rig, documents, values))
            rate, private = _ours(rig, documents)
            ours.append(rate)
            megabytes += private
        name, rate = f"Backfill of {len(documents):,} documents of 3 kB", statistics.mean(ours)
        yield Row(name, rate, "documents/s", "the server alone", statistics.mean(alone), at_least=0.6)
        yield Row("Private memory of the largest worker process", max(megabytes), "MB", at_most=150)
        conventional = _conventional(rig, documents[: bench.scaled(1500, 200)])
        yield Row(name, rate, "documents/s", "a task a document, spaCy, NetworkX", conventional, at_least=25)


def _ours(rig: Rig, documents: Documents) -> tuple[float, list[float]]:
    with rig.index(f"ours-{time.monotonic_ns()}", documents), rig.worker() as worker:
        seconds = rig.backfill_seconds()
        return len(documents) / seconds, [_private_megabytes(pid) for pid in (worker.pid, *worker.children())]


def _private_megabytes(pid: int) -> float:
    summary = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return sum(map(int, re.findall(r"Private_\w+:\s*(\d+)", summary))) / 1000


def _server_alone(rig: Rig, documents: Documents, values: list[bytes]) -> float:
    """The same multi-gets and writes, encoded beforehand and left unread, from a thread for each core."""
    starts, threads = range(0, len(documents), _BATCH), len(os.sched_getaffinity(0))
    reads = [orjson.dumps({"ids": [it["id"] for it in documents[at : at + _BATCH]]}) for at in starts]
    lines = [
        orjson.dumps({"index": {"_id": it["id"], "version": 1, "version_type": "external_gte"}})
        + b"\n%s\n" % v
        for it, v in zip(documents, values, strict=True)
    ]
    updates = [b"".join(lines[at : at + _BATCH]) for at in starts]
    http = urllib3.PoolManager(maxsize=threads, headers={"content-type": "application/json"})
    with rig.index(f"alone-{time.monotonic_ns()}", documents) as index, ThreadPoolExecutor(threads) as pool:
        rig.kp("setup")

        def send(read: bytes, update: bytes) -> None:
            url = f"{rig.search.url}/{index}"
            assert http.request("POST", f"{url}/_mget", body=read).status == 200
            assert http.request("POST", f"{url}/_bulk?filter_path=errors", body=update).json() == {
                "errors": False
            }

        started = time.perf_counter()
        list(pool.map(send, reads, updates))
        return len(documents) / (time.perf_counter() - started)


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
