"""The Redis that people really have: replicated, failing over, evicting, hanging, or not up yet."""

import os
import signal
import subprocess
import sys

import pytest
import urllib3

from tests.support.enrichment import articles, settings_of, start_worker, state_of, wait_for_enrichment
from tests.support.proxies import endpoint
from tests.support.replication import Replicated, ValkeyServer, client, replicate
from tests.support.traffic import Traffic
from tests.support.waiting import wait_until
from worker.local import RedisServer
from worker.local.server import HOST, free_port
from worker.queue.ingest import enqueue
from worker.runtime.celery_app import ENQUEUE_TASK, create_app

pytestmark = pytest.mark.engines("elasticsearch-9")


class Producer:
    """An application that stays connected, and names documents in both ways."""

    def __init__(self, kp):
        self._settings = settings_of(kp.env)
        self._task = create_app(self._settings).tasks[ENQUEUE_TASK]

    def name(self, first, second):
        enqueue(first, settings=self._settings)
        self._task.delay(second)


def enriched(search, index):
    return search.post(f"{index}/_count?q=keyphrases.status:ok", allow=[404]).get("count")


@pytest.mark.parametrize("kind", [RedisServer, ValkeyServer], ids=lambda kind: kind.name)
def test_work_goes_on_when_sentinel_promotes_a_replica(kind, search, index, kp):
    search.create(index, articles(4, first=1000))
    with Replicated(kind) as redis:
        kp.env |= redis.env | {"KP_REDIS_SENTINELS": f"{HOST}:{free_port()},{HOST}:{redis.sentinel.port}"}
        worker, producer, traffic = start_worker(kp), Producer(kp), Traffic(search, index)
        traffic.expected |= articles(4, first=1000)
        producer.name("1000", "1001")
        wait_until(lambda: enriched(search, index) == 2, explain=worker.output)
        with traffic:
            redis.fail_over()
            producer.name("1002", "1003")
            traffic.wait_for_more()
        traffic.verify()
        refused = kp("setup", env={"KP_REDIS_SENTINEL_PASSWORD": "hunter2"}, status=4)
        assert "KP_REDIS_SENTINEL_PASSWORD" in refused.stderr
        direct = {"KP_REDIS_URL": redis.sentinel.url, "KP_REDIS_PASSWORD": "sentinel-secret"}
        assert "is a Sentinel" in kp("setup", env=direct | {"KP_REDIS_SENTINELS": ""}, status=2).stderr
        worker.stop()
        assert worker.returncode == 0 and "-secret" not in worker.output()


def test_work_goes_on_when_the_address_moves_and_the_old_primary_turns_read_only(
    search, index, kp, new_redis
):
    search.create(index, articles(4))
    old, new = new_redis(), new_redis()
    replicate(new, old)
    with endpoint(old.port) as address:
        kp.env["KP_REDIS_URL"] = f"redis://{HOST}:{address.port}/0"
        worker, producer = start_worker(kp), Producer(kp)
        producer.name("0", "1")
        wait_until(lambda: enriched(search, index) == 2, explain=worker.output)
        client(new).replicaof("NO", "ONE")
        replicate(old, new)
        wait_until(lambda: "read only" in worker.output())  # The address is slow to follow.
        address.target = new.port
        producer.name("2", "3")
        search.load(index, articles(20, first=4))
        wait_for_enrichment(search, index)
        assert worker.poll() is None


def test_run_waits_for_its_servers_and_stops_while_one_hangs(search, index, kp, new_redis):
    search.create(index)
    redis, port = new_redis(), free_port()
    redis.stop()
    with endpoint(free_port()) as cluster:
        kp.env |= {"KP_REDIS_URL": redis.url, "KP_ELASTICSEARCH_URL": f"http://{HOST}:{cluster.port}"}
        worker, impatient = kp.start("run", env={"KP_METRICS_PORT": port}), kp.start("run")
        wait_until(lambda: all("cannot reach" in it.output() for it in (worker, impatient)), 120)
        assert urllib3.request("GET", f"http://{HOST}:{port}/healthz").status == 200
        impatient.stop()
        assert impatient.returncode == 0

        redis.start()
        wait_until(lambda: "cannot reach the cluster" in worker.output())
        cluster.target = urllib3.util.parse_url(search.url).port
        wait_until(lambda: state_of(kp).workers, 120, explain=worker.output)
        search.load(index, articles(5))
        wait_for_enrichment(search, index)

        os.kill(redis.process.pid, signal.SIGSTOP)
        worker.terminate()
        assert worker.wait(20) == 0


def test_cluster_mode_is_refused_by_name(search, index, kp, new_redis):
    search.create(index)
    redis = new_redis({"cluster-enabled": "yes", "cluster-port": free_port()})
    for command in (["setup"], ["run"], ["status"], ["enqueue", "1"]):
        done = kp(*command, env={"KP_REDIS_URL": redis.url}, status=4)
        assert "cluster mode" in done.stdout + done.stderr


def test_a_redis_that_evicts_keys_with_an_expiry_loses_nothing(search, index, kp, new_redis):
    search.create(index, articles(300))
    redis = new_redis({"maxmemory": "8mb", "maxmemory-policy": "volatile-lru", "appendonly": "no"})
    kp.env["KP_REDIS_URL"], cache = redis.url, client(redis)
    start_worker(kp)
    kp("backfill", "--detach", "--rate", 200)
    kp("enqueue", "absent")
    expiring = set()

    def is_done_while_a_cache_fills_it():
        for _ in range(50):
            cache.set(f"cache:{os.urandom(8).hex()}", bytes(20_000), ex=3600)
        expiring.update(key.decode() for key in cache.keys("kp*") if cache.pttl(key) > 0)
        state = state_of(kp)
        return state.queues[0].job.state == "done" and state.dead_letters

    wait_until(is_done_while_a_cache_fills_it)
    wait_for_enrichment(search, index)
    assert cache.info()["evicted_keys"] > 0
    assert [key for key in expiring if ":lock:" not in key] in (
        [],
        [f"{kp.env['KP_REDIS_PREFIX']}:tasks:unacked_mutex"],
    )


def test_importing_the_task_leaves_the_logging_of_the_users_own_celery_app_alone():
    program = """if True:
        import celery, logging
        app = celery.Celery("shop")
        from worker import enqueue_task
        app.Worker(quiet=True, loglevel="INFO", redirect_stdouts=False)
        assert celery.current_app.main == "shop"
        logging.getLogger("shop").info("sold")
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stderr.endswith("INFO/MainProcess] sold\n")
