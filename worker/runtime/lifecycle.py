"""Starting while a server is not up yet, and stopping while Redis does not answer."""

import itertools
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress

import billiard

from kp_core import KpError
from worker.errors import RetryError, backoff_seconds
from worker.monitoring.endpoint import start_endpoint
from worker.queue.store import Store
from worker.runtime.service import Service
from worker.settings import Settings

log = logging.getLogger(__name__)

_SILENCE_SECONDS = 5  # Well within the ten seconds after which Docker kills.


def wait_for_service(settings: Settings) -> Service:
    """Make the service once both servers answer. Meanwhile /healthz passes, and SIGTERM ends with code 0."""
    service: Service | None = None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # Celery sets its own handler when it starts.
    start_endpoint(settings, lambda: service.stalled_seconds() if service else 0)
    attempts, reason = itertools.count(), ""
    while service is None:
        try:
            service = Service(settings)
        except RetryError as error:
            if str(error) != reason:
                log.warning("Waiting to start: %s", reason := str(error))
            time.sleep(backoff_seconds(min(next(attempts), 5)))
    return service


def exit_if_redis_falls_silent(settings: Settings) -> None:
    """From now on, end this worker if Redis stops answering, which would hold up Celery's shutdown.

    No batch can be settled without Redis. Those in hand pass to other workers when their leases run out.
    """

    def watch() -> None:
        store, heard_at = Store(settings, timeout_seconds=1), time.monotonic()
        while time.monotonic() - heard_at < _SILENCE_SECONDS:
            with suppress(KpError):
                store.now_ms()
                heard_at = time.monotonic()
            time.sleep(0.2)
        log.warning("Stopping without waiting any longer for Redis at %s", store.address)
        for child in billiard.active_children():
            with suppress(ProcessLookupError):
                os.kill(child.pid, signal.SIGKILL)
        os._exit(0)

    threading.Thread(target=watch, name="shutdown", daemon=True).start()
