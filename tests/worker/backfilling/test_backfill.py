"""A backfill ends with exact counts, whatever happens on the way."""

import json
import signal
import time

import pytest

from tests.support.enrichment import article, articles, faults, start_worker, state_of
from tests.support.waiting import wait_until
from worker.backfilling.control import Control
from worker.backfilling.feeder import Feeder
from worker.errors import SettingsError
from worker.monitoring.metrics import Collector


def counts(enriched=0, current=0, skipped=0, failed=0):
    return {"enriched": enriched, "current": current, "skipped": skipped, "failed": failed}


@pytest.mark.all_engines
def test_missing_stale_narrowed_and_forced(search, index, stages):
    search.create(index, articles(100) | {"blank": {"text": " "}, "none": {}}, shards=3)
    pipeline = stages(batch_size=9).set_up()
    assert pipeline.backfill(query={"range": {"views": {"lt": 10}}}).counts == counts(10)
    assert pipeline.backfill().counts == counts(90, 10, 2)
    search.post(f"{index}/_update/5", {"doc": article(200)})
    assert pipeline.backfill().counts == counts(1, 101)
    assert pipeline.backfill(force=True).counts == counts(100, 0, 2)
    assert not faults(search.sources(index))
    assert stages(blocked="australia").backfill().counts == counts(100, 0, 2)
    assert not faults(search.sources(index), blocked=("australia",))


def test_redis_holds_only_a_few_batches_and_live_documents_go_first(search, index, stages):
    search.create(index, articles(200))
    pipeline = stages(batch_size=5).set_up()
    Control(pipeline.settings).start(pipeline.config)
    feeder = Feeder(pipeline.settings, pipeline.config, index, pipeline.store)
    for _ in range(30):
        feeder.feed(1)
    assert pipeline.queue.backfill_backlog == 20
    search.load(index, {"live": article(1)})
    pipeline.watcher.poll()
    pipeline.consumer.attempt(pipeline.queues)
    assert [id_ for id_, source in search.sources(index).items() if "_keyphrases" in source] == ["live"]
    assert pipeline.finish_backfill().counts == counts(200)


def test_documents_written_before_their_turn_are_not_missed(search, index, stages):
    search.create(index, articles(20))
    pipeline = stages(watch="off").set_up()
    Control(pipeline.settings).start(pipeline.config)
    search.post(f"{index}/_update/3", {"doc": {"views": -1}})
    search.delete(f"{index}/_doc/4?refresh=true")
    job = pipeline.finish_backfill()
    assert (job.counts, job.changed) == (counts(18), 2)
    assert not faults(search.sources(index))


@pytest.mark.engines("elasticsearch-9")
def test_the_figure_to_scale_on_counts_what_a_backfill_has_yet_to_queue(search, index, stages):
    def figures():
        metrics = Collector(pipeline.store, pipeline.settings.indices).collect()
        found = {it.name: it.samples[0].value for it in metrics if it.samples}
        return found["kp_backlog_documents"], found["kp_remaining_documents"]

    search.create(index, articles(200))
    pipeline = stages(batch_size=10).set_up()
    Control(pipeline.settings).start(pipeline.config)
    Feeder(pipeline.settings, pipeline.config, index, pipeline.store).feed(1)
    assert figures() == (20, 200)
    Control(pipeline.settings).resume(pipeline.config, rate=5)  # More workers would not help now.
    assert figures() == (20, 20)


def test_read_only_members_are_left_out_by_name(search, index, stages):
    search.create(f"{index}-new", articles(3))
    search.create(f"{index}-old", articles(3))
    search.put(f"{index}-old/_settings", {"index.blocks.write": True})
    pipeline = stages(index=f"{index}-*").set_up()
    control = Control(pipeline.settings)
    _, [reason] = control.start(pipeline.config)
    assert f"{index}-old" in reason
    with pytest.raises(SettingsError, match="another backfill"):
        control.start(pipeline.config, force=True)
    assert pipeline.finish_backfill().counts == counts(3)


def test_a_dry_run_shows_changes_and_writes_nothing(search, index, kp, redis_client, redis_prefix):
    search.create(index, articles(20) | {"pump": {"text": "Heat pumps are efficient."}}, shards=2)
    before = search.get(index), search.sources(index)
    shown = kp("backfill", "--dry-run", "--query", "text:pumps AND NOT views:*").stdout
    assert "heat pump" in shown and "1 would be written" in shown
    assert (search.get(index), search.sources(index)) == before
    assert not redis_client.keys(f"{redis_prefix}*")


@pytest.mark.engines("opensearch-3")
def test_the_command_detaches_cancels_resumes_and_limits_its_rate(search, index, kp):
    search.create(index, articles(400), shards=2)
    assert "No worker is running" in kp("backfill", "--detach", "--rate", 20).stderr
    following = kp.start("backfill", "--resume")
    wait_until(lambda: "No worker is running" in following.output())
    worker = start_worker(kp)
    wait_until(lambda: state_of(kp).queues[0].job.done > 20)
    following.send_signal(signal.SIGINT)
    assert following.wait(30) == 130 and "--resume" in following.output()
    job = state_of(kp).queues[0].job
    assert job.state == "cancelled" and job.done <= 20 * (job.ended_ms - job.started_ms) / 1000 + 10

    worker.kill_group()
    start_worker(kp)
    assert state_of(kp).queues[0].job.done <= job.done + 10
    started = time.monotonic()
    result = json.loads(kp("backfill", "--resume", "--rate", 200, "--json").stdout)
    assert time.monotonic() - started > (390 - job.done - 50) / 200
    assert (result["state"], result["enriched"] + result["current"], result["changed"]) == ("done", 400, 0)
    assert not faults(search.sources(index))
    assert "0 enriched, 400 current, 0 skipped, 0 failed" in kp("backfill").stdout
    assert "no backfill is running" in kp("backfill", "--cancel").stdout
