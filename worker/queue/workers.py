"""Heartbeats: which workers are alive, and whose settings hold where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from worker import jsonio
from worker.queue.store import Store

_FORGOTTEN_AFTER_MS = 600_000


@dataclass(frozen=True)
class Worker:
    """One copy of `run`, as of its last heartbeat."""

    id: str
    host: str
    pid: int
    concurrency: int
    configurations: dict[str, str]
    """For each of its queues, in the order configured, a hash of the settings."""
    started_ms: int
    seen_ms: int
    expires_ms: int
    stalled_seconds: float
    """How long work has been due without an attempt ending. Idling and retrying both keep it near zero."""
    is_stuck: bool = False
    choices: dict[str, dict[str, str]] = field(default_factory=dict)
    """`IndexSettings.choices` of each queue."""


def beat(store: Store, worker: Worker) -> None:
    store.atomically([("HSET", store.key("workers"), worker.id, jsonio.dumps(vars(worker)))])


def leave(store: Store, worker_id: str) -> None:
    store.call("HDEL", store.key("workers"), worker_id)


def alive(store: Store) -> list[Worker]:
    """The living workers, the latest to start first."""
    workers = [
        Worker(**jsonio.known(Worker, jsonio.loads(record)))
        for record in store.call("HVALS", store.key("workers"))
    ]
    now_ms = store.now_ms()
    for worker in workers:
        if now_ms - worker.expires_ms > _FORGOTTEN_AFTER_MS:
            leave(store, worker.id)
    living = (worker for worker in workers if worker.expires_ms > now_ms)
    return sorted(living, key=lambda worker: (worker.started_ms, worker.id), reverse=True)


def count_tasks(store: Store, task_queue: str) -> int:
    """How many Celery tasks wait for a worker."""
    return int(store.call("LLEN", task_queue))


def serving(workers: Sequence[Worker], queue: str) -> list[Worker]:
    """Those that work on a queue: the latest to start, and all that share its settings."""
    able = [it for it in workers if queue in it.configurations and not it.is_stuck]
    return [it for it in able if it.configurations[queue] == able[0].configurations[queue]]
