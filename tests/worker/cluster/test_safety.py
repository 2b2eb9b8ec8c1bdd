"""An index is refused, untouched, wherever writing to it would lose data or could not work."""

import pytest

from tests.support.enrichment import articles, faults
from worker.cluster import stored
from worker.cluster.indices import Index
from worker.cluster.safety import check
from worker.errors import SettingsError, UnsafeError

STAMP = {"type": "keyword", "meta": {stored.FORMAT_KEY: "3"}}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"mappings": {"_source": {"excludes": ["views"]}}}, "_source.excludes"),
        ({"mappings": {"_source": {"includes": ["text"]}}}, "_source.includes"),
        ({"mappings": {"_source": {"enabled": False}}}, "_source disabled"),
        ({"mappings": {"properties": {"_keyphrases": {"type": "keyword"}}}}, "KP_TARGET_FIELD"),
        ({"mappings": {"properties": {"_keyphrases": {"properties": {"stamp": STAMP}}}}}, "upgrade"),
        ({"settings": {"index.mapping.total_fields.limit": 4}}, "does not take the mapping"),
    ],
)
def test_setup_refuses_and_changes_nothing(search, index, stages, body, cause):
    search.create(index, articles(2), **body)
    before = search.get(f"{index}/_mapping")
    with pytest.raises(UnsafeError, match=cause):
        stages().set_up()
    assert search.get(f"{index}/_mapping") == before


@pytest.mark.engines("opensearch-3")
@pytest.mark.parametrize("setting", ["index.derived_source.enabled", "index.append_only.enabled"])
def test_opensearch_indices_that_cannot_be_updated_faithfully(search, index, stages, setting):
    search.create(index, settings={setting: True})
    with pytest.raises(UnsafeError, match="reindex"):
        stages().set_up()


@pytest.mark.parametrize(
    "settings",
    [
        {"index.mapping.source.mode": "SYNTHETIC"},
        {"index.mode": "logsdb"},
        {"index.mode": "time_series"},
        {"index.mode": "columnar"},
        {"index.mapping.source.mode": "columnar_stored"},
        {"index.disable_sequence_numbers": "true"},
        {"index.xpack.ccr.following_index": "true"},
    ],
)
@pytest.mark.engines("elasticsearch-9")
def test_settings_of_the_full_elasticsearch(stages, settings):
    pipeline = stages()
    with pytest.raises(UnsafeError):
        check(pipeline.cluster, Index("logs", settings, {}), pipeline.config)


def test_a_field_that_only_the_documents_show_is_not_taken(search, index, stages):
    search.create(index, {"1": {"text": "Heat pumps", "_keyphrases": "mine"}}, mappings={"dynamic": False})
    with pytest.raises(UnsafeError, match="of their own"):
        stages().set_up()
    stages(target_field="topics").set_up().backfill()
    sources = search.sources(index)
    assert sources["1"]["_keyphrases"] == "mine" and not faults(sources, target="topics")


def test_a_document_with_its_own_content_in_our_object_is_set_aside(search, index, stages):
    search.create(index)
    pipeline = stages().set_up()
    theirs = {"text": "Heat pumps", "_keyphrases": {"phrases": ["mine"], "author": "me"}}
    search.load(index, {"theirs": theirs} | articles(2))
    pipeline.catch_up()
    assert pipeline.failures == {"theirs": "field_in_use"}
    sources = search.sources(index)
    assert sources.pop("theirs") == theirs and not faults(sources)


def test_a_wrong_text_field_is_named_with_the_right_one(search, index, stages):
    search.create(index, {"1": {"body": "Heat pumps"}})
    with pytest.raises(UnsafeError, match="no field text: set KP_TEXT_FIELDS to some of body"):
        stages().set_up()


def test_a_missing_or_blocked_index_is_named(search, index, stages):
    with pytest.raises(SettingsError, match="does not exist"):
        stages().set_up()
    search.create(index, settings={"index.blocks.write": True})
    with pytest.raises(UnsafeError, match="lift the block"):
        stages().set_up()


def test_workers_check_an_index_that_was_recreated_with_a_batch_queued(search, index, stages):
    search.create(index)
    pipeline = stages().set_up()
    search.load(index, articles(3))
    pipeline.watcher.poll()
    search.delete(index)
    search.create(index, articles(3), mappings={"_source": {"excludes": ["views"]}})
    pipeline.work()
    assert set(pipeline.failures.values()) == {"refused"}
    assert search.post(f"{index}/_count?q=views:2")["count"] == 1
    assert all("_keyphrases" not in source for source in search.sources(index).values())


@pytest.mark.engines("opensearch-3")
def test_a_redis_that_may_evict_or_is_too_new_is_refused(search, index, kp, new_redis, stages):
    search.create(index)
    refusal = kp("setup", env={"KP_REDIS_URL": new_redis({"maxmemory-policy": "allkeys-lru"}).url}, status=4)
    assert "noeviction" in refusal.stderr and refusal.stderr.count("\n") == 1
    pipeline = stages()
    pipeline.store.call("HSET", pipeline.store.key("meta"), "format", 2)
    with pytest.raises(UnsafeError, match="upgrade"):
        pipeline.set_up()
