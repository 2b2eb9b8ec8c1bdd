"""Puts one copy of `run` together, and starts and stops its loops."""

import gc
import hashlib
import logging
import threading
from contextlib import closing, suppress
from functools import partial
from itertools import product

from kp_core import KpError
from worker import jsonio
from worker.backfilling.feeder import Feeder
from worker.cluster.gateway import Cluster
from worker.enriching.consumer import Consumer
from worker.enriching.extractors import Extractors
from worker.enriching.unparking import unpark
from worker.queue.ingest import take_in
from worker.queue.installation import join
from worker.queue.parking import Parking
from worker.queue.state import forget_watcher
from worker.queue.store import Store
from worker.runtime.dispatcher import Dispatcher, SendTask
from worker.runtime.loops import POLL_SECONDS, Loops, Step
from worker.runtime.membership import Membership
from worker.settings import Settings
from worker.setup import set_up
from worker.watching.router import Router
from worker.watching.watcher import Watcher

log = logging.getLogger(__name__)


class Service:
    """Made before the fork, so that the pool's processes share its models and kernels."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._store = settings, Store(settings)
        extractors = Extractors(settings)
        with closing(Cluster(settings)) as cluster:
            for prepared in set_up(settings, cluster, self._store, strict=False):
                for reason in (*prepared.refusals, *prepared.blocks):
                    log.warning("Passing over an index: %s", reason)
            installation = join(self._store, cluster.identity(), settings.indices)
            self._configs = dict(zip(installation.targets, settings.indices, strict=True))
            configurations = {
                queue: extractors.configuration(cluster, it) for queue, it in self._configs.items()
            }
        for queue in configurations if settings.watch == "off" else ():
            forget_watcher(self._store, queue)
        self._membership, self._loops = (
            Membership(settings, self._store, installation, configurations),
            Loops(),
        )
        self._heartbeat: threading.Thread | None = None
        digest = hashlib.sha256(jsonio.dumps(configurations)).hexdigest()[:12]
        self.dispatcher = Dispatcher(
            self._store, self._store.key("tasks", digest), lambda: Consumer(settings, self._store, extractors)
        )
        gc.freeze()  # Collection would touch, and so copy, every page that the processes share.

    def stalled_seconds(self) -> float:
        """How long the slowest part has gone without a sign of life. Idling and retrying are both signs."""
        return max(self.dispatcher.stalled_seconds(), self._loops.stalled_seconds())

    def start(self, concurrency: int, send_task: SendTask) -> None:
        """Start the loops, in the parent process."""
        start, member = self._loops.start, self._membership
        start("dispatcher", lambda: self.dispatcher.dispatch(member.queues, concurrency, send_task))
        self._heartbeat = start("heartbeat", lambda: member.beat(concurrency, self.stalled_seconds()))
        start("intake", partial(self._take_in, Cluster(self._settings)))
        duties = {"feed": ("backfill", self._feeder), "unpark": ("parked work", self._unparker)}
        if self._settings.watch != "off":
            duties["watch"] = ("watcher", self._watcher)
        for queue, (duty, (name, make_step)) in product(self._configs, duties.items()):
            start(f"{name} of {queue}", member.as_leader(duty, queue, partial(make_step, queue)))
        names = ", ".join(config.name for config in self._settings.indices)
        log.info("Enriching %s with %d processes", names, concurrency)

    def stop(self) -> None:
        """Take no more batches, and let another worker take over at once."""
        self.dispatcher.stop()
        self._loops.stop()
        if self._heartbeat:
            self._heartbeat.join(1)
        with suppress(KpError):
            self._membership.leave()

    def _take_in(self, cluster: Cluster) -> float:
        if not self._membership.queues:
            return POLL_SECONDS
        router = Router(cluster, self._store, self._membership.living)
        return 0 if take_in(self._store, router.queues_of, self._settings.batch_size) else POLL_SECONDS

    def _watcher(self, queue: str) -> Step:
        log.info("Watching %s", queue)
        return Watcher(self._settings, self._configs[queue], queue, self._store, self._membership.id).poll

    def _feeder(self, queue: str) -> Step:
        feeder = Feeder(self._settings, self._configs[queue], queue, self._store)
        return lambda: feeder.feed(self._membership.processes(queue))

    def _unparker(self, queue: str) -> Step:
        return partial(unpark, Cluster(self._settings), self._configs[queue], Parking(self._store, queue))
