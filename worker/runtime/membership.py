"""This worker among the others: its heartbeat, which indices it serves, and which duties fall to it."""

import logging
import os
import secrets
import socket
from collections.abc import Callable
from dataclasses import replace

from worker.errors import UnsafeError
from worker.queue import workers
from worker.queue.installation import Installation, index_name
from worker.queue.store import Store
from worker.runtime.loops import POLL_SECONDS, Step
from worker.settings import Settings

log = logging.getLogger(__name__)

_STANDBY_SECONDS = 0.5


class Membership:
    """`configurations` has a hash of the settings for each of the installation's queues."""

    def __init__(
        self, settings: Settings, store: Store, installation: Installation, configurations: dict[str, str]
    ) -> None:
        self._settings, self._store, self._installation = settings, store, installation
        host, pid = socket.gethostname(), os.getpid()
        self.id = f"{host}:{pid}:{secrets.token_hex(3)}"
        self._record = workers.Worker(
            self.id,
            host,
            pid,
            concurrency=0,
            configurations=configurations,
            started_ms=store.now_ms(),
            seen_ms=0,
            expires_ms=0,
            stalled_seconds=0,
            choices={queue: settings.index(index_name(queue)).choices() for queue in configurations},
        )
        self._locks: list[str] = []
        self.living: list[workers.Worker] = []
        """All workers, as of the last heartbeat."""
        self.queues: list[str] = []
        """Those that it serves now: its own, less any for which newer workers have other settings."""

    def beat(self, concurrency: int, stalled_seconds: float) -> float:
        """Send a heartbeat, learn of the others, and return how long to pause."""
        try:
            self._installation.confirm(self._store)
        except UnsafeError:
            self.queues = []
            raise
        now_ms, lease_seconds = self._store.now_ms(), self._settings.lease_seconds
        me = replace(
            self._record,
            concurrency=concurrency,
            seen_ms=now_ms,
            expires_ms=now_ms + int(lease_seconds * 1000),
            stalled_seconds=stalled_seconds,
        )
        workers.beat(self._store, replace(me, is_stuck=stalled_seconds >= self._settings.stuck_seconds))
        # The others pass over a stuck worker. It keeps trying all the same, so that it can recover.
        living = [me if it.id == me.id else it for it in workers.alive(self._store)]
        if me in living:
            queues = [queue for queue in me.configurations if me in workers.serving(living, queue)]
            for queue in set(self.queues) - set(queues):
                log.warning("Leaving %s to a worker that started later with other settings", queue)
            self.living, self.queues = living, queues
        return min(1.0, lease_seconds / 4)

    def processes(self, queue: str) -> int:
        """How many processes serve a queue, on all machines."""
        return sum(it.concurrency for it in workers.serving(self.living, queue)) or 1

    def as_leader(self, duty: str, queue: str, make_step: Callable[[], Step]) -> Step:
        """A step that one worker of the queue takes at a time. Each new leader makes it afresh."""
        lock, lease_seconds = f"{duty}:{queue}", self._settings.lease_seconds
        self._locks.append(lock)
        step: Step | None = None

        def lead() -> float:
            nonlocal step
            is_served = queue in self.queues
            if not self._store.lock(lock, self.id, lease_seconds if is_served else 0) or not is_served:
                step = None
                return _STANDBY_SECONDS if self.living else POLL_SECONDS
            step = step or make_step()
            pause = step()
            if pause > lease_seconds / 2:
                self._store.lock(lock, self.id, lease_seconds + pause)
            return pause

        return lead

    def leave(self) -> None:
        """Let other workers take over at once."""
        workers.leave(self._store, self.id)
        for lock in self._locks:
            self._store.lock(lock, self.id, 0)
