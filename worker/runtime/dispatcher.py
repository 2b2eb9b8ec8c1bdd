"""Both ends of the Celery task that works on batches: when it is sent, and what it does."""

import logging
import math
import multiprocessing
import os
import time
from collections.abc import Callable, Sequence

from kp_core import KpError
from worker.enriching.consumer import Consumer
from worker.queue.batches import Batches
from worker.queue.store import Store
from worker.queue.workers import count_tasks
from worker.runtime.loops import POLL_SECONDS

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 1.0
_IDLE_TASK_SECONDS = 5.0  # So that a newly activated model is loaded and reported before it is needed.

SendTask = Callable[[Sequence[str]], None]
"""Asks Celery to have one of its processes call `Dispatcher.drain` with these queues."""


class Dispatcher:
    """Made before the fork: the parent calls `dispatch`, and the pool's processes call `drain`."""

    def __init__(self, store: Store, task_queue: str, make_consumer: Callable[[], Consumer]) -> None:
        self._store, self._make_consumer = store, make_consumer
        self.task_queue = task_queue
        """Celery's queue, which workers with the same settings share."""
        self.waiting_tasks = 0
        """How long that queue was when it was last counted."""
        self._sent_at = -math.inf
        self._consumers: dict[int, Consumer] = {}
        # These two are in memory that all processes share.
        self._progress_at = multiprocessing.RawValue("d", time.monotonic())
        self._is_stopping = multiprocessing.RawValue("b", False)

    def dispatch(self, queues: Sequence[str], concurrency: int, send_task: SendTask) -> float:
        """Send tasks while batches are due. They carry no IDs, so one that is lost costs only delay."""
        due = 0
        try:
            due = Batches(self._store).count_due(queues)
        finally:
            if not due:
                self._progress_at.value = time.monotonic()
        if queues and (due or time.monotonic() - self._sent_at > _IDLE_TASK_SECONDS):
            self._sent_at = time.monotonic()
            self.waiting_tasks = count_tasks(self._store, self.task_queue)
            for _ in range(min(due or 1, concurrency) - self.waiting_tasks):
                send_task(queues)
        return POLL_SECONDS

    def drain(self, queues: Sequence[str]) -> None:
        """Work on batches for a moment."""
        deadline = time.monotonic() + _DRAIN_SECONDS
        try:
            if (consumer := self._consumers.get(os.getpid())) is None:
                consumer = self._consumers[os.getpid()] = self._make_consumer()
            while not self._is_stopping.value and time.monotonic() < deadline:
                if not consumer.attempt(queues):
                    consumer.note_models(queues)
                    break
        except KpError as error:
            log.warning("Will try again: %s", error)
        self._progress_at.value = time.monotonic()

    def stop(self) -> None:
        """Each process finishes the batch in hand, and takes no other."""
        self._is_stopping.value = True

    def stalled_seconds(self) -> float:
        """How long batches have been due without an attempt ending. One that fails has ended too."""
        return max(0.0, time.monotonic() - float(self._progress_at.value))
