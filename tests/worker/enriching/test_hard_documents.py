"""Documents that crash, hang or hold up a worker, and a worker that is told to stop."""

import json
import os
import signal

import pytest
import redis

from tests.support.enrichment import articles, faults, pool_of, start_worker, state_of, wait_for_enrichment
from tests.support.waiting import wait_until

pytestmark = pytest.mark.engines("elasticsearch-9")

# The real worker, with an extractor that misbehaves on certain titles.
SABOTAGED = """
import os, pathlib, signal, time
from kp_core import Extractor
from worker.cli import main

def analyze(extractor, documents, real=Extractor.analyze, **options):
    titles = {document.title for document in documents}
    if "crash" in titles:
        os.kill(os.getpid(), signal.SIGKILL)
    if "raise" in titles:
        raise ValueError(documents[0].text)
    if "hang" in titles:
        time.sleep(3600)
    if "slow" in titles:
        pathlib.Path("in-hand").touch()
        time.sleep(2)
    return real(extractor, documents, **options)

Extractor.analyze = analyze
main(["run"])
"""


def test_only_the_guilty_documents_are_set_aside_and_can_be_replayed(search, index, kp):
    guilty = {title: {"title": title, "text": "Private words"} for title in ("crash", "raise", "hang")}
    search.create(index, articles(20) | guilty | articles(20, first=20))
    env = {"KP_LEASE_SECONDS": 1, "KP_HANG_SECONDS": 1, "KP_CONCURRENCY": 3}
    worker = start_worker(kp, "-c", SABOTAGED, program="python", env=env)
    assert "0 skipped, 3 failed" in kp("backfill", status=5).stdout
    assert sorted(faults(search.sources(index))) == sorted(guilty)
    listed = json.loads(kp("failed", "--json").stdout)
    assert {it["id"]: it["reason"] for it in listed} == dict.fromkeys(guilty, "crashed")
    assert "Private" not in worker.output()

    worker.stop()
    start_worker(kp)
    kp("failed", "--replay")
    wait_for_enrichment(search, index)
    assert not state_of(kp).dead_letters


@pytest.mark.parametrize("children_too", [False, True])
def test_sigterm_finishes_or_returns_the_batch_in_hand(search, index, kp, tmp_path, stages, children_too):
    search.create(index)
    worker = start_worker(kp, "-c", SABOTAGED, program="python", env={"KP_LEASE_SECONDS": 600})
    search.load(index, {"slow": {"title": "slow", "text": "Heat pumps"}} | articles(30))
    wait_until((tmp_path / "in-hand").exists)
    for pid in [worker.pid, *(pool_of(worker) if children_too else ())]:
        os.kill(pid, signal.SIGTERM)
    assert worker.wait(30) == 0
    assert state_of(kp).batches_in_hand == 0
    assert children_too or "slow" not in faults(search.sources(index))
    stages().catch_up()
    assert not faults(search.sources(index))


def test_a_redis_that_producers_have_filled_is_drained(search, index, kp, new_redis):
    search.create(index, articles(50))
    kp.env |= {"KP_REDIS_URL": new_redis().url, "KP_WATCH": "off"}
    with redis.Redis.from_url(kp.env["KP_REDIS_URL"]) as client:
        client.rpush(f"{kp.env['KP_REDIS_PREFIX']}:ingest", *range(50))
        client.config_set("maxmemory", 1)
    start_worker(kp)
    wait_for_enrichment(search, index)
