"""Our mapping and its aliases, in indices that have fields of their own or copies of ours."""

import json

import pytest

from tests.support.enrichment import articles, faults
from worker import queries
from worker.cluster import stored
from worker.errors import UnsafeError

PUMPS = {"pumps": {"text": "An air source heat pump suits most houses. The air source heat pump is quiet."}}
AS_KEYWORDS = [{"strings": {"match_mapping_type": "string", "mapping": {"type": "keyword"}}}]
AS_TEXT = [{"strings": {"match_mapping_type": "string", "mapping": {"type": "text"}}}]


@pytest.fixture
def enriched(search, index, stages):
    """The stages of a pattern, and the sources of its first index, to copy into a second."""
    search.create(f"{index}-1", articles(5) | PUMPS)
    pipeline = stages(index=f"{index}-*").set_up()
    pipeline.backfill()
    return pipeline, search.sources(f"{index}-1")


def facet_counts(search, name, field="keyphrases.facets"):
    search.post(f"{name}/_refresh")
    answer = search.post(f"{name}/_search", {"aggs": {"all": {"terms": {"field": field, "size": 500}}}})
    return {it["key"]: it["doc_count"] for it in answer["aggregations"]["all"]["buckets"]}


@pytest.mark.all_engines
@pytest.mark.parametrize(
    "mappings",
    [{}, {"dynamic": False}, {"dynamic": "runtime"}, {"dynamic_templates": AS_KEYWORDS}],
    ids=["dynamic", "not dynamic", "runtime", "keywords"],
)
def test_copies_that_arrive_before_our_mapping_keep_working(search, index, enriched, mappings):
    if mappings.get("dynamic") == "runtime" and search.engine().startswith("opensearch"):
        mappings = {"dynamic": False}  # It has no runtime fields.
    pipeline, sources = enriched
    search.create(f"{index}-2", sources, mappings=mappings | {"properties": {"text": {"type": "text"}}})
    pipeline.catch_up()
    counts = facet_counts(search, f"{index}-1")
    assert facet_counts(search, f"{index}-2") == counts and search.sources(f"{index}-2") == sources
    with queries.Site(pipeline.settings) as site:
        assert {it.value: it.count / 2 for it in queries.find_facets(site, size=500)} == counts
        for keyword in ('"heat pump"', "[air source heat pump]", "heat pumps"):
            pages = queries.find_pages_for_keywords(site, [keyword]).pages
            assert [it.index for it in pages] == [f"{index}-1", f"{index}-2"]
    assert pipeline.backfill().counts["current"] == 12


def test_copies_that_were_mapped_beyond_use_are_told_the_way_out(search, index, enriched, stages, kp):
    _, sources = enriched
    search.create(f"{index}-2", sources, mappings={"dynamic_templates": AS_TEXT})
    with pytest.raises(UnsafeError, match="setup --print-mapping"):
        stages(index=f"{index}-*").set_up()

    search.delete(f"{index}-2")
    mappings = json.loads(kp("setup", "--print-mapping").stdout) | {"dynamic": "strict"}
    mappings["properties"] |= {"text": {"type": "text"}, "views": {"type": "long"}}
    search.create(f"{index}-2", sources, mappings=mappings)
    before = search.get(f"{index}-2/_mapping")
    stages(index=f"{index}-*").set_up()
    assert search.get(f"{index}-2/_mapping") == before
    assert facet_counts(search, f"{index}-2") == facet_counts(search, f"{index}-1")


@pytest.mark.all_engines
def test_the_documented_names_work_and_never_fail_a_write(search, index, stages):
    search.create(index, PUMPS)
    pipeline = stages().set_up()
    search.load(index, {"theirs": {"text": "Tea", "keyphrases": ["mine"]}})
    pipeline.backfill()
    assert search.sources(index)["theirs"]["keyphrases"] == ["mine"]
    words = "_keyphrases" if search.engine() == "opensearch-2" else "keyphrases"
    for query in (f"{words}.phrases.words:pump", 'keyphrases.phrases:"air source heat pump"'):
        assert search.post(f"{index}/_count", {"query": {"query_string": {"query": query}}})["count"] == 1


def test_the_owners_own_field_keyphrases_stays_theirs(search, index, stages, kp):
    search.create(index, {"1": PUMPS["pumps"] | {"keyphrases": "mine"}})
    assert "query _keyphrases.facets" in kp("setup").stdout
    pipeline = stages()
    pipeline.backfill()
    assert search.sources(index)["1"]["keyphrases"] == "mine"
    with queries.Site(pipeline.settings) as site:
        assert (
            {it.value: 1 for it in queries.find_facets(site)}
            == facet_counts(search, index, "_keyphrases.facets")
            != {}
        )


@pytest.mark.all_engines
def test_a_part_that_a_release_adds_needs_no_migration(search, index, stages, monkeypatch):
    search.create(index, articles(3))
    stages().set_up().backfill()
    part = stored.Part({"type": "keyword"}, lambda it: it.facets[:1])
    monkeypatch.setitem(stored.PARTS, "first", part)
    monkeypatch.setitem(stored.MAPPINGS, "first", part.mapping)
    assert stages().set_up().backfill().counts["enriched"] == 3
    assert sum(facet_counts(search, index, "keyphrases.first").values()) == 3

    monkeypatch.undo()  # A worker of the release before it takes the new part in its stride.
    assert stages().set_up().backfill().counts["current"] == 3 and not faults(search.sources(index))
