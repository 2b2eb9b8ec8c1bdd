"""A document that the application enriched itself is searchable at once, and never written by a worker."""

import copy
import json

import pytest
from elasticsearch import Elasticsearch, helpers

from kp_core.errors import InputError
from tests.support.enrichment import article, articles, faults, settings_of
from worker.queries import Site, enrich_actions


@pytest.fixture
def site(kp):
    with Site(settings_of(kp.env, top=4)) as site:
        yield site


def bulk(search, index, actions):
    if search.engine().startswith("elasticsearch"):
        with Elasticsearch(search.url) as client:
            helpers.bulk(client, actions, index=index, refresh=True)
    else:  # The client refuses OpenSearch, so use only its reading of actions.
        lines = [it for action in actions for it in helpers.expand_action(action) if it is not None]
        parsed = [json.loads(it) if isinstance(it, str | bytes) else it for it in lines]
        assert not search.post(f"{index}/_bulk?refresh=true", parsed)["errors"]


@pytest.mark.parametrize("is_set_up", [True, False])
def test_the_workers_never_write_what_came_through_the_helper(search, index, stages, site, is_set_up):
    whole_update = {"title": "Tea", "text": "Green tea is grown in Japan."}
    actions = [
        *({"_id": id_, "_source": source} for id_, source in articles(520).items()),
        {"_op_type": "create", "_index": index, "_id": "flat", "text": ("Heat pumps", "Solar panels")},
        {"_id": "text", "_source": json.dumps(article(1))},
        json.dumps(article(2)).encode(),
        {"_op_type": "update", "_id": "3", "doc": whole_update},
        {"_op_type": "update", "_id": "4", "doc": {"views": -1}},
        {"_op_type": "delete", "_id": "5"},
    ]
    originals = copy.deepcopy(actions)
    if is_set_up:
        search.create(index)
        stages(top=4).set_up()
    enriched = list(enrich_actions(site, iter(actions)))
    if not is_set_up:
        search.create(index)
    bulk(search, index, enriched)
    assert actions == originals
    sources = search.sources(index)
    assert len(sources) == 522 and not faults(sources, top=4)

    writes = search.get(f"{index}/_stats/indexing")["_all"]["primaries"]["indexing"]["index_total"]
    pipeline = stages(top=4).set_up()
    pipeline.catch_up()
    assert pipeline.backfill().counts["current"] == 522
    assert search.get(f"{index}/_stats/indexing")["_all"]["primaries"]["indexing"]["index_total"] == writes
    assert (
        search.post(f"{index}/_count", {"query": {"term": {"keyphrases.phrases": "green tea"}}})["count"] == 1
    )


@pytest.mark.engines("elasticsearch")
@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ({"text": "Tea"}, "not one action"),
        (["{tea"], "not valid JSON"),
        ([{"_source": ["Tea"]}], "not list"),
        ([{"text": "Tea", "_keyphrases": "mine"}], "of its own"),
    ],
)
def test_a_bad_action_is_named(site, actions, cause):
    with pytest.raises(InputError, match=cause):
        list(enrich_actions(site, actions))
