"""The state in Redis belongs to one cluster, and each queue to one index and target field."""

import pytest

from tests.support.enrichment import (
    articles,
    faults,
    settings_of,
    start_worker,
    state_of,
    wait_for_enrichment,
)
from tests.support.waiting import wait_until
from worker.errors import UnsafeError
from worker.queue.installation import forget, join
from worker.queue.store import Store
from worker.references import ClusterIdentity

pytestmark = pytest.mark.engines("elasticsearch-9")


def test_a_second_cluster_is_refused_until_it_takes_over(search, index, kp, shared_search):
    other = shared_search("opensearch-3")
    if other.url == search.url:
        pytest.skip("needs two clusters")
    search.create(index)
    other.create(index)
    elsewhere, worker = {"KP_ELASTICSEARCH_URL": other.url}, start_worker(kp)
    for command in ("setup", "run", "backfill", "status"):
        done = kp(command, env=elsewhere, status=4)
        assert "its own KP_REDIS_PREFIX" in done.stdout + done.stderr
    kp("setup", env={"KP_ELASTICSEARCH_URL": search.url.replace("127.0.0.1", "localhost")})

    kp("setup", "--take-over", env=elsewhere)
    wait_until(lambda: "another cluster" in worker.output())
    search.load(index, articles(5))
    worker.stop()
    kp("setup", "--take-over")
    start_worker(kp)
    wait_for_enrichment(search, index)
    other.remove_all(index)


def test_a_cluster_that_was_built_again_at_the_same_address_needs_no_flag(kp):
    settings = settings_of(kp.env)
    store = Store(settings)
    first = join(store, ClusterIdentity("one", "here"), settings.indices)
    join(store, ClusterIdentity("two", "here"), settings.indices)
    with pytest.raises(UnsafeError, match="another cluster"):
        first.confirm(store)
    with pytest.raises(UnsafeError, match="privilege monitor"):
        join(store, ClusterIdentity("", "there"), settings.indices)


def test_two_target_fields_of_one_index_each_get_every_document(search, index, kp, stages, redis_client):
    search.create(index, articles(2, first=100))
    first = stages().set_up()
    second = stages(target_field="_topics").set_up()
    search.load(index, articles(20))
    first.catch_up()
    second.catch_up()
    for target in ("_keyphrases", "_topics"):
        assert sorted(faults(search.sources(index), target=target)) == ["100", "101"]

    workers = [start_worker(kp), start_worker(kp, env={"KP_TARGET_FIELD": "_topics"})]
    redis_client.rpush(first.store.key("ingest"), "100", "101")
    for target in ("_keyphrases", "_topics"):
        wait_for_enrichment(search, index, target=target)
        assert "Working." in kp("status", "--target-field", target).stdout
    for worker in workers:
        worker.stop()

    longer = first.store.key("other", "tasks")
    redis_client.set(longer, 1)
    kp("enqueue", "1")
    forget(first.store, second.config)
    assert not redis_client.keys(f"*{first.store.key('*')}#*") and first.queue.documents["enriched"]
    forget(first.store, first.config)
    assert redis_client.keys(f"*{first.store.key('*')}") == [longer.encode()]


def test_a_bare_id_keeps_its_index_whichever_worker_started_last(
    search, index, kp, redis_client, redis_prefix
):
    one, two = f"{index}-1", f"{index}-2"
    for name in (one, two):
        search.create(name, articles(2))
    kp("setup", "--index", one)
    assert f"Bare IDs belong to {one}" in kp("setup", "--index", two).stdout
    kp.env["KP_INDEX"] = two
    start_worker(kp)
    redis_client.rpush(f"{redis_prefix}:ingest", "0")
    wait_until(lambda: any(it.name == one and it.backlog for it in state_of(kp).queues))
    assert f"1 IDs wait for {one}, which no worker serves" in kp("status", status=5).stdout

    start_worker(kp, env={"KP_INDEX": f"{two},{one}"})
    redis_client.rpush(f"{redis_prefix}:ingest", "1")
    wait_for_enrichment(search, one)
    assert len(faults(search.sources(two))) == 2
