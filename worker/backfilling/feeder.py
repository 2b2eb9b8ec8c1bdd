"""Feeds a backfill's documents to the queue a little ahead of the workers."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress

from kp_core import KpError
from worker.cluster import stored
from worker.cluster.gateway import Cluster
from worker.cluster.indices import describe
from worker.cluster.layout import Layout
from worker.cluster.sequence import Query, Shard, refresh
from worker.errors import AccessError, BlockedError, NotFoundError, RequestError
from worker.queue.batches import Batch, Batches
from worker.queue.jobs import Job, Jobs, ShardRange
from worker.queue.parking import Parking
from worker.queue.store import Store
from worker.settings import IndexSettings, Settings

_LAST_ROUND = 3
_BATCHES_AHEAD = 3  # For each worker process.
_LIVE_SECONDS = 2
_IDLE_SECONDS = 0.2
_BUSY_SECONDS = 0.03
_POSTPONE_SECONDS = 3


class Feeder:
    """Runs inside a worker, so a backfill needs no command to stay attached."""

    def __init__(self, settings: Settings, config: IndexSettings, queue: str, store: Store) -> None:
        self._settings, self._config, self._store = settings, config, store
        self._cluster, self._batches, self._jobs = Cluster(settings), Batches(store), Jobs(store, queue)
        self._not_before = 0.0
        self._live_at = -math.inf
        self._postponed: dict[str, tuple[float, KpError]] = {}
        """The indices that could not be listed: when to try each again, and what went wrong."""

    def feed(self, processes: int) -> float:
        """Take one step, and return how long to pause."""
        job, now = self._jobs.read(), time.monotonic()
        if not job or not job.is_open:
            self._live_at = now  # So a backfill starts gently, until it has seen the traffic.
            self._postponed = {}
            return _IDLE_SECONDS
        if self._batches.size("live", job.queue):
            self._live_at = now
        # Batches that are being retried take room only from their own index.
        queued, retried = (
            self._batches.size("backfill", job.queue),
            self._batches.retried("backfill", job.queue),
        )
        room = _BATCHES_AHEAD * processes * self._settings.batch_size
        if queued - retried.total() >= room or now < self._not_before:
            return _BUSY_SECONDS
        postponed = {index: error for index, (until, error) in self._postponed.items() if now < until}
        if part := self._jobs.next_part({*postponed, *(index for index, n in retried.items() if n >= room)}):
            self._list_or_postpone(job, part)
            return 0
        if queued or not all(isinstance(error, BlockedError) for error in postponed.values()):
            if job.state == "parked":
                self._jobs.change_state("parked", "running")
            return _BUSY_SECONDS
        return self._park_or_end_round(job)

    def _list_or_postpone(self, job: Job, part: ShardRange) -> None:
        try:
            self._list(job, part)
            self._postponed.pop(part.index, None)
        except KpError as error:
            if isinstance(error, RequestError) and job.round and job.recipe:
                # The cluster may forbid prefix queries. Then the workers tell what is stale, in a last round.
                self._jobs.step(job, [self._jobs.setting(recipe="", round=_LAST_ROUND)])
                return
            self._postponed[part.index] = time.monotonic() + _POSTPONE_SECONDS, error
            self._jobs.update(problem=str(error))

    def _list(self, job: Job, part: ShardRange) -> None:
        if part.after >= part.until or not (shard := self._shard(part)):
            self._jobs.advance(job, part, part.until, [])
            return
        shard.index.require_unblocked()
        queries: list[Query] = [job.query] if job.query else []
        if job.round and job.recipe:
            layout = Layout.of(shard.index, self._config)
            is_current = {"prefix": {layout.path("stamp"): stored.in_format(layout.format, job.recipe)}}
            queries.append({"bool": {"must_not": is_current}})
        size, started = 2 * self._settings.batch_size, time.monotonic()
        page = shard.page(
            part.after, part.until, min(size, max(1, int(job.rate / 4))) if job.rate else size, queries
        )
        self._not_before = started + len(page.references) / job.rate if job.rate else 0
        batch = Batch(
            job.queue,
            part.index,
            page.references,
            part.history_id,
            rewrite="all" if job.force else "stale",
            job=job.id,
            counted=not job.round,
        )
        adding = self._batches.adding(batch.split(self._batch_size()), self._store.now_ms())
        self._jobs.advance(job, part, page.position, adding)

    def _batch_size(self) -> int:
        """A live document waits for a backfill's batches in hand, so while some arrive, those are short."""
        is_shared = time.monotonic() - self._live_at < _LIVE_SECONDS
        return math.ceil(self._settings.batch_size / (4 if is_shared else 1))

    def _park_or_end_round(self, job: Job) -> float:
        """Nothing is queued, and all that is left to list, if anything, is in blocked indices."""
        if self._jobs.next_part() or Parking(self._store, job.queue).sizes("backfill"):
            self._jobs.change_state("running", "parked")
            return _IDLE_SECONDS
        if self._batches.size("backfill", job.queue):  # Parked batches have come back just now.
            return 0
        try:
            # A document that is written before its turn moves past the end of its part. So go after those.
            is_short = job.done < job.total and job.round < _LAST_ROUND
            parts = list(self._written_since()) if is_short else []
        except KpError as error:
            self._jobs.update(problem=str(error))
            raise
        self._jobs.begin_round(job, parts) if parts else self._jobs.finish(job)
        return 0

    def _written_since(self) -> Iterator[ShardRange]:
        refreshed = set()
        for part in self._jobs.plan():
            if (shard := self._shard(part)) and shard.index.is_readable:
                if part.index not in refreshed:
                    with suppress(AccessError):
                        refresh(self._cluster, shard.index)
                    refreshed.add(part.index)
                if (top := shard.extent()[0]) > part.until:
                    yield part._replace(after=part.until, until=top)

    def _shard(self, part: ShardRange) -> Shard | None:
        """None if the index has been deleted or re-created. A block on its metadata hides whether it was."""
        with suppress(NotFoundError):
            for index in describe(self._cluster, self._config, part.index):
                if index.history_id == part.history_id or index.is_on("index.blocks.metadata"):
                    return Shard(self._cluster, index, part.shard)
        return None
