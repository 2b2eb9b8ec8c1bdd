"""Under continuous writes, edits and deletions, no fault loses a document or harms one."""

import contextlib
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.command import Command
from tests.support.engines import search_server
from tests.support.enrichment import articles, pool_of, settings_of, start_worker, state_of
from tests.support.search import Search
from tests.support.servers import chosen_engines
from tests.support.traffic import Traffic
from tests.support.waiting import wait_until
from worker.local import RedisServer
from worker.queue.store import Store

INDEX = "articles"


class Scene:
    """Servers of its own, two workers and an application."""

    def __init__(self, server, redis, kp):
        self.server, self.redis, self.kp, self.search = server, redis, kp, Search(server.url)
        self.search.create(INDEX, shards=2)
        kp.env = {"KP_ELASTICSEARCH_URL": server.url, "KP_REDIS_URL": redis.url, "KP_INDEX": INDEX}
        kp.env["KP_BATCH_SIZE"] = 50
        self.workers = [start_worker(kp), start_worker(kp)]
        self.traffic = Traffic(self.search, INDEX)

    @property
    def queue(self):
        return state_of(self.kp).queues[0]

    def children(self):
        return [pid for worker in self.workers for pid in pool_of(worker)]

    def watching_worker(self):
        pid = int(wait_until(lambda: self.queue.watching).worker.split(":")[1])
        return next(worker for worker in self.workers if worker.pid == pid)

    def freeze_with_a_batch_in_hand(self, pids):
        """Stop these processes at a moment when one of them holds a batch."""
        store = Store(settings_of(self.kp.env))

        def is_caught():
            if not store.call("HLEN", "kp:held"):
                return False
            for pid in pids:
                os.kill(pid, signal.SIGSTOP)
            held = set(store.call("HVALS", "kp:held"))
            self.traffic.wait_for_more()
            if held & set(store.call("HVALS", "kp:held")):
                return True
            for pid in pids:
                os.kill(pid, signal.SIGCONT)
            return False

        deadline = time.monotonic() + 60
        while not is_caught():
            assert time.monotonic() < deadline

    def replace(self, worker):
        worker.kill_group()
        self.workers.remove(worker)
        self.workers.append(start_worker(self.kp))


@pytest.fixture(scope="module", params=chosen_engines() or ["elasticsearch-9"])
def scene(request, tmp_path_factory):
    small_queue = {"thread_pool.write.size": 1, "thread_pool.write.queue_size": 6}
    with (
        search_server(request.param, small_queue) as server,
        RedisServer() as redis,
        contextlib.closing(Command(tmp_path_factory.mktemp("faults"))) as kp,
    ):
        yield Scene(server, redis, kp)


def children_killed(scene):
    children = scene.children()
    scene.freeze_with_a_batch_in_hand(children)
    for pid in children:
        os.kill(pid, signal.SIGKILL)


def whole_worker_killed(scene):
    worker = next(worker for worker in scene.workers if worker is not scene.watching_worker())
    scene.freeze_with_a_batch_in_hand(pool_of(worker))
    scene.replace(worker)


def watcher_killed(scene):
    before = scene.queue.watching.worker
    scene.replace(scene.watching_worker())
    wait_until(lambda: scene.queue.watching.worker != before)


def worker_frozen_past_its_lease(scene):
    children = scene.children()
    scene.freeze_with_a_batch_in_hand(children)
    scene.traffic.wait_for_more(600)
    for pid in children:
        os.kill(pid, signal.SIGCONT)


def redis_restarted(scene):
    scene.redis.kill()
    scene.traffic.wait_for_more(200)
    scene.redis.start()


def redis_restarted_while_celery_is_not_listening(scene):
    """With its prefetch full, Celery has no read pending, and does not see the connection go."""
    children, store = scene.children(), Store(settings_of(scene.kp.env))
    for pid in children:
        os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: store.call("HLEN", "kp:tasks:unacked") >= len(children) and scene.queue.backlog > 100)
    scene.redis.kill()
    for pid in children:
        os.kill(pid, signal.SIGCONT)
    wait_until(lambda: all("Couldn't ack" in worker.output() for worker in scene.workers))
    scene.traffic.wait_for_more(200)
    scene.redis.start()


def redis_wiped(scene):
    Store(settings_of(scene.kp.env)).call("FLUSHALL")


def search_server_restarted(scene):
    scene.server.kill()
    scene.server.start()


def write_block_set_and_lifted(scene):
    children = scene.children()
    for pid in children:
        os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: scene.queue.backlog > 100)
    scene.search.put(f"{INDEX}/_settings", {"index.blocks.write": True})
    for pid in children:
        os.kill(pid, signal.SIGCONT)
    wait_until(lambda: scene.queue.parked)
    scene.search.put(f"{INDEX}/_settings", {"index.blocks.write": False})


def write_queue_full(scene):
    def is_felt():
        return any("HTTP 429" in worker.output() for worker in scene.workers)

    def flood(_):
        while not is_over:
            scene.search.post("flood/_bulk", lines, allow=[429])

    is_over, lines = False, [line for source in articles(100).values() for line in ({"index": {}}, source)]
    with ThreadPoolExecutor(12) as pool:
        pool.map(flood, range(12))
        try:
            wait_until(is_felt)
        finally:
            is_over = True


FAULTS = [
    children_killed,
    whole_worker_killed,
    watcher_killed,
    worker_frozen_past_its_lease,
    redis_restarted,
    redis_restarted_while_celery_is_not_listening,
    redis_wiped,
    search_server_restarted,
    write_block_set_and_lifted,
    write_queue_full,
]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
def test_work_resumes_within_a_minute_and_nothing_is_lost(scene, fault):
    with scene.traffic:
        scene.traffic.wait_for_more()
        fault(scene)
        scene.traffic.wait_for_more()
    scene.traffic.verify(timeout_seconds=60)
    wait_until(lambda: not state_of(scene.kp).backlog)
    assert not state_of(scene.kp).dead_letters
    assert all(worker.poll() is None for worker in scene.workers)
