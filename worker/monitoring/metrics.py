"""Prometheus metrics. They come from Redis, so each worker reports those of every process and machine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from kp_core import KpError
from worker.queue.installation import queue_name
from worker.queue.state import State, Watching, read_state
from worker.queue.store import Store
from worker.settings import IndexSettings

Samples = Mapping[tuple[str, ...], float]
"""A value for each combination of labels."""


@dataclass(frozen=True)
class Collector:
    """Reads Redis at each scrape, and never the cluster."""

    store: Store
    configs: Sequence[IndexSettings]

    def collect(self) -> Iterator[Metric]:
        try:
            state = read_state(self.store, [queue_name(self.store, it) for it in self.configs])
        except KpError:
            state = None
        yield _metric("kp_redis_up", "Whether this worker could read Redis.", {(): bool(state)})
        if state:
            yield from _overall(state)
            yield from _by_index(state)


def _overall(state: State) -> Iterator[Metric]:
    yield _metric("kp_workers", "Copies of `run` that are alive.", {(): len(state.workers)})
    yield _metric("kp_backlog_documents", "IDs waiting or in hand, in all queues.", {(): state.backlog})
    yield _metric(
        "kp_remaining_documents",
        "The backlog, and what backfills have yet to queue. Scale on this.",
        {(): state.backlog + sum(queue.backfill_unqueued for queue in state.queues)},
    )
    yield _metric("kp_dead_letters", "Documents and entries set aside.", {(): state.dead_letters})
    yield _metric(
        "kp_rejected_entries_total",
        "Entries that were malformed or for an unknown index.",
        {(): state.rejected_entries},
    )


def _by_index(state: State) -> Iterator[Metric]:
    queues = state.queues
    watched = [(queue.name, queue.watching) for queue in queues if queue.watching]
    yield _metric(
        "kp_documents_total",
        "Documents handled.",
        {(queue.name, outcome): count for queue in queues for outcome, count in queue.documents.items()},
        "index",
        "outcome",
    )
    yield _metric(
        "kp_stage_seconds_total",
        "Time that batches spent in each stage.",
        {(queue.name, stage): seconds for queue in queues for stage, seconds in queue.stage_seconds.items()},
        "index",
        "stage",
    )
    yield _metric("kp_batches_total", "Batches handled.", {(it.name,): it.batches for it in queues}, "index")
    yield _metric(
        "kp_retries_total",
        "Documents put back for another try.",
        {(it.name,): it.retries for it in queues},
        "index",
    )
    yield _metric(
        "kp_queue_documents",
        "IDs waiting or in hand.",
        {(it.name, "live"): it.backlog for it in queues}
        | {(it.name, "backfill"): it.backfill_backlog for it in queues},
        "index",
        "queue",
    )
    yield _metric(
        "kp_parked_documents",
        "IDs that wait for a block on their index to be lifted.",
        {(it.name,): it.parked.total() for it in queues},
        "index",
    )
    yield _metric(
        "kp_backlog_oldest_seconds",
        "Age of the oldest live ID.",
        {(it.name,): it.oldest_seconds for it in queues},
        "index",
    )
    yield _metric(
        "kp_watcher_lag_seconds",
        "Time since the watcher had last queued every write.",
        {(name,): watcher_lag_seconds(watching, state.now_ms) for name, watching in watched},
        "index",
    )
    yield _metric(
        "kp_watcher_lag_operations",
        "Writes that the watcher has yet to read.",
        {(name,): watching.lag_operations for name, watching in watched},
        "index",
    )
    yield _metric(
        "kp_model_info",
        "The models in use.",
        {(queue.name, model): 1 for queue in queues for model in queue.models},
        "index",
        "model",
    )


def watcher_lag_seconds(watching: Watching, now_ms: int) -> float:
    """How long ago the watcher had last queued every write."""
    return max(0, now_ms - watching.caught_up_ms) / 1000


def _metric(name: str, meaning: str, samples: Samples, *labels: str) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    metric = kind(name, meaning, labels=labels)
    for label_values, value in samples.items():
        metric.add_metric(label_values, value)
    return metric
