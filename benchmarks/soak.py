"""A long run with random faults on a two-node cluster with replicas: `python -m benchmarks.soak`.

Half of the documents are there before set-up and are backfilled. The rest arrive while faults strike, beside
continuous edits and deletions. In the end every document is compared with a fresh extraction, and with what
the application wrote.
"""

import os
import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from tests.support.command import Command
from tests.support.engines import ENGINES, search_server
from tests.support.enrichment import pool_of, settings_of, start_worker, state_of
from tests.support.search import Search
from tests.support.traffic import Traffic
from tests.support.waiting import wait_until
from worker.local import RedisServer, SearchServer, cluster
from worker.queue.store import Store

INDEX = "soak"
_DEFAULT_TIMES = {"KP_LEASE_SECONDS": None, "KP_WATCH_SECONDS": None}


class Faults:
    """Each public method is a fault."""

    def __init__(
        self, search: Search, node: SearchServer, redis: RedisServer, kp: Command, seed: int
    ) -> None:
        self._search, self._node, self._redis, self._kp = search, node, redis, kp
        self._random = random.Random(seed)
        self._workers = [start_worker(kp, env=_DEFAULT_TIMES) for _ in range(2)]

    def child_killed(self) -> None:
        os.kill(self._random.choice(pool_of(self._random.choice(self._workers))), signal.SIGKILL)

    def worker_killed(self) -> None:
        self._replace(self._random.randrange(2), signal.SIGKILL)

    def worker_stopped(self) -> None:
        self._replace(self._random.randrange(2), signal.SIGTERM)

    def watcher_killed(self) -> None:
        def watching() -> list[int]:
            found = state_of(self._kp).queues[0].watching
            return [n for n, it in enumerate(self._workers) if found and f":{it.pid}:" in found.worker]

        self._replace(wait_until(watching, 120)[0], signal.SIGKILL)

    def redis_killed(self) -> None:
        self._redis.kill()
        time.sleep(self._random.uniform(1, 5))
        self._redis.start()

    def redis_wiped(self) -> None:
        Store(settings_of(self._kp.env)).call("FLUSHALL")

    def write_block(self) -> None:
        self._search.put(f"{INDEX}/_settings", {"index.blocks.write": True})
        time.sleep(self._random.uniform(2, 8))
        self._search.put(f"{INDEX}/_settings", {"index.blocks.write": False})

    def primary_killed(self) -> None:
        """Kill the second node while it holds a primary, and bring it back."""
        name = self._node.settings["node.name"]

        def primaries() -> list[str]:
            wait_until(lambda: self._search.get(f"_cluster/health/{INDEX}")["status"] == "green", 900)
            return [
                it["node"]
                for it in self._search.get(f"_cat/shards/{INDEX}?format=json")
                if it["prirep"] == "p"
            ]

        if name not in (holders := primaries()):
            # The first node has taken them all. Failing one of them there promotes its replica.
            cancel = {"index": INDEX, "shard": 0, "node": holders[0], "allow_primary": True}
            self._search.post("_cluster/reroute", {"commands": [{"cancel": cancel}]})
        assert name in primaries()
        self._node.kill()
        time.sleep(self._random.uniform(2, 8))
        self._node.start()

    def _replace(self, place: int, how: signal.Signals) -> None:
        self._workers[place].stop() if how == signal.SIGTERM else self._workers[place].kill_group()
        self._workers[place] = start_worker(self._kp, env=_DEFAULT_TIMES)


@click.command(help=__doc__)
@click.option("--documents", default=200_000, show_default=True)
@click.option("--engine", type=click.Choice(list(ENGINES)), default="elasticsearch-9", show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(documents: int, engine: str, seed: int) -> None:
    started, generator = time.monotonic(), random.Random(seed)
    nodes = [search_server(engine, heap_megabytes=1024, full_speed=True) for _ in range(2)]
    with cluster(nodes), RedisServer() as redis, tempfile.TemporaryDirectory() as folder:
        search, kp = Search(nodes[0].url), Command(Path(folder))
        kp.env = {"KP_ELASTICSEARCH_URL": search.url, "KP_REDIS_URL": redis.url, "KP_INDEX": INDEX}
        search.create(INDEX, shards=4, settings={"number_of_replicas": 1})
        traffic, half = Traffic(search, INDEX, ids=documents // 2, seed=seed), documents // 2
        for first in range(0, half, 1000):
            traffic.load(range(first, min(first + 1000, half)))
        faults = Faults(search, nodes[1], redis, kp, seed)
        backfill = kp.start("backfill")
        plan = [name for name in vars(Faults) if not name.startswith("_")] * 2
        generator.shuffle(plan)
        with traffic, ThreadPoolExecutor(1) as loader:
            for number, name in enumerate(plan):
                ids = range(half, documents)[number :: len(plan)]
                loads = [loader.submit(traffic.load, ids[at : at + 500]) for at in range(0, len(ids), 500)]
                time.sleep(generator.uniform(0.5, 3))
                click.echo(
                    f"{time.monotonic() - started:5.0f} s  {name}, {state_of(kp).backlog:,} IDs queued"
                )
                getattr(faults, name)()
                for load in loads:
                    load.result()
        traffic.load(range(documents, 2 * documents - len(traffic.expected)))  # Makes up for deletions.
        click.echo(f"{time.monotonic() - started:5.0f} s  the backfill ended with {backfill.wait(1800)}")
        click.echo(backfill.output().splitlines()[-1])
        quiet_ms = time.time() * 1000

        def is_caught_up() -> bool:
            state = state_of(kp)
            return not state.backlog and bool((it := state.queues[0].watching) and it.caught_up_ms > quiet_ms)

        wait_until(is_caught_up, 1800)
        traffic.verify(timeout_seconds=0)
        assert not state_of(kp).dead_letters
        click.echo(
            f"{engine}: {len(traffic.expected):,} documents, {traffic.writes:,} writes, {len(plan)} faults "
            f"({dict(Counter(plan))}), {time.monotonic() - started:,.0f} s. "
            "None missing, stale, revived, changed or set aside."
        )


if __name__ == "__main__":
    main()
