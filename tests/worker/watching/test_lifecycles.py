"""Behind one name, an index that is blocked, old or cannot be mapped holds up no other."""

import json

import pytest

from tests.support.enrichment import articles, faults, start_worker, wait_for_enrichment
from tests.support.waiting import wait_until
from worker.backfilling.control import Control
from worker.backfilling.feeder import Feeder
from worker.cluster.writes import Writer
from worker.errors import GivingWayError
from worker.queries import Site, find_facets
from worker.queue.ingest import enqueue, take_in
from worker.watching import watcher

BLOCKS = ["write", "read_only", "read_only_allow_delete", "read", "metadata", "closed"]


@pytest.fixture
def old(search, index):
    """One of two indices behind the alias `index`."""
    search.create(f"{index}-old", aliases={index: {}})
    yield f"{index}-old"
    for block in ("metadata", "read_only"):  # Or it could not be deleted.
        search.put(f"{index}-old/_settings", {f"index.blocks.{block}": False}, allow=[404])


@pytest.fixture
def new(search, index):
    search.create(f"{index}-new", aliases={index: {}})
    return f"{index}-new"


def set_block(search, name, block, is_on=True):
    if block == "closed":
        search.post(f"{name}/{'_close' if is_on else '_open?wait_for_active_shards=1'}")
    else:
        search.put(f"{name}/_settings", {f"index.blocks.{block}": is_on})


@pytest.mark.parametrize("block", BLOCKS)
def test_a_blocked_index_is_parked_at_no_cost_and_resumes(
    block, search, index, old, new, stages, requests, monkeypatch
):
    monkeypatch.setattr(watcher, "MOST_QUEUED", 40)
    monkeypatch.setattr(watcher, "_PROBLEM_SECONDS", 0)
    pipeline = stages(index=index if BLOCKS.index(block) % 2 else f"{index}-*", batch_size=10).set_up()
    search.load(old, articles(100))
    pipeline.watcher.poll()
    assert pipeline.queue.backlog == 40
    set_block(search, old, block)
    search.load(new, articles(60, first=100))
    pipeline.catch_up()
    assert not faults(search.sources(new))
    assert (pipeline.queue.parked, pipeline.queue.retries, pipeline.failures) == ({old: 40}, 0, {})
    assert requests.count(f"/{old}/_mget") <= 2  # For the first of the four batches alone.

    requests.clear()
    pipeline.catch_up()
    pipeline.unpark()
    assert [it for it in requests if it.startswith(f"/{old}/") and "_stats" not in it] == []
    status = pipeline.status()
    [problem] = status.problems
    assert problem.startswith("40 IDs are parked") and old in problem
    assert status.indices[0].coverage.statuses["ok"] == 60
    with Site(pipeline.settings) as site:
        assert find_facets(site)

    set_block(search, old, block, False)
    pipeline.unpark()
    pipeline.catch_up()
    assert not faults(search.sources(index)) and not pipeline.status().problems


@pytest.mark.engines("elasticsearch-9")
@pytest.mark.parametrize("block", ["write", "read_only_allow_delete", "read", "metadata"])
def test_writes_that_were_not_yet_queued_when_a_block_came_are_a_problem(block, search, old, new, stages):
    pipeline = stages().set_up()
    search.load(old, articles(20))
    set_block(search, old, block)
    pipeline.catch_up()
    [problem] = pipeline.status().problems
    assert f"{old} has index.blocks.{block} set" in problem


@pytest.mark.engines("elasticsearch-9")
@pytest.mark.parametrize("unenriched", [0, 1])
def test_a_read_only_copy_is_not_read_and_is_a_problem_only_if_it_lacks_keyphrases(
    unenriched, search, index, old, new, stages, requests
):
    pipeline = stages().set_up()
    search.load(old, articles(20))
    pipeline.catch_up()
    if unenriched:
        search.load(old, articles(1, first=20))
    set_block(search, old, "write")
    search.post(f"{old}/_clone/{index}-copy", {"aliases": {index: {}}, "settings": {"number_of_replicas": 0}})
    search.get(f"_cluster/health/{index}-copy?wait_for_status=green")
    search.delete(old)
    requests.clear()
    pipeline.catch_up()
    assert f"/{index}-copy/_mget" not in requests
    assert len(pipeline.status().problems) == unenriched


@pytest.mark.engines("elasticsearch-9")
def test_parked_work_can_be_given_up_and_ends_with_its_index(search, old, new, stages, kp):
    pipeline = stages().set_up()
    for name in (old, new):
        search.load(name, articles(20))
        set_block(search, name, "write")
    pipeline.catch_up()
    search.delete(new)
    pipeline.unpark()
    pipeline.work()
    assert pipeline.queue.parked == {old: 20}
    kp("setup", "--skip-blocked")
    pipeline.catch_up()
    assert not pipeline.status().problems


@pytest.mark.engines("elasticsearch-9")
@pytest.mark.parametrize("block", ["write", "read"])
def test_a_producers_ids_for_the_other_indices_get_through(block, search, index, old, new, stages):
    search.load(old, articles(1))
    search.load(new, articles(1, first=1))
    pipeline = stages().set_up()
    set_block(search, old, block)
    enqueue(["0", "1"], settings=pipeline.settings)
    take_in(pipeline.store, lambda _: [index], 10)
    pipeline.work()
    assert not faults(search.sources(new)) and pipeline.queue.parked == {old: 1}
    set_block(search, old, block, False)
    pipeline.unpark()
    pipeline.work()
    assert not faults(search.sources(index))


@pytest.mark.parametrize("block", ["write", "metadata"])
def test_a_backfill_finishes_the_other_indices_and_parks(block, search, index, old, new, stages):
    search.load(old, articles(100))
    search.load(new, articles(100, first=100))
    pipeline = stages(batch_size=10).set_up()
    Control(pipeline.settings).start(pipeline.config)
    feeder = Feeder(pipeline.settings, pipeline.config, index, pipeline.store)
    while not feeder.feed(1):
        pass
    set_block(search, old, block)
    assert pipeline.finish_backfill("parked").done == 100
    assert not faults(search.sources(new))
    assert any("backfill" in it and "parked" in it for it in pipeline.status().problems)
    set_block(search, old, block, False)
    pipeline.unpark()
    assert pipeline.finish_backfill().counts["enriched"] == 200


@pytest.mark.engines("elasticsearch-9")
def test_ids_that_are_being_retried_take_no_room_from_other_indices(search, old, new, stages, monkeypatch):
    def give_way(_, index):
        if index.name == old:
            raise GivingWayError("a by-query task is running")

    monkeypatch.setattr(watcher, "MOST_QUEUED", 40)
    monkeypatch.setattr(Writer, "give_way", give_way)
    pipeline = stages(batch_size=10).set_up()
    search.load(old, articles(100))
    pipeline.watcher.poll()
    search.load(new, articles(10, first=100))

    def is_new_done():
        pipeline.consumer.attempt(pipeline.queues)
        pipeline.watcher.poll()
        return not faults(search.sources(new))

    wait_until(is_new_done)
    status = pipeline.status()
    assert not status.problems and "by-query" in status.notes[-1]


def test_an_index_that_cannot_take_the_mapping_stops_no_other(search, index, kp):
    crowded = {"properties": {f"field{n}": {"type": "keyword"} for n in range(995)}}
    search.create(f"{index}-a", mappings=crowded)
    search.create(f"{index}-b", mappings={"subobjects": False} if "elastic" in search.engine() else {})
    search.create(f"{index}-c")
    kp.env["KP_INDEX"] = f"{index}-*"
    done = kp("setup", status=5)
    assert f"{index}-a does not take the mapping" in done.stdout and f"{index}-c: text ->" in done.stdout
    start_worker(kp, env={"KP_INDEX": f"{index}-*,{index}.deleted"})
    search.load(f"{index}-c", articles(5))
    wait_for_enrichment(search, f"{index}-c")
    wait_until(
        lambda: f"{index}-a" in str(json.loads(kp("status", "--json", status=None).stdout)["problems"])
    )


def test_a_wider_pattern_leaves_older_documents_to_a_backfill_and_misses_no_write(search, index, stages):
    search.create(f"{index}-2027", articles(5))
    narrow = stages(index=f"{index}-2027").set_up()
    search.create(f"{index}-2019", articles(5, first=100))
    search.load(f"{index}-2027", articles(5, first=10))
    narrow.watcher.poll()  # These are queued, and the next are not yet.
    search.load(f"{index}-2027", articles(5, first=20))

    wide = stages(index=f"{index}-*").set_up()
    search.load(f"{index}-2019", articles(1, first=200))
    wide.catch_up()
    assert set(faults(search.sources(f"{index}-*"))) == {*articles(5), *articles(5, first=100)}
    assert not wide.status().problems
    assert wide.backfill().counts["enriched"] == 10


@pytest.mark.engines("elasticsearch-9")
def test_after_a_wipe_an_index_that_came_meanwhile_is_read_from_its_start(
    search, index, stages, redis_client, redis_prefix
):
    search.create(f"{index}-1")
    stages(index=f"{index}-*").set_up()
    redis_client.delete(*redis_client.keys(f"{redis_prefix}:*"))
    search.create(f"{index}-2", articles(5))
    stages(index=f"{index}-*").set_up().catch_up()
    assert not faults(search.sources(f"{index}-*"))
