"""Starts, follows, cancels and resumes backfills. The workers do the work."""

from contextlib import suppress
from typing import Any

from worker.cluster import safety
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index, describe
from worker.cluster.sequence import START, Query, Shard, refresh
from worker.errors import AccessError, SettingsError, UnsafeError
from worker.queue import workers
from worker.queue.installation import check_cluster, index_name, queue_name
from worker.queue.jobs import Job, Jobs, ShardRange
from worker.queue.state import read_queue
from worker.queue.store import Store
from worker.settings import IndexSettings, Settings


def writable(cluster: Cluster, config: IndexSettings) -> tuple[list[Index], list[str]]:
    """The indices that a backfill can cover, and why it cannot cover each of the rest."""
    usable, refusals, blocks = safety.triage(cluster, describe(cluster, config), config)
    if not usable and (refusals or blocks):
        raise UnsafeError([*refusals, *blocks][0])
    return usable, refusals + blocks


class Control:
    def __init__(self, settings: Settings) -> None:
        self.settings, self._cluster, self._store = settings, Cluster(settings), Store(settings)
        self._store.check()

    def start(
        self, config: IndexSettings, query: dict[str, Any] | None = None, force: bool = False, rate: float = 0
    ) -> tuple[Job, list[str]]:
        """Start a backfill, or join the same one if it is running. Also says what was left out."""
        check_cluster(self._store, self._cluster.identity())
        jobs, left_out = self._jobs(config), list[str]()
        if not (job := jobs.read()) or job.state != "running":
            self._cluster.refuse_serverless()
            usable, left_out = writable(self._cluster, config)
            jobs.start(*self._plan(usable, [query] if query else []), query, force, rate)
            job = jobs.read()
        if not job or (job.query, job.force) != (query, force):
            raise SettingsError(
                f"another backfill of {config.name} is running: wait, or end it with --cancel"
            )
        return self.resume(config, rate) or job, left_out

    def resume(self, config: IndexSettings, rate: float = 0) -> Job | None:
        """The last backfill, running again if it was cancelled, and at a new rate if one is given."""
        jobs = self._jobs(config)
        jobs.change_state("cancelled", "running")
        if rate:
            jobs.update(rate=rate)
        return jobs.read()

    def cancel(self, config: IndexSettings) -> bool:
        """Batches in hand finish; the rest wait for `resume`. Returns whether one was running."""
        return any(self._jobs(config).change_state(state, "cancelled") for state in ("running", "parked"))

    def poll(self, job: Job) -> tuple[Job, str]:
        """The job as it is now, and what holds it up. One that Redis has lost is started again."""
        queue = read_queue(self._store, job.queue, 0)
        if queue.job is None:
            restarted, _ = self.start(self.config_of(job), job.query, job.force, job.rate)
            return restarted, "Redis lost the backfill, so it starts again"
        return queue.job, (queue.job.problem or queue.waiting_on) if queue.job.state == "running" else ""

    def config_of(self, job: Job) -> IndexSettings:
        return self.settings.index(index_name(job.queue))

    def has_workers(self, job: Job) -> bool:
        return bool(workers.serving(workers.alive(self._store), job.queue))

    def overruled(self, config: IndexSettings) -> list[str]:
        """The settings that were chosen here, but that the workers have otherwise."""
        queue = queue_name(self._store, config)
        serving = workers.serving(workers.alive(self._store), queue)
        theirs = serving[0].choices.get(queue, {}) if serving else config.choices()
        return [name for name, checksum in config.choices().items() if theirs.get(name) != checksum]

    def _jobs(self, config: IndexSettings) -> Jobs:
        return Jobs(self._store, queue_name(self._store, config))

    def _plan(self, indices: list[Index], queries: list[Query]) -> tuple[list[ShardRange], int]:
        """Note where each shard ends, and count what matches now."""
        parts, total = [], 0
        for index in indices:
            with suppress(AccessError):
                refresh(self._cluster, index)
            for number in index.shards:
                top, count = Shard(self._cluster, index, number).extent(queries, count=True)
                parts.append(ShardRange(index.name, index.history_id, number, START, top))
                total += count
        return parts, total
