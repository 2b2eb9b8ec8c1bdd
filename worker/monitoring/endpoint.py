"""A worker's HTTP port: /metrics for Prometheus, and /healthz for a liveness probe."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from worker.errors import SettingsError
from worker.monitoring.metrics import Collector
from worker.queue.store import Store
from worker.settings import Settings

log = logging.getLogger(__name__)


def start_endpoint(settings: Settings, stalled_seconds: Callable[[], float]) -> None:
    """Serve in a background thread, if `metrics_port` is set.

    `stalled_seconds` tells how long this worker has made no progress. It must not ask Redis or the cluster:
    restarting a worker cures no outage.
    """
    if not settings.metrics_port:
        return
    collector = Collector(Store(settings), settings.indices)

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            match self.path.partition("?")[0]:
                case "/metrics":
                    self._answer(HTTPStatus.OK, generate_latest(collector))
                case "/healthz" if (stalled := stalled_seconds()) >= settings.stuck_seconds:
                    self._answer(HTTPStatus.SERVICE_UNAVAILABLE, b"no progress for %d seconds\n" % stalled)
                case "/healthz":
                    self._answer(HTTPStatus.OK, b"ok\n")
                case _:
                    self._answer(HTTPStatus.NOT_FOUND, b"try /metrics or /healthz\n")

        def _answer(self, status: HTTPStatus, body: bytes) -> None:
            with suppress(ConnectionError):  # The prober gave up.
                self.send_response(status)
                self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Probes come too often to log."""

    address = settings.metrics_host, settings.metrics_port
    try:
        server = ThreadingHTTPServer(address, Handler)
    except OSError as error:
        raise SettingsError(
            f"cannot serve metrics on {address[0]}:{address[1]} ({error.strerror}): "
            "check KP_METRICS_HOST and KP_METRICS_PORT"
        ) from None
    os.register_at_fork(after_in_child=server.socket.close)  # Or an orphaned child would keep the port.
    threading.Thread(target=server.serve_forever, name="endpoint", daemon=True).start()
    log.info("Serving /metrics and /healthz on %s:%d", *address)
