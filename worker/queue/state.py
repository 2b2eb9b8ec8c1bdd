"""What the workers record about their work, and the one function that reads it all."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from worker import jsonio
from worker.queue import workers
from worker.queue.batches import KINDS, Batches
from worker.queue.installation import read_targets
from worker.queue.jobs import OUTCOMES, Job, Jobs
from worker.queue.parking import Parking
from worker.queue.store import Command, Store, pairs

STAGES = ("fetch", "extract", "write")


class Watching(NamedTuple):
    """The watcher's last poll of a queue."""

    worker: str
    mode: str
    """`tail` or `sweep`."""
    seen_ms: int
    caught_up_ms: int
    """When every write had last been queued."""
    lag_operations: int
    problems: list[str]


@dataclass(frozen=True)
class QueueState:
    """One configured index. Counts only grow, until Redis is wiped."""

    name: str
    documents: dict[str, int]
    """By outcome: enriched, current, skipped (no phrases to give, or deleted) and failed."""
    stage_seconds: dict[str, float]
    batches: int
    retries: int
    """Documents that were put back to be tried again."""
    backlog: int
    """Live IDs that are waiting or in hand."""
    oldest_seconds: float
    backfill_backlog: int
    parked: Counter[str]
    """IDs that wait for a block to be lifted, by concrete index. They are no part of the backlog."""
    waiting_on: str
    """Why batches are being retried; empty if none is."""
    is_giving_way: bool
    """Whether that is only because we hold back for the owner's work."""
    models: list[str]
    """The IDs of the models in use."""
    recipe: str
    """What a stamp starts with if it was made with the models and settings in use."""
    watching: Watching | None
    job: Job | None

    @property
    def backfill_unqueued(self) -> int:
        """What a backfill has yet to queue; 0 if its rate is limited, since more workers cannot help."""
        if not self.job or self.job.state != "running" or self.job.rate:
            return 0
        return max(0, self.job.total - self.job.done - self.backfill_backlog)


@dataclass(frozen=True)
class State:
    now_ms: int
    ingest: int
    """Producers' entries that no worker has yet sorted into a queue."""
    rejected_entries: int
    """How many such entries were ever malformed or for an unknown index."""
    batches_in_hand: int
    dead_letters: int
    workers: list[workers.Worker]
    queues: list[QueueState]

    @property
    def backlog(self) -> int:
        return self.ingest + sum(queue.backlog + queue.backfill_backlog for queue in self.queues)


def counting(store: Store, queue: str, amounts: Mapping[str, float]) -> list[Command]:
    return [("HINCRBYFLOAT", store.key("state", queue), name, by) for name, by in amounts.items() if by]


def noting(store: Store, queue: str, **facts: Any) -> Command:
    encoded = (it for name, value in facts.items() for it in (name, jsonio.dumps(value)))
    return ("HSET", store.key("state", queue), *encoded)


def note(store: Store, queue: str, **facts: Any) -> None:
    store.atomically([noting(store, queue, **facts)])


def forget_watcher(store: Store, queue: str) -> None:
    store.call("HDEL", store.key("state", queue), "watching")


def read_state(store: Store, queues: Iterable[str] = ()) -> State:
    """The state of these queues, and of any other that a living worker serves or that has IDs waiting."""
    key, living, now_ms = store.key, workers.alive(store), store.now_ms()
    ingest, intake, rejected, in_hand, dead = store.atomically(
        [
            ("LLEN", key("ingest")),
            ("LLEN", key("intake")),
            ("HGET", key("state", ""), "documents:failed"),
            ("HLEN", key("held")),
            ("HLEN", key("failed")),
        ]
    )
    names = dict.fromkeys([*queues, *(queue for worker in living for queue in worker.configurations)])
    states = [read_queue(store, name, now_ms) for name in names]
    unserved = (read_queue(store, name, now_ms) for name in read_targets(store) if name not in names)
    states += [it for it in unserved if it.backlog]
    return State(now_ms, ingest + intake, int(rejected or 0), in_hand, dead, living, states)


def read_queue(store: Store, queue: str, now_ms: int) -> QueueState:
    key = store.key
    flat, sizes, oldest = store.atomically(
        [
            ("HGETALL", key("state", queue)),
            ("HMGET", key("sizes"), key("live", queue), key("backfill", queue)),
            ("ZRANGE", key("born", queue), 0, 0, "WITHSCORES"),
        ]
    )
    facts = {name: jsonio.loads(value) for name, value in pairs(flat).items()}
    job = Jobs(store, queue).read()
    kinds = KINDS if job and job.is_open else KINDS[:1]  # A cancelled backfill waits for nothing.
    retries = (it for kind in kinds for it in Batches(store).retries(kind, queue))
    worst = min(retries, key=lambda it: it.is_giving_way, default=None)
    return QueueState(
        queue,
        documents={outcome: int(facts.get(f"documents:{outcome}", 0)) for outcome in OUTCOMES},
        stage_seconds={stage: float(facts.get(f"seconds:{stage}", 0)) for stage in STAGES},
        batches=int(facts.get("batches", 0)),
        retries=int(facts.get("retries", 0)),
        backlog=int(sizes[0] or 0),
        oldest_seconds=max(0.0, now_ms - float(oldest[1])) / 1000 if oldest else 0.0,
        backfill_backlog=int(sizes[1] or 0),
        parked=Parking(store, queue).sizes(*kinds),
        waiting_on=worst.trouble if worst else "",
        is_giving_way=bool(worst and worst.is_giving_way),
        models=facts.get("models", []),
        recipe=facts.get("recipe", ""),
        watching=Watching(*facts["watching"]) if "watching" in facts else None,
        job=job,
    )
