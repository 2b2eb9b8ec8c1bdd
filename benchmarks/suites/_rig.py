"""Real servers and real workers, with default settings, for the benchmarks of the service."""

import contextlib
import itertools
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tests.support.command import Background, Command
from tests.support.engines import search_server
from tests.support.enrichment import settings_of, state_of
from tests.support.search import Search
from tests.support.waiting import wait_until
from worker.backfilling.control import Control
from worker.local import RedisServer
from worker.queue.jobs import Job
from worker.queue.state import QueueState

ENGINE = os.environ.get("BENCHMARK_ENGINE", "elasticsearch-9")
MAPPINGS = {"properties": {"title": {"type": "text"}, "text": {"type": "text"}}}


class Rig:
    """Each index gets a Redis prefix of its own name."""

    def __init__(self, search: Search, redis_url: str, kp: Command) -> None:
        self.search, self.redis_url, self.kp = search, redis_url, kp

    @contextlib.contextmanager
    def index(self, name: str, documents: Iterable[dict[str, str]] = (), shards: int = 2) -> Iterator[str]:
        """A filled and settled index, which the other methods then work on."""
        self.search.create(name, shards=shards, mappings=MAPPINGS)
        self.load(name, documents)
        self.search.post(f"{name}/_refresh")
        self.search.post(f"{name}/_flush")
        wait_until(
            lambda: not self.search.get(f"{name}/_stats/merge")["_all"]["total"]["merges"]["current"], 600
        )
        self.kp.env = {"KP_ELASTICSEARCH_URL": self.search.url, "KP_REDIS_URL": self.redis_url}
        self.kp.env |= {"KP_INDEX": name, "KP_REDIS_PREFIX": name}
        yield name
        self.search.delete(name)

    def load(self, name: str, documents: Iterable[dict[str, str]]) -> None:
        remaining = iter(documents)
        while page := list(itertools.islice(remaining, 1000)):
            pairs = (
                ({"index": {"_id": it["id"]}}, {"title": it["title"], "text": it["text"]}) for it in page
            )
            assert not self.search.post(f"{name}/_bulk?filter_path=errors", [*itertools.chain(*pairs)])[
                "errors"
            ]

    @contextlib.contextmanager
    def worker(self, **env: Any) -> Iterator[Background]:
        process = self.kp.start("run", env=env)
        try:
            wait_until(lambda: state_of(self.kp).workers and self.queue.models, 300, explain=process.output)
            yield process
        finally:
            process.stop()

    @property
    def queue(self) -> QueueState:
        return state_of(self.kp).queues[0]

    def start_backfill(self, **how: Any) -> None:
        settings = settings_of(self.kp.env)
        Control(settings).start(settings.index(), **how)

    def backfill_seconds(self) -> float:
        """From the start of a backfill until its last document is stored."""
        self.start_backfill()
        job: Job = wait_until(lambda: (job := self.queue.job) and job.state == "done" and job, 3600)
        assert job.done > 0.99 * job.total and not job.counts["failed"], job  # The watcher may take a few.
        return (job.ended_ms - job.started_ms) / 1000


@contextlib.contextmanager
def servers(engine: str = ENGINE) -> Iterator[Rig]:
    with (
        search_server(engine, heap_megabytes=2048, full_speed=True) as server,
        RedisServer() as redis,
        tempfile.TemporaryDirectory() as folder,
    ):
        yield Rig(Search(server.url), redis.url, Command(Path(folder)))


def cpu_seconds(pids: list[int]) -> float:
    """The CPU time that these processes have used."""
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(own[11]) + int(own[12]) for own in fields) / os.sysconf("SC_CLK_TCK")
