"""Checking what the workers stored, and running their stages one step at a time."""

import functools
from pathlib import Path

import pytest

from kp_core import Extractor, Fields
from tests.support.models import news
from tests.support.waiting import wait_until
from worker.backfilling.control import Control
from worker.backfilling.feeder import Feeder
from worker.cluster.gateway import Cluster
from worker.configuration import load_settings
from worker.enriching.consumer import Consumer
from worker.enriching.extractors import Extractors
from worker.enriching.unparking import unpark
from worker.monitoring.status import read_status
from worker.queue.failures import DeadLetters
from worker.queue.installation import queue_name
from worker.queue.parking import Parking
from worker.queue.state import read_state
from worker.queue.store import Store
from worker.queue.workers import Worker, beat
from worker.setup import set_up
from worker.watching.watcher import Watcher

FAST = {"KP_LEASE_SECONDS": 3, "KP_WATCH_SECONDS": 0.1, "KP_CONCURRENCY": 2, "KP_SETTLE_SECONDS": 0.3}
DEFAULT_FIELDS = Fields()


@functools.cache
def _extractor(**options):
    return Extractor(**options)


@functools.cache
def _texts():
    return [text[:600] for text in news()]


def article(number):
    return {"text": _texts()[number % 300], "views": number}


def articles(count, first=0):
    return {str(number): article(number) for number in range(first, first + count)}


def faults(sources, fields=DEFAULT_FIELDS, target="_keyphrases", **options):
    """The IDs whose stored field is missing, or is not what a fresh extraction gives."""
    fresh = _extractor(**options).analyze([fields.document(source) for source in sources.values()])
    return [
        id_
        for (id_, source), it in zip(sources.items(), fresh, strict=True)
        if not _agrees(source.get(target), it)
    ]


def _agrees(value, fresh):
    expected = {
        "phrases": [it.key for it in fresh.keyphrases],
        "scores": [it.score for it in fresh.keyphrases],
        "facets": fresh.facets,
        "facet_labels": fresh.facet_labels,
        "sensitive": ["unchecked"] if fresh.sensitive is None else [it.id for it in fresh.sensitive],
        "categories": [topic.id for it in fresh.categories for topic in it.lineage],
        "status": fresh.status,
        "model": fresh.model,
    }
    return bool(value) and {name: value.get(name) for name in expected} == expected


def without_ours(sources):
    return {id_: {k: v for k, v in source.items() if k != "_keyphrases"} for id_, source in sources.items()}


def wait_for_enrichment(search, index, timeout_seconds=60, **how):
    """Wait until every document agrees with a fresh extraction, and return the sources."""
    seen = {}

    def is_done():
        seen["sources"] = search.sources(index)
        seen["faults"] = faults(seen["sources"], **how)
        return not seen["faults"]

    wait_until(
        is_done, timeout_seconds, explain=lambda: f"{len(seen['faults'])} wrong: {seen['faults'][:10]}"
    )
    return seen["sources"]


def settings_of(env, **flags):
    return load_settings(environ={name: str(value) for name, value in env.items()}, **flags)


def state_of(kp):
    settings = settings_of(kp.env)
    return read_state(Store(settings), [index.name for index in settings.indices])


def start_worker(kp, *arguments, **options):
    """Start `run`, or another program, and wait for its heartbeat."""
    options["env"] = FAST | options.get("env", {})
    process = kp.start(*(arguments or ["run"]), **options)

    def is_up():
        assert process.poll() is None, process.output()
        return any(worker.pid == process.pid for worker in state_of(kp).workers)

    wait_until(is_up, 180)
    return process


def pool_of(worker):
    """The process IDs of a worker's Celery children, without the shell that tethers it."""
    return [pid for pid in worker.children() if Path(f"/proc/{pid}/comm").read_text() != "sh\n"]


class Stages:
    """The real stages of one queue on real servers, stepped by the test, so that races can be staged."""

    def __init__(self, env, **flags):
        self.settings = settings_of(env, **({"settle_seconds": 0} | flags))
        self.config, self.store = self.settings.index(), Store(self.settings)
        self.cluster, self.queues = Cluster(self.settings), [queue_name(self.store, self.config)]
        self.consumer = Consumer(self.settings, self.store, Extractors(self.settings))
        self.watcher = Watcher(self.settings, self.config, *self.queues, self.store, "test")

    def set_up(self):
        set_up(self.settings, self.cluster, self.store)
        return self

    def work(self):
        """Settle batches, through any back-off, until none is left."""
        wait_until(
            lambda: not self._work_on_all_due() and not self.queue.backlog, 30, explain=lambda: self.queue
        )

    def catch_up(self):
        def is_caught_up():
            self.watcher.poll()
            self.work()
            return not self.queue.watching.lag_operations

        wait_until(is_caught_up, 30, explain=lambda: self.queue)

    def backfill(self, **how):
        Control(self.settings).start(self.config, **how)
        return self.finish_backfill()

    def finish_backfill(self, state="done"):
        feeder = Feeder(self.settings, self.config, *self.queues, self.store)

        def is_done():
            while not feeder.feed(1):
                pass
            self._work_on_all_due()
            return self.queue.job.state == state

        wait_until(is_done, 30, explain=lambda: self.queue)
        return self.queue.job

    def unpark(self):
        unpark(self.cluster, self.config, Parking(self.store, *self.queues))

    def status(self):
        """What `status` would report beside a worker with these settings."""
        now_ms = self.store.now_ms()
        beat(
            self.store, Worker("test", "", 0, 1, dict.fromkeys(self.queues, ""), 0, now_ms, now_ms + 5000, 0)
        )
        return read_status(self.settings, self.cluster, self.store)

    @property
    def queue(self):
        return read_state(self.store, self.queues).queues[0]

    @property
    def failures(self):
        return {it.id: it.reason for it in DeadLetters(self.store).read()}

    def _work_on_all_due(self):
        while self.consumer.attempt(self.queues):
            pass


@pytest.fixture
def stages(kp):
    """A function from settings to `Stages` for this test's index."""
    return functools.partial(Stages, kp.env)


@pytest.fixture
def meanwhile(monkeypatch):
    """`meanwhile(action)` runs the action once, just before the next bulk request leaves."""

    def arrange(action):
        send = Cluster.bulk

        def bulk(*arguments, **keywords):
            monkeypatch.setattr(Cluster, "bulk", send)
            action()
            return send(*arguments, **keywords)

        monkeypatch.setattr(Cluster, "bulk", bulk)

    return arrange


@pytest.fixture
def requests(monkeypatch):
    """The path of every request that this process sends to a cluster."""
    paths, send = [], Cluster.raw

    def raw(cluster, method, target, *arguments, **keywords):
        paths.append(target)
        return send(cluster, method, target, *arguments, **keywords)

    monkeypatch.setattr(Cluster, "raw", raw)
    return paths
