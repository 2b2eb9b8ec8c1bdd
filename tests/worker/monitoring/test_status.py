import json

import pytest

from tests.support.enrichment import start_worker
from tests.support.waiting import wait_until
from worker.cluster.gateway import Cluster
from worker.configuration import load_settings
from worker.local.server import free_port
from worker.monitoring.status import read_status
from worker.queue import workers
from worker.queue.state import Watching, noting
from worker.queue.store import Store

SOURCES = {"1": {"text": "Heat pumps cut energy bills."}, "2": {"text": "Solar panels."}, "3": {"text": ""}}


def status(kp):
    settings = load_settings(environ=kp.env)
    return read_status(settings, Cluster(settings), Store(settings))


def test_status_follows_an_index_from_new_to_enriched(kp, search, index):
    search.create(index, SOURCES)
    assert status(kp).problems == [
        f"{index} is not set up: run `kp-enrich setup`",
        "no worker is running: start `kp-enrich run`",
    ]

    kp("setup")
    worker = start_worker(kp)
    before = status(kp)
    assert (before.problems, before.indices[0].coverage.missing) == ([], 3)
    assert "run `kp-enrich backfill`" in before.notes[0]

    kp("backfill")
    search.post(f"{index}/_refresh")
    after = json.loads(kp("status", "--json").stdout)
    assert (after["ok"], after["notes"], after["workers"][0]["pid"]) == (True, [], worker.pid)
    coverage = {"documents": 3, "missing": 0, "stale": 0, "statuses": {"ok": 2, "empty": 1}}
    assert after["indices"][0]["coverage"] == coverage


@pytest.mark.engines("elasticsearch-9")
def test_status_shows_what_other_settings_made_stale_and_what_failed(kp, search, index):
    search.create(index)
    kp("setup")
    old = {"status": "ok", "stamp": "1.0.old"}
    search.load(index, {"1": SOURCES["1"]})
    kp.start("run", "--concurrency", "1", "--watch", "off")
    kp("enqueue", "1", "no-such-id")
    wait_until(lambda: status(kp).failed)
    search.load(index, {"2": SOURCES["2"] | {"_keyphrases": old}, "3": SOURCES["3"]})

    shown = kp("status", status=5).stdout
    row = next(line.split() for line in shown.splitlines() if line.lstrip().startswith(index))
    assert row[1:6] == ["3", "66.6%", "1", "1", "0"]
    assert "problem: 1 set aside as failed: see why with `kp-enrich failed`" in shown


@pytest.mark.engines("elasticsearch-9")
@pytest.mark.parametrize("variable", ["KP_ELASTICSEARCH_URL", "KP_REDIS_URL"])
def test_with_one_server_down_status_names_it_and_still_reports_the_other(kp, search, index, variable):
    search.create(index, SOURCES)
    scheme = kp.env[variable].partition(":")[0]
    done = kp("status", "--json", env={variable: f"{scheme}://kp:hunter2@127.0.0.1:{free_port()}"}, status=3)
    report = json.loads(done.stdout)
    assert variable in report["problems"][0]
    assert (report["indices"][0]["coverage"] is None) != (report["queued"] is None)
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.engines("elasticsearch-9")
def test_status_names_a_stuck_worker_an_outdated_one_a_late_watcher_and_an_unsafe_index(kp, search, index):
    search.create(index, mappings={"_source": {"excludes": ["raw"]}})
    store = Store(load_settings(environ=kp.env))
    now = store.now_ms()
    for started, (host, configuration, stalled) in enumerate(
        [("a", "old", 0), ("b", "new", 0), ("c", "new", 999)]
    ):
        record = workers.Worker(
            host, host, 7, 1, {index: configuration}, started, now, now + 600_000, stalled, stalled > 0
        )
        workers.beat(store, record)
    store.atomically([noting(store, index, watching=tuple(Watching("b", "tail", now, now - 90_000, 5, [])))])

    found = status(kp)
    expected = [
        "_source.excludes",
        "on a (pid 7) stands back",
        "the watcher is",
        "on c (pid 7) has made no progress",
    ]
    assert [words in problem for words, problem in zip(expected, found.problems, strict=True)] == [True] * 4
    assert found.exit_code == 4
