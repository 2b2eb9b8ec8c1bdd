"""Our write never harms the owner's data, whichever way it is made."""

import pytest

from tests.support.enrichment import article, articles, faults, without_ours
from worker.cluster import stored
from worker.errors import UnsafeError

both_writes = pytest.mark.parametrize("versioning", ["auto", "internal"])


@pytest.fixture
def queued(search, index, stages):
    """A function that sets up an index, and returns its stages with three new documents queued."""

    def make(versioning="auto", **body):
        search.create(index, **body)
        pipeline = stages(versioning=versioning).set_up()
        search.load(index, articles(3))
        pipeline.watcher.poll()
        return pipeline

    return make


@pytest.mark.all_engines
@both_writes
def test_a_concurrent_edit_or_deletion_wins(search, index, queued, meanwhile, versioning):
    pipeline = queued(versioning)
    meanwhile(lambda: (search.put(f"{index}/_doc/0", article(77)), search.delete(f"{index}/_doc/1")))
    pipeline.work()
    sources = search.sources(index)
    assert without_ours(sources) == {"0": article(77), "2": article(2)}
    assert not faults(sources) and not pipeline.failures


@pytest.mark.all_engines
@both_writes
def test_a_deleted_index_is_not_created(search, index, queued, meanwhile, versioning):
    pipeline = queued(versioning)
    meanwhile(lambda: search.delete(index))
    pipeline.work()
    assert search.get(index, allow=[404])["status"] == 404
    assert pipeline.queue.documents["skipped"] == 3


def test_a_document_deleted_at_its_own_version_stays_deleted(search, index, queued, meanwhile):
    pipeline = queued("external")
    meanwhile(lambda: search.delete(f"{index}/_doc/1?version=1&version_type=external_gte"))
    pipeline.work()
    assert set(search.sources(index)) == {"0", "2"}


@pytest.mark.all_engines
@both_writes
def test_an_edit_leaves_no_old_phrases_or_scores(search, index, queued, versioning):
    pipeline = queued(
        versioning,
        mappings={"dynamic": "strict", "properties": {"text": {"type": "text"}, "views": {"type": "long"}}},
    )

    def hits(key):
        search.post(f"{index}/_refresh")
        query = {"dis_max": {"queries": stored.score_queries("keyphrases.bands", [key])}}
        return [hit["_id"] for hit in search.post(f"{index}/_search", {"query": query})["hits"]["hits"]]

    for text, present, absent in [
        ("Solar panels run on node.js.", ["solar panel", "node.js"], []),
        ("Heat pumps are efficient.", ["heat pump"], ["solar panel", "node.js"]),
        ("", [], ["heat pump"]),
    ]:
        search.post(f"{index}/_update/0", {"doc": {"text": text}})
        pipeline.catch_up()
        assert [hits(key) for key in present + absent] == [["0"]] * len(present) + [[]] * len(absent)
        assert not faults(search.sources(index))


def test_our_field_copied_along_is_renewed_or_completed(search, index, queued):
    pipeline = queued()
    pipeline.work()
    sources = search.sources(index)
    sources["0"]["text"] = article(99)["text"]
    del sources["1"]["_keyphrases"]["bands"], sources["2"]["_keyphrases"]["facets"]
    search.load(index, sources)
    pipeline.catch_up()
    assert not faults(search.sources(index))
    query = {"exists": {"field": "keyphrases.bands"}}
    assert search.post(f"{index}/_count", {"query": query})["count"] == 3


@pytest.mark.all_engines
@pytest.mark.engines("elasticsearch")
@both_writes
def test_vectors_left_out_of_the_source_survive(search, index, stages, versioning):
    vectors = {"dense": {"type": "dense_vector", "dims": 3}, "sparse": {"type": "sparse_vector"}}
    search.create(
        index, {"1": article(1) | {"dense": [1, 2, 3], "sparse": {"a": 2}}}, mappings={"properties": vectors}
    )
    pipeline = stages(versioning=versioning).set_up()
    for refresh in (True, False):  # From the index, then from the transaction log.
        if refresh:
            pipeline.backfill()
        else:
            search.post(f"{index}/_update/1", {"doc": article(2)})
            pipeline.catch_up()
        assert not faults(search.sources(index))
        nearest = {"knn": {"field": "dense", "query_vector": [1, 2, 3], "k": 1, "num_candidates": 1}}
        assert search.post(f"{index}/_search", nearest)["hits"]["total"]["value"] == 1
        assert search.post(f"{index}/_count", {"query": {"term": {"sparse": "a"}}})["count"] == 1


@pytest.mark.all_engines
@pytest.mark.engines("opensearch")
@pytest.mark.parametrize(
    ("versioning", "kind"), [("internal", "default"), ("internal", "final"), ("auto", "default")]
)
def test_ingest_pipelines_do_not_run_again(search, index, queued, versioning, kind):
    search.put(f"_ingest/pipeline/{index}", {"processors": [{"append": {"field": "runs", "value": "x"}}]})
    try:
        queued(versioning, settings={f"index.{kind}_pipeline": index}).work()
        sources = search.sources(index)
        assert not faults(sources) and all(source["runs"] == ["x"] for source in sources.values())
    finally:
        search.delete(f"_ingest/pipeline/{index}")


@pytest.mark.parametrize("settings", [{"index.final_pipeline": "enrich"}, {"index.gc_deletes": "0s"}])
def test_where_versions_cannot_be_kept_setup_asks_whose_they_are(search, index, stages, settings):
    search.create(index, settings=settings)
    before = search.get(index)
    with pytest.raises(UnsafeError, match="set `versioning`"):
        stages().set_up()
    with pytest.raises(UnsafeError, match="has external versions"):
        stages(versioning="external").set_up()
    assert search.get(index) == before
    stages(versioning="internal").set_up()


def test_a_document_that_the_cluster_rejects_is_set_aside_without_its_text(search, index, stages):
    loose = {"properties": {"views": {"type": "long", "ignore_malformed": True}}}
    search.create(index, articles(2) | {"bad": {"text": "Heat pumps", "views": "private"}}, mappings=loose)
    search.put(f"{index}/_mapping", {"properties": {"views": {"type": "long", "ignore_malformed": False}}})
    pipeline = stages().set_up()
    assert pipeline.backfill().counts == {"enriched": 2, "current": 0, "skipped": 0, "failed": 1}
    assert pipeline.failures == {"bad": "rejected"}
    assert b"private" not in b"".join(pipeline.store.call("HVALS", pipeline.store.key("failed")))


def test_large_documents_are_fetched_a_few_at_a_time(search, index, stages, monkeypatch):
    large = {f"large-{number}": {"text": article(number)["text"] * 100} for number in range(12)}
    search.create(index, articles(100) | large | {"huge": {"text": article(0)["text"] * 500}})
    pipeline, sizes = stages(batch_bytes=150_000).set_up(), []
    send = type(pipeline.cluster).raw

    def raw(cluster, method, target, body=None, **keywords):
        answer = send(cluster, method, target, body, **keywords)
        if target.endswith("_mget") and len(body["docs"]) > 1:
            sizes.append(len(answer))
        return answer

    monkeypatch.setattr(type(pipeline.cluster), "raw", raw)
    assert pipeline.backfill().counts["enriched"] == 113
    assert max(sizes) <= 150_000 and not faults(search.sources(index))
