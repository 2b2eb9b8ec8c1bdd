"""The watcher notices every write since setup, and costs the cluster little."""

import pytest

from tests.support.enrichment import article, articles, faults
from tests.support.waiting import wait_until
from worker.cluster import mapping
from worker.setup import set_up
from worker.watching import visibility, watcher


def refreshes(search, index):
    return search.get(f"{index}/_stats/refresh")["_all"]["primaries"]["refresh"]["external_total"]


@pytest.mark.all_engines
@pytest.mark.parametrize("watch", ["auto", "sweep"])
def test_new_and_edited_documents_are_enriched_and_older_ones_wait(search, index, stages, watch):
    search.create(index, articles(10), shards=3, settings={"refresh_interval": "100ms"})
    pipeline = stages(watch=watch, batch_size=7, sweep_seconds=1).set_up()
    search.post(f"{index}/_update/0", {"doc": article(50)})
    search.post(
        f"{index}/_bulk", [{"update": {"_id": "1"}}, {"doc": {"views": -1}}, {"delete": {"_id": "2"}}]
    )
    search.put(f"{index}/_doc/routed?routing=elsewhere", article(51))
    search.load(index, articles(100, first=100))
    pipeline.set_up()  # Repeating it must not skip these.
    pipeline.catch_up()
    assert sorted(faults(search.sources(index))) == list("3456789")
    assert pipeline.queue.watching.mode == ("tail" if watch == "auto" else "sweep")


@pytest.mark.engines("opensearch")
def test_update_by_query_and_reindex_are_noticed(search, index, stages):
    search.create(index, articles(20))
    search.create(f"{index}-other", articles(20, first=20))
    pipeline = stages().set_up()
    search.post(
        f"{index}/_update_by_query", {"script": "ctx._source.text = 'Heat pumps. ' + ctx._source.text"}
    )
    search.post("_reindex", {"source": {"index": f"{index}-other"}, "dest": {"index": index}})
    pipeline.catch_up()
    sources = search.sources(index)
    assert len(sources) == 40 and not faults(sources)


def test_our_own_writes_and_an_idle_index_cost_one_request_a_look(search, index, stages, requests):
    search.create(index, shards=2)
    pipeline = stages().set_up()
    search.load(index, articles(50))
    pipeline.catch_up()
    requests.clear()
    for _ in range(3):
        pipeline.watcher.poll()
    assert requests == [f"/{index}/_stats/refresh"] * 3
    assert pipeline.queue.backlog == pipeline.queue.watching.lag_operations == 0


def test_lost_cursors_mean_a_rescan_that_writes_only_what_is_due(
    search, index, stages, redis_client, redis_prefix
):
    search.create(index, shards=2)
    pipeline = stages().set_up()
    search.load(index, articles(20))
    pipeline.catch_up()
    search.load(index, articles(5, first=20))
    pipeline.watcher.poll()
    redis_client.delete(*redis_client.keys(f"{redis_prefix}:*"))
    pipeline = stages().set_up()
    pipeline.catch_up()
    assert pipeline.queue.documents == {"enriched": 5, "current": 20, "skipped": 0, "failed": 0}
    assert not faults(search.sources(index))


def test_a_cursor_ahead_of_its_shard_starts_again(search, index, stages):
    search.create(index, articles(5))
    pipeline = stages().set_up()
    cursors = pipeline.store.key("cursors", index)
    [shard] = pipeline.store.call("HKEYS", cursors)
    pipeline.store.call("HSET", cursors, shard, 1000)
    pipeline.catch_up()
    assert not faults(search.sources(index))


def test_a_recreated_index_is_mapped_and_read_from_its_start(search, index, stages):
    search.create(index, articles(30))
    pipeline = stages().set_up()
    pipeline.catch_up()
    search.delete(index)
    pipeline.watcher.poll()
    assert "does not exist" in pipeline.queue.watching.problems[0]
    search.create(index, articles(30, first=100), shards=2)
    pipeline.catch_up()
    assert not faults(search.sources(index)) and not pipeline.queue.watching.problems


def test_a_load_with_refresh_off_is_left_alone_until_the_owner_refreshes(search, index, stages, monkeypatch):
    search.create(index, settings={"refresh_interval": -1})
    pipeline, before = stages().set_up(), refreshes(search, index)
    for number in range(5):
        search.put(f"{index}/_doc/{number}", article(number))
        pipeline.watcher.poll()
    assert refreshes(search, index) == before and pipeline.queue.backlog == 0
    search.post(f"{index}/_refresh")
    pipeline.catch_up()
    assert pipeline.queue.documents["enriched"] == 5

    search.put(f"{index}/_doc/last", article(9))
    pipeline.watcher.poll()
    assert pipeline.queue.backlog == 0
    monkeypatch.setattr(visibility, "QUIET_SECONDS", 0.2)
    pipeline.catch_up()
    assert not faults(search.sources(index))


def test_a_long_refresh_interval_is_respected(search, index, stages):
    search.create(index, settings={"refresh_interval": "5m"})
    pipeline, before = stages().set_up(), refreshes(search, index)
    for number in range(4):
        search.put(f"{index}/_doc/{number}", article(number))
        pipeline.watcher.poll()
    assert refreshes(search, index) == before + 1


def test_a_large_load_does_not_fill_redis(search, index, stages, monkeypatch):
    monkeypatch.setattr(watcher, "MOST_QUEUED", 20)
    search.create(index)
    pipeline = stages(batch_size=5).set_up()
    search.load(index, articles(150))
    pipeline.watcher.poll()
    pipeline.watcher.poll()
    assert pipeline.queue.backlog == 20 and pipeline.queue.watching.lag_operations == 130
    pipeline.catch_up()
    assert not faults(search.sources(index))


def test_rollover_behind_an_alias(search, index, stages):
    alias = f"{index}-alias"
    search.create(f"{index}-000001", aliases={alias: {"is_write_index": True}})
    pipeline = stages(index=alias).set_up()
    search.load(alias, articles(5))
    search.post(
        f"{alias}/_rollover", {"mappings": {"dynamic": "strict", "properties": {"text": {"type": "text"}}}}
    )
    search.load(alias, {"new": {"text": "Heat pumps"}})
    pipeline.catch_up()
    sources = search.sources(alias)
    assert len(sources) == 6 and not faults(sources)


def test_a_filtered_alias_leaves_other_documents_alone(search, index, stages):
    mappings = {"properties": {"views": {"type": "long"}}}
    search.create(
        index, mappings=mappings, aliases={f"{index}-few": {"filter": {"range": {"views": {"lt": 3}}}}}
    )
    pipeline = stages(index=f"{index}-few").set_up()
    search.load(index, articles(5))
    pipeline.catch_up()
    assert pipeline.backfill().total == 3
    assert sorted(faults(search.sources(index))) == ["3", "4"]


def test_a_pattern_takes_in_new_indices_and_passes_over_unsafe_ones(search, index, stages):
    pipeline = stages(index=f"{index}-*").set_up()
    search.create(f"{index}-good", articles(5))
    search.create(f"{index}-bad", articles(5), mappings={"_source": {"excludes": ["views"]}})
    pipeline.watcher.poll()
    pipeline.work()
    assert not faults(search.sources(f"{index}-good")) and len(faults(search.sources(f"{index}-bad"))) == 5
    assert "_source.excludes" in pipeline.queue.watching.problems[0]


@pytest.mark.all_engines
@pytest.mark.engines("opensearch")
def test_a_data_stream_across_a_rollover(search, index, stages):
    template = {
        "index_patterns": [index],
        "data_stream": {},
        "template": {"settings": {"number_of_replicas": 0}},
    }
    search.put(f"_index_template/{index}", template)
    search.put(f"_data_stream/{index}")
    pipeline = stages().set_up()
    for number in range(2):
        search.put(f"{index}/_create/{number}", article(number) | {"@timestamp": "2024-01-01"})
        search.post(f"{index}/_rollover")
    pipeline.catch_up()
    sources = search.sources(index)
    assert len(sources) == 2 and not faults(sources)


def test_a_shrunk_index_whose_sequence_numbers_repeat(search, index, stages):
    search.create(f"{index}-wide", articles(60), shards=6)
    search.put(f"{index}-wide/_settings", {"index.blocks.write": True})
    settings = {"number_of_shards": 1, "number_of_replicas": 0, "index.blocks.write": None}
    search.post(f"{index}-wide/_shrink/{index}", {"settings": settings})
    wait_until(lambda: search.get(f"_cluster/health/{index}")["status"] == "green")
    job = stages(batch_size=2).set_up().backfill()
    assert job.total == job.counts["enriched"] == 60
    assert not faults(search.sources(index))


def test_watchers_with_different_settings_do_not_fight(search, index, stages, redis_prefix):
    search.create(index)
    old, new = stages().set_up(), stages(top=3, redis_prefix=f"{redis_prefix}:other").set_up()
    search.load(index, articles(10))
    for pipeline in (old, new, old, new):
        pipeline.catch_up()
    assert new.queue.documents["enriched"] == 0 and not faults(search.sources(index))
    assert new.backfill().counts["enriched"] == 10
    old.catch_up()
    assert not faults(search.sources(index), top=3)


@pytest.mark.parametrize("watch", ["auto", "sweep"])
def test_a_missing_shard_is_reported_and_holds_up_no_other_index(search, index, stages, watch):
    search.create(f"{index}-well")
    pipeline = stages(index=f"{index}-*", watch=watch, sweep_seconds=0.1).set_up()
    one_of_two = {
        "number_of_shards": 2,
        "number_of_replicas": 0,
        "routing.allocation.total_shards_per_node": 1,
    }
    mappings = mapping.whole(pipeline.cluster.engine, pipeline.config)
    search.put(f"{index}-ill?wait_for_active_shards=0", {"settings": one_of_two, "mappings": mappings})
    wait_until(lambda: search.get(f"{index}-ill/_stats")["_shards"]["successful"])
    lines = [line for id_, source in articles(10).items() for line in ({"index": {"_id": id_}}, source)]
    assert search.post(f"{index}-ill/_bulk?timeout=100ms", lines)["errors"]
    search.load(f"{index}-well", articles(10))

    def is_done():
        pipeline.watcher.poll()
        pipeline.work()
        return not faults(search.sources(f"{index}-well"))

    wait_until(is_done, 20, explain=lambda: pipeline.queue)
    assert pipeline.queue.watching.problems == [f"some shards of {index}-ill are not available"]
    search.put(f"{index}-new?wait_for_active_shards=0", {"settings": one_of_two})
    set_up(pipeline.settings, pipeline.cluster, pipeline.store, strict=False)  # A worker can still start.
