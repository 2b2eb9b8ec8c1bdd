"""Paging gives each hit once."""

import random

import pytest

from kp_core.errors import OptionError
from tests.support.enrichment import settings_of
from worker import queries
from worker.queries import Site, paging

pytestmark = pytest.mark.all_engines


def pages(site, query="", **options):
    found = queries.search(site, query, facets=0, **options)
    yield found
    while found.next:
        found = queries.search(site, query, facets=0, size=options["size"], cursor=found.next)
        yield found


def ids(pages):
    return [hit.id for page in pages for hit in page.hits]


@pytest.fixture
def pumps(search, site_env, index):
    """A site of 40 documents on three shards, many of which tie."""
    search.create(index, {str(n): {"text": "pump " * (n % 3 + 1)} for n in range(40)}, shards=3)
    with Site(settings_of(site_env, index=index)) as site:
        yield site


@pytest.mark.parametrize("query", ["", "pump"])
def test_each_hit_comes_once_while_documents_are_edited(search, index, pumps, query):
    chance = random.Random(0)
    for size in (2, 7, 20):
        seen = []
        for page in pages(pumps, query, size=size):
            seen += ids([page])
            edited = [page.hits[0].id, str(chance.randrange(40))]
            search.load(index, {id_: {"text": "pump " * chance.randint(1, 9)} for id_ in edited})
            assert len(page.hits) == size or not page.next
        assert sorted(seen, key=int) == [*map(str, range(40))]


def test_a_cursor_keeps_the_order_of_offsets_even_after_its_snapshot_has_expired(pumps):
    every = ids(pages(pumps, "pump", size=40))
    assert ids(pages(pumps, "pump", size=4, offset=5)) == every[5:]
    second = queries.search(pumps, "pump", size=4, cursor=queries.search(pumps, "pump", size=4).next)
    snapshot = paging._decode(second.next).snapshot
    if pumps.cluster.engine.is_opensearch:
        pumps.cluster.request("DELETE", "/_search/point_in_time", {"pit_id": [snapshot]})
    else:
        pumps.cluster.request("DELETE", "/_pit", {"id": snapshot})
    assert ids([queries.search(pumps, "pump", size=4, cursor=second.next)]) == every[8:12]


def test_paging_goes_past_the_engines_window(search, site_env, index):
    search.create(index, {str(n): {"text": "Tea"} for n in range(10_050)}, shards=2)
    found = ids(pages(Site(settings_of(site_env, index=index)), size=400, offset=9000))
    assert len(found) == len({*found}) == 1050


def test_later_pages_keep_to_the_alias_and_pass_over_a_closed_index(search, site_env, index, pumps):
    search.create(f"{index}-old", {"old": {"text": "pump"}})
    for name in (index, f"{index}-old"):
        search.put(f"{name}/_alias/{index}-public", {"filter": {"ids": {"values": [*"12345"]}}})
    public = Site(settings_of(site_env, index=f"{index}-public"))
    assert sorted(ids(pages(public, size=1))) == [*"12345"]
    of_all = [*pages(pumps, size=5)][1].next
    assert {*ids([queries.search(public, size=40, cursor=of_all)])} <= {*"12345"}
    search.post(f"{index}-old/_close")
    assert sorted(ids(pages(Site(settings_of(site_env, index=f"{index}-public")), size=2))) == [*"12345"]


def test_many_readers_share_a_few_snapshots(search, index, pumps):
    cursor = queries.search(pumps).next
    assert len({(*ids([queries.search(pumps, cursor=cursor)]),) for _ in range(30)}) == 1
    assert search.get(f"{index}/_stats/search")["_all"]["total"]["search"]["open_contexts"] <= 3 * 12


def test_a_damaged_cursor_is_refused(pumps):
    cursor = queries.search(pumps).next
    for wrong in ({"cursor": cursor[:-12]}, {"cursor": "é"}, {"cursor": cursor, "offset": 10}):
        with pytest.raises(OptionError, match="cursor"):
            queries.search(pumps, **wrong)
