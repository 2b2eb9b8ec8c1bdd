"""The requests and bytes that a document costs the cluster, counted on the wire; and a worker's CPU time."""

import contextlib
import http.server
import threading
import time
from collections.abc import Callable, Iterator

import urllib3

from benchmarks.frame import Bench, Row
from benchmarks.suites._rig import Rig, cpu_seconds, servers
from tests.support.command import Background
from tests.support.waiting import wait_until

Exchange = tuple[str, int]
"""A request's path, and the bytes of its body and its answer's."""

_IDLE_SECONDS = 10


def run(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(20_000, 2000)
    documents = list(bench.documents(2 * count))
    with (
        servers() as rig,
        _counting_proxy(rig.search.url) as (url, exchanges),
        rig.index("cost", documents[:count]) as index,
        rig.worker(KP_ELASTICSEARCH_URL=url) as worker,
    ):
        yield from _rows(rig, worker, exchanges, "backfilled", count, rig.backfill_seconds)
        yield from _rows(rig, worker, exchanges, "watched", count, lambda: rig.load(index, documents[count:]))
        exchanges.clear()
        time.sleep(_IDLE_SECONDS)
        yield Row("Requests for an index just gone idle", len(exchanges) / _IDLE_SECONDS, "a second")


def _rows(
    rig: Rig,
    worker: Background,
    exchanges: list[Exchange],
    how: str,
    count: int,
    action: Callable[[], object],
) -> Iterator[Row]:
    before, processes = rig.queue.documents, {"watcher and feeder": [worker.pid], "pool": worker.children()}
    spent = {name: cpu_seconds(pids) for name, pids in processes.items()}
    exchanges.clear()
    action()
    wait_until(
        lambda: sum(rig.queue.documents[it] - before[it] for it in ("enriched", "skipped")) >= count, 600
    )
    done_ms = time.time() * 1000
    wait_until(
        lambda: (queue := rig.queue).watching and queue.watching.caught_up_ms > done_ms and not queue.backlog
    )
    yield Row(f"Requests for 1,000 {how} documents", 1000 * len(exchanges) / count, "requests")
    yield Row(f"Traffic for a {how} document of 3 kB", sum(size for _, size in exchanges) / count, "bytes")
    again = rig.queue.documents["current"] - before["current"]
    yield Row(f"Second looks at {how} documents after our write", 100 * again / count, "%")
    for name, pids in processes.items():
        microseconds = 1e6 * (cpu_seconds(pids) - spent[name]) / count
        yield Row(f"CPU time of the {name} for a {how} document", microseconds, "µs")


@contextlib.contextmanager
def _counting_proxy(upstream: str) -> Iterator[tuple[str, list[Exchange]]]:
    exchanges: list[Exchange] = []
    pool = urllib3.PoolManager(maxsize=16, retries=False)

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def forward(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            answer = pool.request(
                self.command, upstream + self.path, body=body or None, headers=dict(self.headers)
            )
            exchanges.append((self.path, len(body) + len(answer.data)))
            self.send_response_only(answer.status)
            for name in {"content-type", "x-elastic-product"} & {name.lower() for name in answer.headers}:
                self.send_header(name, answer.headers[name])
            self.send_header("content-length", str(len(answer.data)))
            self.end_headers()
            self.wfile.write(answer.data)

        do_GET = do_POST = do_PUT = forward  # noqa: N815

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", exchanges
        server.shutdown()
