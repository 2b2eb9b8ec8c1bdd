"""Notices every write to a queue's indices, by following each shard's sequence numbers."""

import logging
import math
import random
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from kp_core import KpError
from worker.cluster import safety
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index, describe
from worker.cluster.layout import Layout
from worker.cluster.sequence import START, Checkpoint, Shard, checkpoints, shard_key
from worker.errors import AccessError, NotFoundError, RequestError, RetryError
from worker.queue.batches import Batch, Batches
from worker.queue.cursors import Cursors, OvertakenError, SeqRange, gaps, merge
from worker.queue.parking import Parking
from worker.queue.state import Watching, note
from worker.queue.store import Command, Store
from worker.references import Reference
from worker.settings import IndexSettings, Settings
from worker.watching.settling import Settling
from worker.watching.visibility import Visibility

log = logging.getLogger(__name__)

MOST_QUEUED = 50_000
"""Past this many live IDs the cursors wait, so that a large load cannot fill Redis."""

_MOST_RANGES = 200
_IDLE_AFTER_SECONDS = 30
_SURVEY_SECONDS = 60
_FORGET_SECONDS = 3600
_PROBLEM_SECONDS = 3
_TURN_SECONDS = 2
_BUSY_SECONDS = 1
_OWN_WRITE_PATIENCE_SECONDS = 0.8


class Watcher:
    """What it keeps in memory only saves work: the cursors alone say what has been queued."""

    def __init__(
        self, settings: Settings, config: IndexSettings, queue: str, store: Store, worker_id: str
    ) -> None:
        self._settings, self._config, self._store, self._worker_id = settings, config, store, worker_id
        self._cluster = Cluster(settings)
        self._batches, self._cursors = Batches(store), Cursors(store, queue)
        self._queue, self._parking = queue, Parking(store, queue)
        self._visibility = Visibility(self._cluster, settings.sweep_seconds)
        self._settling = Settling()
        self._indices: dict[str, Index] = {}
        self._surveyed: tuple[float, object] = -math.inf, None
        self._positions: dict[str, int] = {}
        self._absent_since: dict[str, float] = {}
        self._own: dict[str, list[SeqRange]] = {}
        self._in_hand: set[bytes] = set()
        self._stragglers: set[bytes] = set()
        self._found_at = -math.inf
        self._problems: dict[str, tuple[float, str]] = {}
        self._finished: dict[str, Mapping[int, Checkpoint]] = {}
        """Read-only indices that need nothing, until their checkpoints move or their block is lifted."""
        self._sweep_until = math.inf if settings.watch == "sweep" else -math.inf
        self._active_at = time.monotonic()
        self._caught_up_ms = store.now_ms()

    def poll(self) -> float:
        """Queue what has been written since the last poll, and return how long to pause."""
        started, now_ms = time.monotonic(), self._store.now_ms()
        # Cursors first: read after the checkpoints, another watcher's could seem to be ahead of them.
        self._positions, lag = self._cursors.read(), 0
        try:
            points = self._checkpoints()
        except NotFoundError as error:
            self._note(now_ms, 0, [str(error)])
            return 2 * self._settings.watch_seconds
        asking_seconds = time.monotonic() - started
        # The writes to an index that has parked IDs wait behind its cursors, which costs nothing.
        parked = self._parking.sizes("live")
        self._finished = {name: it for name, it in self._finished.items() if it == points.get(name)}
        behind = [
            name
            for name, shards in points.items()
            if name not in parked and name not in self._finished and self._unread(self._indices[name], shards)
        ]
        for name in points.keys() - behind:
            if (
                name in parked
                or self._indices[name].block
                or safety.is_mapped(self._indices[name], self._config)
            ):
                self._problems.pop(name, None)
        if behind:
            self._active_at = started
            self._in_hand = self._batches.held()
            # While others write too, a refresh is sure to follow, and the batches can end during it.
            if started - self._found_at > _BUSY_SECONDS:
                self._await_batches_in_hand()
            self._learn_own_writes()
        with suppress(OvertakenError):
            for name in random.sample(behind, len(behind)):
                lag += self._follow(name, points[name])
            missing = [
                f"some shards of {name} are not available"
                for name, index in self._indices.items()
                if not index.block and len(points.get(name, ())) < len(index.shards)
            ]
            self._note(now_ms, lag + len(missing), [it for _, it in self._problems.values()] + missing)
        if self._is_sweeping:
            return min(self._settings.sweep_seconds, _TURN_SECONDS if lag else math.inf)
        is_idle = started - self._active_at > _IDLE_AFTER_SECONDS
        pause = self._settings.watch_seconds * (2 if is_idle else 1) - (time.monotonic() - started)
        return max(pause, 0.05, min(5.0, 4 * asking_seconds) if is_idle else 0)

    @property
    def _is_sweeping(self) -> bool:
        return time.monotonic() < self._sweep_until

    def _note(self, now_ms: int, lag: int, problems: list[str]) -> None:
        self._caught_up_ms = self._caught_up_ms if lag else now_ms
        mode = "sweep" if self._is_sweeping else "tail"
        watching = Watching(self._worker_id, mode, now_ms, self._caught_up_ms, lag, problems[:20])
        note(self._store, self._queue, watching=tuple(watching))

    def _checkpoints(self) -> dict[str, dict[int, Checkpoint]]:
        if not self._is_sweeping:
            try:
                found = checkpoints(self._cluster, self._config.name)
            except NotFoundError:
                raise
            except (AccessError, RequestError) as error:
                self._fall_back(error)
            else:
                if self._surveyed[1] != set(found) or time.monotonic() - self._surveyed[0] > _SURVEY_SECONDS:
                    self._survey(set(found))
                known = {(index.name, index.uuid) for index in self._indices.values()}
                return {name: shards for (name, uuid), shards in found.items() if (name, uuid) in known}
        self._survey(None)
        return {name: dict(self._searchable_tops(it)) for name, it in self._indices.items() if it.is_readable}

    def _searchable_tops(self, index: Index) -> Iterator[tuple[int, Checkpoint]]:
        for number in index.shards:
            with suppress(RetryError):
                # The newest documents may have been deleted, so a low top is no sign of a restore.
                yield number, Checkpoint(Shard(self._cluster, index, number).extent()[0], newest=2**63)

    def _fall_back(self, error: KpError) -> None:
        if self._sweep_until == -math.inf:
            log.warning("Sweeping %s, since tailing is not allowed: %s", self._config.name, error)
        self._sweep_until = time.monotonic() + _SURVEY_SECONDS

    def _survey(self, seen: object) -> None:
        """Learn which indices there are, give new ones the mapping, and forget those that are gone."""
        self._indices = {index.name: index for index in describe(self._cluster, self._config)}
        self._surveyed = time.monotonic(), seen
        self._problems = {name: it for name, it in self._problems.items() if name in self._indices}
        blocked = {name for name, index in self._indices.items() if index.block}
        self._finished = {name: it for name, it in self._finished.items() if name in blocked}
        keys = {shard_key(it.history_id, number) for it in self._indices.values() for number in it.shards}
        # An index that is closed for a moment, or swapped out of its alias and back, keeps its cursors.
        now = time.monotonic()
        self._absent_since = {key: self._absent_since.get(key, now) for key in self._positions.keys() - keys}
        self._cursors.forget(key for key, at in self._absent_since.items() if now - at > _FORGET_SECONDS)
        self._own = {key: ranges for key, ranges in self._own.items() if key in keys}
        self._visibility.keep(keys)
        for index in self._indices.values():
            if not index.block and not safety.is_mapped(index, self._config):
                try:
                    safety.prepare(self._cluster, index, self._config)
                    self._problems.pop(index.name, None)
                except KpError as error:
                    self._report(index.name, str(error))

    def _report(self, name: str, problem: str) -> None:
        if self._problems.get(name, (0, ""))[1] != problem:
            log.warning("Not following %s for now: %s", name, problem)
        self._problems[name] = time.monotonic(), problem

    def _unread(self, index: Index, shards: Mapping[int, Checkpoint]) -> int:
        """How many operations the cursors are behind. One ahead of its shard must start again."""
        positions = (
            (self._positions.get(shard_key(index.history_id, n), START), it) for n, it in shards.items()
        )
        return sum(max(0, it.settled - at) if at <= it.newest else it.newest + 2 for at, it in positions)

    def _await_batches_in_hand(self) -> None:
        """A write shows in its shard a moment before its worker notes it, so let batches in hand end."""
        in_hand, deadline = self._in_hand, self._active_at + _OWN_WRITE_PATIENCE_SECONDS
        awaited = (in_hand - self._stragglers) & self._batches.held()
        while awaited and time.monotonic() < deadline:
            time.sleep(0.02)
            awaited &= self._batches.held()
        self._stragglers = awaited | (self._stragglers & in_hand)

    def _learn_own_writes(self) -> None:
        for key, ranges in self._cursors.take_own().items():
            self._own[key] = merge([*self._own.get(key, ()), *ranges])[-50 * _MOST_RANGES :]

    def _follow(self, name: str, shards: Mapping[int, Checkpoint]) -> int:
        """Queue an index's unread writes, and return how many operations are left for later."""
        index = self._indices[name]
        self._pass_own_writes(index, shards)
        if not self._unread(index, shards):
            self._problems.pop(name, None)
            return 0
        if time.monotonic() - self._problems.get(name, (-math.inf,))[0] > _PROBLEM_SECONDS:
            try:
                found = describe(self._cluster, self._config, name)
                if [it.history_id for it in found] != [index.history_id]:
                    self._surveyed = -math.inf, None
                else:
                    index = self._indices[name] = found[0]
                    self._read_unless_blocked(index, shards)
                    self._problems.pop(name, None)
            except KpError as error:
                self._report(name, str(error))
        # A block may be for good, which is a problem to show but not a lag.
        is_waiting = index.block and (name in self._problems or name in self._finished)
        return 0 if is_waiting else self._unread(index, shards)

    def _read_unless_blocked(self, index: Index, shards: Mapping[int, Checkpoint]) -> None:
        if not index.block or not index.is_readable:
            self._read(safety.prepare(self._cluster, index, self._config), shards)
        elif any(shard_key(index.history_id, number) in self._positions for number in shards):
            # It has turned read-only. The workers can tell whether its last writes need ours, and park those.
            self._read(index, shards)
        elif self._has_unenriched(index):
            index.require_unblocked()
        else:
            # A read-only copy, as a lifecycle policy makes by shrinking, is not worth reading from its start.
            self._finished[index.name] = shards

    def _has_unenriched(self, index: Index) -> bool:
        stamps = [{"exists": {"field": it}} for it in Layout.of(index, self._config).paths("stamp")]
        query = {"bool": {"filter": index.filter or {"match_all": {}}, "must_not": stamps}}
        body = {"size": 0, "track_total_hits": 1, "query": query}
        return bool(self._cluster.search(index.name, body)["hits"]["total"]["value"])

    def _pass_own_writes(self, index: Index, shards: Mapping[int, Checkpoint]) -> None:
        """Move cursors over what we wrote ourselves, which costs the cluster nothing."""
        moved = {}
        for number, checkpoint in shards.items():
            key = shard_key(index.history_id, number)
            if (position := self._positions.get(key, START)) > checkpoint.newest:
                log.warning("Shard %d of %s has gone back in time, so it is read again", number, index.name)
                moved[key], self._own[key] = START, []
                self._visibility.forget(key)
            elif position < checkpoint.settled:
                own = self._own[key] = [it for it in self._own.get(key, ()) if it[1] > position]
                foreign = gaps((position, checkpoint.settled), own)
                moved[key] = foreign[0][0] if foreign else checkpoint.settled
        self._move(moved, [])

    def _read(self, index: Index, shards: Mapping[int, Checkpoint]) -> None:
        if not self._has_room(index):
            return
        try:
            ends = self._visibility.searchable(index, shards, may_refresh=not self._is_sweeping)
        except AccessError as error:
            self._fall_back(error)
            return
        self._await_batches_in_hand()
        self._learn_own_writes()
        deadline, size = time.monotonic() + _TURN_SECONDS, self._settings.batch_size
        while time.monotonic() < deadline and self._has_room(index):
            moved, references, failure = {}, [], None
            for number in random.sample(list(ends), len(ends)):
                shard = Shard(self._cluster, index, number)
                if (position := self._positions.get(shard.key, START)) < ends[number]:
                    try:
                        page = shard.page(position, ends[number], 4 * size, [self._not_ours(shard.key)])
                    except RetryError as error:
                        failure = error  # The other shards need not wait for this one.
                        continue
                    references += page.references
                    moved[shard.key] = page.position
                if len(references) >= 4 * size:
                    break
            self._move(moved, self._queueing(index, references, moved))
            self._found_at = time.monotonic() if references else self._found_at
            if not moved:
                if failure:
                    raise failure
                return

    def _has_room(self, index: Index) -> bool:
        """IDs that are being retried take room only from their own index."""
        if (queued := self._batches.size("live", self._queue)) < MOST_QUEUED:
            return True
        retried = self._batches.retried("live", self._queue)
        return max(queued - retried.total(), retried[index.name]) < MOST_QUEUED

    def _queueing(self, index: Index, references: list[Reference], listed: dict[str, int]) -> list[Command]:
        size, wait_seconds = self._settings.batch_size, self._settings.settle_seconds
        prompt, busy = self._settling.sort(index.history_id, references) if wait_seconds else (references, [])
        # Settings and models are for a backfill to bring up to date, so workers that differ never fight.
        batch = Batch(self._queue, index.name, prompt, index.history_id, rewrite="edited")
        later, now_ms = replace(batch, references=busy, listed=listed), self._store.now_ms()
        return [
            *self._batches.adding(batch.split(size), now_ms),
            *self._batches.adding(later.split(size), now_ms, wait_seconds),
        ]

    def _not_ours(self, key: str) -> dict[str, object]:
        own = self._own.get(key, [])[:_MOST_RANGES]
        return {"bool": {"must_not": [{"range": {"_seq_no": {"gt": a, "lte": b}}} for a, b in own]}}

    def _move(self, moved: Mapping[str, int], commands: list[Command]) -> None:
        if moved := {key: to for key, to in moved.items() if to != self._positions.get(key, START)}:
            self._cursors.move(moved, commands)
            self._positions |= moved
