"""The home of Celery, which runs, spreads and supervises the work that `Service` describes."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click
from celery import Celery, bootsteps, signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.worker import state
from kombu.exceptions import OperationalError

from kp_core import KpError
from worker.errors import RetryError, exit_code
from worker.files.batches import cores
from worker.monitoring.logs import configure_logging
from worker.queue.client import broker_configuration
from worker.queue.ingest import Named, enqueue
from worker.settings import Settings

if TYPE_CHECKING:
    from worker.runtime.dispatcher import Dispatcher

ENQUEUE_TASK = "kp.enqueue"
_DRAIN_TASK = "kp.drain"
_DEAF_CHECK_SECONDS, _DEAF_AFTER_CHECKS = 1, 6
_CONFIGURATION = {
    "broker_connection_max_retries": None,
    "broker_connection_retry_on_startup": True,
    # Connect again, rather than end, when Redis answers that it is full or has become a replica.
    "broker_channel_error_retry": True,
    "task_ignore_result": True,
    "worker_prefetch_multiplier": 1,
    "worker_enable_prefetch_count_reduction": False,
    "worker_enable_remote_control": False,
    "worker_cancel_long_running_tasks_on_connection_loss": False,
    "worker_redirect_stdouts": False,
    "worker_proc_alive_timeout": 30,
}


def create_app(settings: Settings) -> Celery:
    """An app for producers and workers alike.

    It connects to nothing until it is used, and changes nothing in the process until it starts a worker.
    """
    app = Celery("kp-enrich", set_as_current=False)
    app.conf.update(
        _CONFIGURATION | broker_configuration(settings),
        task_default_queue=f"{settings.redis_prefix}:tasks",
        worker_concurrency=settings.concurrency or min(cores(), 8),
    )

    @app.task(name=_DRAIN_TASK, shared=False)  # type: ignore[untyped-decorator]
    def drain(queues: list[str]) -> None:
        app.dispatcher.drain(queues)

    @app.task(  # type: ignore[untyped-decorator]
        name=ENQUEUE_TASK,
        shared=False,
        acks_late=True,
        autoretry_for=(RetryError,),
        max_retries=None,
        retry_backoff=True,
        retry_backoff_max=10,
    )
    def enqueue_task(ids: Named | list[Named], index: str | None = None, routing: str | None = None) -> None:
        enqueue(ids, index, routing, settings=settings)

    def take_over_logging(instance: Any, **_: Any) -> None:
        if instance.app is app:  # Celery's signals reach every app in the process, the user's own too.
            signals.setup_logging.connect(
                lambda **_: configure_logging(settings.log_level, settings.log_format), weak=False
            )

    app.kp_settings = settings
    app.steps["worker"].add(_Enrichment)
    signals.celeryd_init.connect(take_over_logging, weak=False)
    return app


def run_worker(settings: Settings) -> int:
    """Work until told to stop, and return the exit code."""
    warnings.filterwarnings("ignore", category=SecurityWarning)  # Its advice names a flag that we lack.
    options = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
    worker = create_app(settings).Worker(quiet=True, **options)
    worker.start()
    return int(worker.exitcode or 0)


class _Enrichment(bootsteps.StartStopStep):  # type: ignore[misc]
    """Makes a plain `celery -A worker worker` all that `kp-enrich run` is."""

    requires = ("celery.worker.components:Pool",)

    def __init__(self, worker: Any, **options: Any) -> None:
        from worker.runtime import lifecycle  # Producers import this module too, and need none of that.

        warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)  # Of a default that we set.
        self._app, settings = worker.app, worker.app.kp_settings
        try:
            self._service = lifecycle.wait_for_service(settings)
        except KpError as error:
            click.echo(f"error: {error}", err=True)
            raise SystemExit(exit_code(error)) from None
        self._dispatcher = self._app.dispatcher = self._service.dispatcher
        for name in (self._app.conf.task_default_queue, self._dispatcher.task_queue):
            self._app.amqp.queues.select_add(name)
        signals.worker_shutting_down.connect(
            lambda **_: lifecycle.exit_if_redis_falls_silent(settings), weak=False
        )

    def start(self, worker: Any) -> None:
        worker.timer.call_repeatedly(_DEAF_CHECK_SECONDS, _DeafnessCheck(self._dispatcher))
        self._service.start(worker.concurrency, self._send_task)

    def close(self, worker: Any) -> None:
        self._service.stop()

    def _send_task(self, queues: Sequence[str]) -> None:
        try:
            # The one retry is on a new connection, which after a failover leads to the new primary.
            retry = {"max_retries": 1, "interval_start": 0}
            queue = self._dispatcher.task_queue
            self._app.send_task(_DRAIN_TASK, [queues], queue=queue, retry_policy=retry, ignore_result=True)
        except OperationalError as error:
            if "maxmemory" not in str(error):
                raise RetryError(f"Celery cannot send a task to Redis: {error}") from error
            self._dispatcher.drain(queues)  # A full Redis takes no task, and only draining it makes room.


class _DeafnessCheck:
    """Makes Celery reconnect when it leaves tasks waiting while its pool is idle.

    If Redis goes away while all prefetched messages are unacknowledged, Celery has no read pending that could
    fail. Its acknowledgements do fail, their slots are never freed, and it would never read again.
    """

    def __init__(self, dispatcher: "Dispatcher") -> None:
        self._dispatcher, self._accepted, self._strikes = dispatcher, 0, 0

    def __call__(self) -> None:
        is_idle = not state.reserved_requests and self._accepted == state.all_total_count[0]
        self._accepted = state.all_total_count[0]
        self._strikes = self._strikes + 1 if is_idle and self._dispatcher.waiting_tasks else 0
        if self._strikes > _DEAF_AFTER_CHECKS:
            self._strikes = 0
            # Raised in Celery's event loop, which answers it by connecting afresh.
            raise ConnectionError("tasks are waiting, but none arrives")
