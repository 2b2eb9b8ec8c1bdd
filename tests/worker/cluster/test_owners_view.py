"""What the owner's searches, reads and writes give is the same before and after enrichment."""

import json
import re

import pytest

from tests.support.enrichment import article, articles, faults
from tests.support.proxies import http_proxy
from worker.cluster.stored import MAPPINGS

pytestmark = pytest.mark.all_engines

WORDS = ["ok", "empty", "police", "fire", "australia", "government", "river", "minister", "rate", "test"]
VALUES = {
    "properties": {
        "code": {"type": "keyword"},
        "price": {"type": "double"},
        "at": {"type": "date", "format": "epoch_second"},
        "extra": {"type": "object", "enabled": False},
    }
}
MEMBERS = (
    '"code":1.10,"price":19.90,"at":1700000000.123,"extra":[1e400,0.12345678901234567890123,"\\ud800 }"]'
)
SOURCES = {
    "compact": f'{{"text":"Heat pumps in Z\\u00fcrich",{MEMBERS}}}'.encode(),
    "pretty": f' {{\n  "text" : "Heat pumps in Zürich", /* a */\r\n  "a":[\n1],{MEMBERS}\n}}\n'.encode(),
}


def owners_bytes(search, index, id_):
    source = search.raw("GET", f"{index}/_source/{id_}?routing=r")
    return re.sub(rb',"_keyphrases":\{.*?"stamp":"[\w.]+"\}', b"", source)


def count(search, index, query):
    search.post(f"{index}/_refresh")
    return search.post(f"{index}/_count", {"query": query})["count"]


def test_searches_that_name_no_field_give_the_same_hits(search, index, stages):
    search.create(index, articles(150) | {"blank": {"text": ""}})

    def results():
        search.post(f"{index}/_refresh")
        queries = [
            {kind: {"query": words}}
            for kind in ("query_string", "simple_query_string", "multi_match")
            for words in WORDS
        ] + [{"query_string": {"query": "river NOT ok"}}]
        bodies = [{"query": it, "size": 200, "_source": False, "explain": True} for it in queries]
        answers = search.post(f"{index}/_msearch", [line for body in bodies for line in ({}, body)])
        assert "keyphrases" not in json.dumps(answers)
        hits = [it["hits"]["hits"] for it in answers["responses"]]
        # Until they are merged away, the old copies of rewritten documents count in BM25's statistics. That
        # scales a word's scores alike.
        return [{it["_id"]: it["_score"] / each[0]["_score"] for it in each} for each in hits]

    before = results()
    stages().set_up().backfill()
    assert not faults(search.sources(index))
    assert results() == [pytest.approx(each, rel=1e-3) for each in before]
    assert sum(map(bool, before)) > 20
    assert count(search, index, {"term": {"keyphrases.status": "ok"}}) == 150
    if search.engine().startswith("opensearch"):
        assert search.post(f"{index}/_delete_by_query?q=ok")["deleted"] == len(before[0]) < 5


def test_external_versions_that_count_from_one_are_all_taken(search, index, stages):
    search.create(index, shards=2)
    pipeline = stages().set_up()

    def send(action, version):
        head = {"version": version, "version_type": "external"}
        pairs = [[{action: {"_id": str(n)} | head}, article(n + version)] for n in range(100)]
        lines = [line for pair in pairs for line in pair[: 1 if action == "delete" else 2]]
        assert not search.post(f"{index}/_bulk", lines)["errors"]

    for version in (1, 2, 3):
        send("index", version)
        pipeline.catch_up()
        found = search.post(f"{index}/_mget", {"ids": [str(n) for n in range(100)]})["docs"]
        assert {it["_version"] for it in found} == {version}
        assert not faults({it["_id"]: it["_source"] for it in found})
    send("delete", 4)
    pipeline.catch_up()
    assert not search.sources(index)


@pytest.mark.parametrize(("versioning", "version"), [("auto", 1), ("internal", 2)])
def test_values_keep_their_bytes_through_setup_and_the_write(search, index, stages, versioning, version):
    search.create(index, mappings=VALUES)
    for id_, source in SOURCES.items():
        search.put(f"{index}/_doc/{id_}?routing=r&refresh=true", source)
    pipeline = stages(versioning=versioning).set_up()
    assert {id_: search.raw("GET", f"{index}/_source/{id_}?routing=r") for id_ in SOURCES} == SOURCES

    assert pipeline.backfill().counts["enriched"] == 2
    assert {id_: owners_bytes(search, index, id_) for id_ in SOURCES} == SOURCES
    for query in ({"code": "1.10"}, {"at": "1700000000.123"}, {"keyphrases.phrases": "heat pump"}):
        assert count(search, index, {"term": query}) == 2
    for id_ in SOURCES:  # The application's own get-then-put.
        source = search.raw("GET", f"{index}/_source/{id_}?routing=r")
        assert search.put(f"{index}/_doc/{id_}?routing=r", source)["_version"] == version + 1


@pytest.mark.engines("elasticsearch")
def test_beside_a_vector_field_decimals_are_indexed_as_before(search, index, stages):
    """Elasticsearch 9.2 respells every source of such an index as it is read."""
    inner = {"type": "nested", "properties": {"size": {"type": "keyword"}}}
    more = {"dense": {"type": "dense_vector", "dims": 2}, "note": {"type": "text"}, "parts": inner}
    more |= {"label": {"type": "text", "fields": {"raw": {"type": "keyword"}}}}
    search.create(index, mappings={"properties": VALUES["properties"] | more})
    pipeline = stages().set_up()
    for id_, members in {
        "1": '"dense":[0.5,0.25],"code":[1.10,2.5,1.1],"label":3.50,"at":1700000000.123',
        "2": '"note":2.5,"parts":[{"size":4.5}]',
        "3": '"note":2.50',
    }.items():
        search.put(f"{index}/_doc/{id_}", f'{{"text":"Heat pumps",{members}}}'.encode())
    pipeline.catch_up()
    is_respelling = search.engine() != "elasticsearch-8"
    assert pipeline.failures == ({"3": "refused"} if is_respelling else {})
    assert faults(search.sources(index)) == list(pipeline.failures)
    terms = [("code", "1.10"), ("code", "1.1"), ("code", "2.5"), ("label", "3.50"), ("label.raw", "3.50")]
    for field, value in [*terms, ("at", "1700000000.123"), ("note", "2.5"), ("note", "2.50")]:
        assert count(search, index, {"term": {field: value}}) == 1, (field, value)
    assert count(search, index, {"exists": {"field": "dense"}}) == 1


@pytest.mark.engines("elasticsearch")
def test_vectors_survive_behind_a_proxy_that_drops_the_product_header(search, index, stages):
    def without_header(request, forward):
        answer = forward()
        request.passed_on.pop("x-elastic-product", None)
        return answer

    search.create(index, mappings={"properties": {"dense": {"type": "dense_vector", "dims": 3}}})
    search.put(
        f"{index}/_doc/1?version=7&version_type=external&refresh=true", article(1) | {"dense": [1, 2, 3]}
    )
    nearest = {"knn": {"field": "dense", "query_vector": [3, 2, 2], "k": 1, "num_candidates": 1}}
    [before] = search.post(f"{index}/_search", nearest | {"version": True})["hits"]["hits"]
    with http_proxy(search.url, without_header) as port:
        pipeline = stages(elasticsearch_url=f"http://127.0.0.1:{port}").set_up()
        assert pipeline.cluster.engine.name == "Elasticsearch"
        pipeline.backfill()
    assert not faults(search.sources(index))
    [after] = search.post(f"{index}/_search", nearest | {"version": True})["hits"]["hits"]
    assert (after["_score"], after["_version"]) == (pytest.approx(before["_score"]), 7)


def test_a_copy_into_a_dynamic_mapping_takes_every_document(search, index, stages):
    search.create(index, articles(300))
    stages().set_up().backfill()
    sources, copy = search.sources(index), f"{index}-copy"
    search.create(copy)
    if search.engine().startswith("opensearch"):
        assert not search.post("_reindex", {"source": {"index": index}, "dest": {"index": copy}})["failures"]
    else:  # The minimal Elasticsearch has no reindex.
        search.load(copy, sources)
    assert search.sources(copy) == sources
    assert len(search.get(f"{copy}/_field_caps?fields=_keyphrases.*")["fields"]) <= 2 * len(MAPPINGS) + 1
