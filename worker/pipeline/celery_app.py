"""The home of Celery, which runs, spreads and supervises the work that `Service` describes."""

import socket
import ssl
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click
import redis
from celery import Celery, bootsteps, signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.worker import state
from kombu.exceptions import OperationalError

from kp_core import KpError
from worker.errors import RetryError, exit_code
from worker.files.batches import cores
from worker.monitoring.logs import configure_logging
from worker.queue.ingest import Named, enqueue
from worker.queue.store import TIMEOUT_SECONDS, full_url, tls_options
from worker.settings import Settings

if TYPE_CHECKING:
    from worker.pipeline.service import Service

ENQUEUE_TASK = "kp.enqueue"
_DRAIN_TASK = "kp.drain"
_DEAF_CHECK_SECONDS, _DEAF_AFTER_CHECKS = 1, 6
_KEEPALIVE = (("TCP_KEEPIDLE", 15), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 3))


def create_app(settings: Settings) -> Celery:
    """An app for producers and workers alike. It connects to nothing until it is used."""
    app = Celery("kp-enrich", set_as_current=False)
    app.conf.update(_configuration(settings))
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)  # Of a default that we set.
    running: list[Service] = []

    @app.task(name=_DRAIN_TASK, shared=False)  # type: ignore[untyped-decorator]
    def drain(lanes: list[str]) -> None:
        running[0].drain(lanes)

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

    def send_task(lanes: Sequence[str]) -> None:
        try:
            app.send_task(_DRAIN_TASK, [lanes], queue=running[0].task_queue, retry=False, ignore_result=True)
        except OperationalError as error:
            if "maxmemory" not in str(error):
                raise RetryError(f"Celery cannot send a task to Redis: {error}") from error
            running[0].drain(lanes)  # A full Redis takes no task, and only draining it makes room.

    class Enrichment(bootsteps.StartStopStep):  # type: ignore[misc]
        """Makes a plain `celery -A worker worker` all that `kp-enrich run` is."""

        requires = ("celery.worker.components:Pool",)

        def __init__(self, worker: Any, **options: Any) -> None:
            running[:] = [_service(settings)]
            for name in (app.conf.task_default_queue, running[0].task_queue):
                app.amqp.queues.select_add(name)

        def start(self, worker: Any) -> None:
            worker.consumer.connection_errors += (redis.OutOfMemoryError,)  # Celery would end on it.
            worker.timer.call_repeatedly(_DEAF_CHECK_SECONDS, _DeafnessCheck(running[0]))
            running[0].start(worker.concurrency, send_task)

        def close(self, worker: Any) -> None:
            running[0].stop()

    app.steps["worker"].add(Enrichment)
    signals.setup_logging.connect(lambda **_: configure_logging(settings.log_level), weak=False)
    return app


class _DeafnessCheck:
    """Makes Celery reconnect when it leaves tasks waiting while its pool is idle.

    If Redis goes away while all prefetched messages are unacknowledged, Celery has no read pending that could
    fail. Its acknowledgements do fail, their slots are never freed, and it would never read again.
    """

    def __init__(self, service: "Service") -> None:
        self._service, self._accepted, self._strikes = service, 0, 0

    def __call__(self) -> None:
        is_idle = not state.reserved_requests and self._accepted == state.all_total_count[0]
        self._accepted = state.all_total_count[0]
        self._strikes = self._strikes + 1 if is_idle and self._service.waiting_tasks else 0
        if self._strikes > _DEAF_AFTER_CHECKS:
            self._strikes = 0
            # Raised in Celery's event loop, which answers it by connecting afresh.
            raise redis.ConnectionError("tasks are waiting, but none arrives")


def run_worker(settings: Settings) -> int:
    """Work until told to stop, and return the exit code."""
    warnings.filterwarnings("ignore", category=SecurityWarning)  # Its advice names a flag that we lack.
    options = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
    worker = create_app(settings).Worker(quiet=True, **options)
    worker.start()
    return int(worker.exitcode or 0)


def _service(settings: Settings) -> "Service":
    from worker.pipeline.service import Service  # Producers import this module too, and need none of it.

    try:
        return Service(settings)
    except KpError as error:
        click.echo(f"error: {error}", err=True)
        raise SystemExit(exit_code(error)) from None


def _configuration(settings: Settings) -> dict[str, Any]:
    prefix, tls = settings.redis_prefix, tls_options(settings)
    return {
        # Unlike broker_url, these do not yield to the CELERY_BROKER_URL of the user's own application.
        "broker_read_url": full_url(settings),
        "broker_write_url": full_url(settings),
        "broker_use_ssl": tls and tls | {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "broker_transport_options": {
            # Celery's usual names would be shared with any other application on this Redis.
            "unacked_key": f"{prefix}:tasks:unacked",
            "unacked_index_key": f"{prefix}:tasks:unacked_index",
            "unacked_mutex_key": f"{prefix}:tasks:unacked_mutex",
            "visibility_timeout": 300,
            # Or a Redis that vanished without closing the connection would be waited on for hours.
            "socket_keepalive": True,
            "socket_keepalive_options": {
                getattr(socket, it): n for it, n in _KEEPALIVE if hasattr(socket, it)
            },
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
        },
        "task_default_queue": f"{prefix}:tasks",
        "task_ignore_result": True,
        "worker_concurrency": settings.concurrency or min(cores(), 8),
        "worker_prefetch_multiplier": 1,
        "worker_enable_prefetch_count_reduction": False,
        "worker_enable_remote_control": False,
        "worker_cancel_long_running_tasks_on_connection_loss": False,
        "worker_redirect_stdouts": False,
        "worker_proc_alive_timeout": 30,
    }
