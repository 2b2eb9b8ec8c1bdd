"""Answers "is it working?": the facts from Redis and the cluster, and what to do about anything wrong."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from kp_core import KpError
from worker.cluster import safety
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index, describe
from worker.cluster.layout import Layouts
from worker.errors import ExitCode, UnsafeError, exit_code
from worker.monitoring.coverage import Coverage, read_coverage
from worker.monitoring.exposure import exposure
from worker.monitoring.metrics import watcher_lag_seconds
from worker.queue.installation import check_cluster, queue_name
from worker.queue.state import QueueState, State, read_state
from worker.queue.store import Store
from worker.queue.workers import Worker, serving
from worker.settings import IndexSettings, Settings

LATE_SECONDS = 60
"""A queued ID or an unread write that is older than this is a problem."""

_GIVE_UP = "or give them up with `kp-enrich setup --skip-blocked`"


@dataclass(frozen=True)
class Backfill:
    state: str
    done: int
    total: int


@dataclass
class IndexStatus:
    """One configured index. What a server could not tell is None."""

    name: str
    coverage: Coverage | None = None
    queued: int | None = None
    parked: int | None = None
    oldest_seconds: float | None = None
    watcher_lag_seconds: float | None = None
    models: list[str] = field(default_factory=list)
    backfill: Backfill | None = None


@dataclass(frozen=True)
class WorkerStatus:
    host: str
    pid: int
    concurrency: int
    uptime_seconds: int


@dataclass
class StatusReport:
    """Each problem and note is one line, with its remedy. A note may be just as intended."""

    cluster: str
    redis: str
    engine: str | None = None
    queued: int | None = None
    failed: int | None = None
    workers: list[WorkerStatus] = field(default_factory=list)
    indices: list[IndexStatus] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    exit_code: ExitCode = ExitCode.OK

    def as_json(self) -> dict[str, Any]:
        return {"ok": not self.problems} | asdict(self)

    def add(self, *problems: str | KpError) -> None:
        """Record problems. The first one decides the exit code."""
        for problem in problems:
            code = exit_code(problem) if isinstance(problem, KpError) else ExitCode.INCOMPLETE
            self.exit_code = self.exit_code or code
            if str(problem) not in self.problems:
                self.problems.append(str(problem))


def read_status(settings: Settings, cluster: Cluster, store: Store) -> StatusReport:
    """Gather what can be had. A server that is down is a problem in the result, not an exception."""
    status, state = StatusReport(cluster.address, store.address), None
    configs = {config.name: config for config in settings.indices}
    identity, names = None, {name: name for name in configs}
    try:
        cluster.refuse_serverless()
        status.engine, identity = str(cluster.engine), cluster.identity()
    except KpError as error:
        status.add(error)
    try:
        store.check()
        if identity:
            check_cluster(store, identity)
        names = {name: queue_name(store, config) for name, config in configs.items()}
        state = read_state(store, names.values())
    except KpError as error:
        status.add(error)
    queues = {queue.name: queue for queue in state.queues} if state else {}
    for name, queue in ((name, queues.get(names.get(name, name))) for name in configs or queues):
        index = _from_queue(name, queue, state.now_ms) if state and queue else IndexStatus(name)
        status.indices.append(index)
        blocks = _ask_cluster(status, index, cluster, configs[name], queue) if identity and configs else {}
        if state and queue:
            status.add(*_queue_problems(queue, state, blocks, is_watched=settings.watch != "off"))
            if queue.is_giving_way:
                status.notes.append(f"work on {name} waits, because {queue.waiting_on}")
    if state:
        status.queued, status.failed = state.backlog, state.dead_letters
        status.workers = [
            WorkerStatus(it.host, it.pid, it.concurrency, (state.now_ms - it.started_ms) // 1000)
            for it in state.workers
        ]
        status.add(*_overall_problems(state, [*names.values()] or [*queues]))
    return status


def _from_queue(name: str, queue: QueueState, now_ms: int) -> IndexStatus:
    return IndexStatus(
        name,
        queued=queue.backlog + queue.backfill_backlog,
        parked=queue.parked.total(),
        oldest_seconds=queue.oldest_seconds,
        watcher_lag_seconds=watcher_lag_seconds(queue.watching, now_ms) if queue.watching else None,
        models=queue.models,
        backfill=Backfill(queue.job.state, queue.job.done, queue.job.total) if queue.job else None,
    )


def _ask_cluster(
    status: StatusReport,
    index: IndexStatus,
    cluster: Cluster,
    config: IndexSettings,
    queue: QueueState | None,
) -> dict[str, str]:
    """Add what the cluster knows, and return the block of each index that has one."""
    blocks, recipe = {}, queue.recipe if queue else ""
    try:
        concrete = describe(cluster, config)
        _, refusals, _ = safety.triage(cluster, concrete, config)
        status.add(*map(UnsafeError, refusals))
        blocks = {it.name: it.block for it in concrete if it.block}
        for it in (it for it in concrete if it.block and not (queue and _has_work_waiting(queue, it))):
            # An old index may be read-only for good. But a full disk is never meant, and a block on the
            # metadata hides whether documents are waiting.
            if it.is_on("index.blocks.read_only_allow_delete") or it.is_on("index.blocks.metadata"):
                status.add(blocks[it.name])
            else:
                status.notes.append(blocks[it.name])
        status.notes += [] if concrete else [f"no index matches {index.name} yet"]
        if concrete and not refusals and not any(safety.is_mapped(each, config) for each in concrete):
            status.add(f"{index.name} is not set up: run `kp-enrich setup`")
        exposed = list(exposure(cluster, concrete, config))
        status.add(*(it.message for it in exposed if not it.is_chosen))
        status.notes += [it.message for it in exposed if it.is_chosen]
        index.coverage = coverage = read_coverage(cluster, config, Layouts(concrete, config), recipe)
    except KpError as error:
        status.add(error)
        return blocks
    behind = coverage.missing + (coverage.stale or 0) - (index.queued or 0) - (index.parked or 0)
    if behind > 0 and not (index.backfill and index.backfill.state == "running"):
        status.notes.append(
            f"{index.name} has {coverage.missing:,} documents without keyphrases and {coverage.stale or 0:,} "
            "stale: unless they were written just now, run `kp-enrich backfill`"
        )
    return blocks


def _has_work_waiting(queue: QueueState, index: Index) -> bool:
    """Whether `_queue_problems` will name this index's block."""
    return index.name in queue.parked or bool(queue.watching and index.block in queue.watching.problems)


def _queue_problems(
    queue: QueueState, state: State, blocks: dict[str, str], *, is_watched: bool
) -> Iterator[str]:
    for name, count in queue.parked.items():
        yield (
            f"{count:,} IDs are parked, and later writes wait behind them, because "
            f"{blocks.get(name) or f'the index {name} is closed or blocked: lift that'}, {_GIVE_UP}"
        )
    if queue.job and queue.job.state == "parked":
        yield f"the backfill of {queue.name} is parked at a blocked index: lift the block, or cancel it"
    configured = [worker for worker in state.workers if queue.name in worker.configurations]
    if not configured:
        if state.workers:
            yield f"no worker is configured for {queue.name}: start `kp-enrich run` with that index"
        return
    working = serving(state.workers, queue.name)
    for worker in configured:
        if worker not in working and not worker.is_stuck:
            yield f"{_named(worker)} stands back from {queue.name}: restart it with the newest settings"
    if queue.waiting_on and not queue.is_giving_way:
        yield f"work on {queue.name} is being retried, because {queue.waiting_on}"
    elif queue.oldest_seconds > LATE_SECONDS and not queue.is_giving_way:
        yield f"an ID of {queue.name} has waited {queue.oldest_seconds:.0f} s: add workers"
    if queue.job and queue.job.state == "running" and queue.job.problem:
        yield f"the backfill of {queue.name} is waiting, because {queue.job.problem}"
    if queue.watching and is_watched:
        yield from (
            f"writes are waiting, because {it}, {_GIVE_UP}" if it in blocks.values() else it
            for it in queue.watching.problems
        )
        if (lag := watcher_lag_seconds(queue.watching, state.now_ms)) > LATE_SECONDS:
            yield f"the watcher is {lag:.0f} s behind on {queue.name}: see the workers' logs"


def _overall_problems(state: State, shown: list[str]) -> Iterator[str]:
    if not state.workers:
        yield "no worker is running: start `kp-enrich run`"
    for worker in (it for it in state.workers if it.is_stuck):
        yield f"{_named(worker)} has made no progress for {worker.stalled_seconds:.0f} s: restart it"
    for queue in state.queues:
        if queue.name not in shown and not any(queue.name in it.configurations for it in state.workers):
            yield (
                f"{queue.backlog:,} IDs wait for {queue.name}, which no worker serves: start one, "
                "or delete them with `kp-enrich setup --take-over`"
            )
    if state.dead_letters:
        yield f"{state.dead_letters:,} set aside as failed: see why with `kp-enrich failed`"


def _named(worker: Worker) -> str:
    return f"the worker on {worker.host} (pid {worker.pid})"
