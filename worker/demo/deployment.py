"""A whole deployment on this machine: both servers, and the same commands that a user would run."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from worker.cluster.gateway import Cluster
from worker.configuration import load_settings
from worker.local import OpenSearch, RedisServer
from worker.local.cache import LocalServerError
from worker.local.tether import TetheredProcess
from worker.queue import workers
from worker.queue.store import Store

INDEX = "articles"
_WAIT_SECONDS = 240
_LOGS = {"KP_LOG_LEVEL": "warning", "KP_LOG_FORMAT": "text"}
_COMMAND = [sys.executable, "-P", "-c", "from worker.cli import main; main(prog_name='kp-enrich')"]


class Deployment:
    """Its commands see none of the user's `KP_*` variables, which may name a cluster that matters."""

    def __init__(self, search: OpenSearch, redis: RedisServer, cleanup: ExitStack) -> None:
        self.variables = {"KP_ELASTICSEARCH_URL": search.url, "KP_REDIS_URL": redis.url, "KP_INDEX": INDEX}
        self.settings = load_settings(environ=self.variables)
        self.cluster = Cluster(self.settings)
        self._cleanup = cleanup

    def run(self, *arguments: str, **variables: str) -> None:
        """Run a command to its end, with its output on ours."""
        if self.start(*arguments, **variables).wait():
            raise LocalServerError(f"`kp-enrich {' '.join(arguments)}` failed")

    def start_workers(self) -> None:
        """Start `run`, and return once it is ready for work."""
        self._workers = self.start("run", "--concurrency", "2")
        store = Store(self.settings)
        self.wait_for(lambda: workers.alive(store))

    def wait_for(self, result: Callable[[], object]) -> None:
        """Return once the workers have made `result` true."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while not result():
            if self._workers.poll() is not None or time.monotonic() > deadline:
                raise LocalServerError("the workers have stopped, or make no progress")
            time.sleep(0.05)

    def start(self, *arguments: str, **variables: str) -> subprocess.Popen[bytes]:
        """Start a command that ends with the deployment at the latest."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("KP_")}
        process = TetheredProcess([*_COMMAND, *arguments], env=inherited | self.variables | variables | _LOGS)
        self._cleanup.callback(process.kill_group)
        return process


@contextmanager
def local_deployment() -> Iterator[Deployment]:
    """Start the servers. Afterwards nothing is left running, and their data is gone."""
    from kp_core import Extractor

    with ExitStack() as cleanup:
        search = OpenSearch("3.5")
        cleanup.callback(search.close)
        search.launch()
        redis = cleanup.enter_context(RedisServer())
        Extractor()  # The first time, this compiles the workers' kernels while the JVM starts.
        search.start()
        yield Deployment(search, redis, cleanup)
