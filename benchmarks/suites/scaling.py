"""The service at ten times the index size, shard count and queue depth; and Redis's memory for an ID."""

import base64
import random
import time
from collections.abc import Iterator

from benchmarks.frame import Bench, Row
from benchmarks.suites._rig import Rig, servers
from tests.support.enrichment import settings_of
from worker.cluster.gateway import Cluster
from worker.queue.batches import Batches
from worker.queue.ingest import take_in
from worker.queue.store import Store
from worker.setup import set_up
from worker.watching.watcher import Watcher


def run(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(10_000, 1000)
    documents = list(bench.documents(10 * count))
    with servers() as rig:
        yield from _queue_depth(rig, bench.scaled(100_000, 10_000))
        _backfill_rate(rig, documents[: 3 * count], 2)  # The JVM compiles.
        large, small = _backfill_rate(rig, documents, 2), _backfill_rate(rig, documents[:count], 2)
        name = f"Backfill of {10 * count:,} documents"
        yield Row(name, large, "documents/s", f"{count:,} documents", small, at_least=0.7)
        yield Row(
            f"{name} in 20 shards",
            _backfill_rate(rig, documents, 20),
            "documents/s",
            "2",
            large,
            at_least=0.7,
        )
        few, many = (_look_seconds(rig, documents, shards) * 1000 for shards in (5, 50))
        yield Row("The watcher's look at 50 shards, all written to", many, "ms", "5", few, at_most=10)


def _backfill_rate(rig: Rig, documents: list[dict[str, str]], shards: int) -> float:
    with rig.index(f"scaling-{time.monotonic_ns()}", documents, shards), rig.worker():
        return len(documents) / rig.backfill_seconds()


def _look_seconds(rig: Rig, documents: list[dict[str, str]], shards: int) -> float:
    with rig.index(f"look-{shards}", shards=shards) as index:
        settings, times = settings_of(rig.kp.env), []
        set_up(settings, Cluster(settings), store := Store(settings))
        watcher = Watcher(settings, settings.index(), settings.index().name, store, "benchmark")
        for _ in range(10):
            rig.load(index, documents[:200])
            started = time.perf_counter()
            watcher.poll()
            times.append(time.perf_counter() - started)
        return min(times)


def _queue_depth(rig: Rig, depth: int) -> Iterator[Row]:
    (small, *_), (large, listed, batched) = (
        _through_the_queue(rig, depth),
        _through_the_queue(rig, 10 * depth),
    )
    yield Row(f"Through a queue {10 * depth:,} deep", large, "IDs/s", f"{depth:,} deep", small, at_least=0.7)
    yield Row("Redis memory for a 20-character ID on the producers' list", listed, "bytes")
    yield Row("Redis memory for a 20-character ID in a batch", batched, "bytes")


def _through_the_queue(rig: Rig, depth: int) -> tuple[float, float, float]:
    """IDs a second taken in, claimed and settled by one process, and the bytes for each at the two stages."""
    settings = settings_of({"KP_REDIS_URL": rig.redis_url, "KP_REDIS_PREFIX": f"depth-{depth}"})
    store, generator = Store(settings), random.Random(0)
    batches = Batches(store, settings.lease_seconds)

    def used_bytes() -> int:
        return sum(
            store.call("MEMORY USAGE", key, "SAMPLES", 0) for key in store.call("KEYS", store.key("*"))
        )

    entries = [base64.urlsafe_b64encode(generator.randbytes(15)) for _ in range(depth)]
    for at in range(0, depth, 1000):
        store.call("RPUSH", store.key("ingest"), *entries[at : at + 1000])
    listed, started = used_bytes(), time.perf_counter()
    store.call("HSET", store.key("meta"), "default_index", "queue")
    while take_in(store, lambda _: ["queue"], settings.batch_size):
        pass
    batched = used_bytes()
    while lease := batches.claim(["queue"]):
        batches.settle(lease, [])
    return depth / (time.perf_counter() - started), listed / depth, batched / depth
