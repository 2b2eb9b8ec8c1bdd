"""Each hazard of writing a whole source back, with the worker held up at the worst moment."""

import os
import signal
import threading
import time

import pytest

from tests.support.enrichment import Stages, article, articles, faults, start_worker, without_ours
from tests.support.proxies import http_proxy
from tests.support.servers import unique_name
from tests.support.tls import PASSWORD, Authority, SecureElasticsearch
from tests.support.waiting import wait_until
from worker.cluster import versions, writes
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index
from worker.errors import UnsafeError

PRETTY = b'{\n  "text": "Heat pumps are efficient."\n}\n'


@pytest.fixture
def before_request(monkeypatch):
    """`before_request(action)` runs the action once, after every check, just as a source is sent."""

    def arrange(action):
        send = Cluster.raw

        def raw(cluster, *arguments, **keywords):
            if keywords.get("pipeline") == "_none":
                monkeypatch.setattr(Cluster, "raw", send)
                action()
            return send(cluster, *arguments, **keywords)

        monkeypatch.setattr(Cluster, "raw", raw)

    return arrange


@pytest.mark.all_engines
@pytest.mark.parametrize("versioning", ["auto", "internal"])
@pytest.mark.parametrize("old", [article(0), PRETTY], ids=["one line", "line breaks"])
def test_a_late_write_misses_an_index_that_was_made_again(
    search, index, stages, before_request, versioning, old
):
    def make_again():
        search.delete(index)
        search.create(index, {"0": article(50)})

    search.create(index)
    pipeline = stages(versioning=versioning).set_up()
    search.put(f"{index}/_doc/0", old)
    before_request(make_again)
    pipeline.catch_up()
    sources = search.sources(index)
    assert without_ours(sources) == {"0": article(50)} and not faults(sources) and not pipeline.failures


def test_a_source_with_line_breaks_yields_to_an_edit_and_creates_no_index(
    search, index, stages, before_request
):
    search.create(index)
    pipeline = stages().set_up()
    search.put(f"{index}/_doc/0", PRETTY)
    before_request(lambda: search.put(f"{index}/_doc/0", article(50)))
    pipeline.catch_up()
    assert without_ours(search.sources(index)) == {"0": article(50)}

    search.put(f"{index}/_doc/0", PRETTY)
    before_request(lambda: search.delete(index))
    pipeline.watcher.poll()
    pipeline.work()
    assert search.get(f"{index}*") == {}


def test_losing_the_alias_loses_no_document(search, index, stages, before_request):
    search.create(index, articles(3))
    before_request(lambda: search.delete(f"{index}/_alias/{next(iter(search.get(index)[index]['aliases']))}"))
    assert stages().set_up().backfill().counts["enriched"] == 3


def test_a_copy_of_the_index_that_has_our_alias_gets_no_write(
    search, index, stages, before_request, monkeypatch
):
    monkeypatch.setattr(writes, "_ASK_AGAIN_SECONDS", 0)
    search.create(index, articles(3))
    before_request(lambda: search.create(f"{index}-copy", aliases=search.get(index)[index]["aliases"]))
    assert stages().set_up().backfill().counts["enriched"] == 3 and not search.sources(f"{index}-copy")


@pytest.mark.engines("elasticsearch-9")
def test_vectors_survive_the_clusters_upgrade_under_a_running_worker(search, index, stages):
    def older_at_first(request, forward):
        if is_older:
            request.path = request.path.replace("_source_exclude_vectors", "_unknown")
        return forward()

    is_older, mappings = True, {"properties": {"dense": {"type": "dense_vector", "dims": 2}}}
    search.create(f"{index}-1", articles(1))
    with http_proxy(search.url, older_at_first) as port:
        pipeline = stages(elasticsearch_url=f"http://127.0.0.1:{port}", index=f"{index}-*").set_up()
        assert pipeline.backfill().counts["enriched"] == 1
        is_older = False
        search.create(f"{index}-2", {"1": article(1) | {"dense": [1, 2]}}, mappings=mappings)
        assert pipeline.backfill().counts["enriched"] == 1
    assert search.post(f"{index}-2/_count?q=_exists_:dense")["count"] == 1


@pytest.mark.all_engines
def test_a_repeated_version_is_not_overwritten(search, index, stages, monkeypatch):
    target = f"{index}/_doc/0?version=5&version_type=external_gte"
    search.create(index)
    pipeline, look = stages().set_up(), writes.unchanged
    search.put(target, article(0))

    def repeat_then_look(*arguments):
        monkeypatch.setattr(writes, "unchanged", look)
        search.put(target, article(50))
        return look(*arguments)

    monkeypatch.setattr(writes, "unchanged", repeat_then_look)
    pipeline.catch_up()
    sources = search.sources(index)
    assert without_ours(sources) == {"0": article(50)} and not faults(sources)


def forget_and_make_again(search, index, seconds):
    """Delete the documents 0 and 1, and index 1 anew once the shard has forgotten its version."""
    for id_ in "01":
        search.delete(f"{index}/_doc/{id_}")
    time.sleep(seconds + 0.5)  # The shard's clock ticks five times a second.
    assert search.put(f"{index}/_doc/1", article(50))["_version"] == 1


@pytest.mark.all_engines
def test_a_stall_before_the_last_check_writes_nothing(search, index, stages, monkeypatch):
    monkeypatch.setattr(versions, "LEAST_TOMBSTONE_SECONDS", 1)
    search.create(index, settings={"gc_deletes": "1s"})
    pipeline, look = stages().set_up(), writes.unchanged
    search.load(index, articles(2))

    def look_then_stall(*arguments):
        monkeypatch.setattr(writes, "unchanged", look)
        same = look(*arguments)
        forget_and_make_again(search, index, 1)
        search.put(f"{index}/_settings", {"gc_deletes": "60s"})
        return same

    monkeypatch.setattr(writes, "unchanged", look_then_stall)
    pipeline.catch_up()
    assert without_ours(search.sources(index)) == {"1": article(50)} and not pipeline.failures


class Hold:
    """For a proxy: keeps the first write of a source back until `released`, and then notes its answer."""

    def __init__(self):
        self.arrived, self.released, self.answer = threading.Event(), threading.Event(), None

    def __call__(self, request, forward):
        if "pipeline=_none" not in request.path or self.arrived.is_set():
            return forward()
        self.arrived.set()
        self.released.wait(60)
        self.answer = forward()
        return self.answer


def test_a_write_that_we_gave_up_on_is_not_carried_out(search, index, stages, monkeypatch):
    monkeypatch.setattr(versions, "LEAST_TOMBSTONE_SECONDS", 1)
    search.create(index, articles(2), settings={"gc_deletes": "1s"})
    with http_proxy(search.url, hold := Hold()) as port:
        pipeline = stages(elasticsearch_url=f"http://127.0.0.1:{port}", request_timeout_seconds=2).set_up()
        assert pipeline.backfill().counts["enriched"] == 2
        forget_and_make_again(search, index, 1)
        hold.released.set()
        wait_until(lambda: hold.answer)
    assert search.sources(index) == {"1": article(50)}


@pytest.mark.engines("elasticsearch-9")
def test_a_worker_frozen_as_its_write_leaves_undoes_or_reports_it(search, index, kp, stages):
    hold = Hold()
    search.create(index, settings={"gc_deletes": f"{versions.LEAST_TOMBSTONE_SECONDS}s"})
    pipeline = stages().set_up()
    search.load(index, articles(2))
    with http_proxy(search.url, hold) as port:
        worker = start_worker(
            kp, env={"KP_ELASTICSEARCH_URL": f"http://127.0.0.1:{port}", "KP_CONCURRENCY": 1}
        )
        assert hold.arrived.wait(60)
        os.killpg(worker.pid, signal.SIGSTOP)
        forget_and_make_again(search, index, versions.LEAST_TOMBSTONE_SECONDS)
        pipeline.catch_up()  # Another worker takes over the batch.
        hold.released.set()
        wait_until(lambda: search.get(f"{index}/_doc/0", allow=[404])["found"])
        os.killpg(worker.pid, signal.SIGCONT)
        wait_until(lambda: pipeline.failures, explain=worker.output)
        pipeline.catch_up()
    assert set(search.sources(index)) == {"1"} and pipeline.failures == {"1": "overran"}
    assert "index it again" in kp("failed", "--json").stdout
    search.put(f"{index}/_doc/0?version=2&version_type=external", article(0))  # The undoing took no version.


@pytest.mark.engines("elasticsearch-9")
def test_an_index_with_inference_keeps_the_partial_update(stages):
    mappings = {"properties": {"a": {"properties": {"b": {"inference_id": ".elser-2-elasticsearch"}}}}}
    index, ordinary = Index("i", {}, mappings), Index("i", {}, {"properties": {"inference_id": {}}})
    assert versions.choose(ordinary, stages().config) is versions.Method.SAME_VERSION
    assert versions.choose(index, stages(versioning="internal").config) is versions.Method.UPDATE
    with pytest.raises(UnsafeError, match=r"inference.*set `versioning`"):
        versions.choose(index, stages().config)


def role(**limits):
    privileges = [
        "read",
        "write",
        "view_index_metadata",
        "monitor",
        "maintenance",
        "indices:admin/mapping/put",
    ]
    return {"cluster": ["monitor"], "indices": [{"names": ["kp-*"], "privileges": privileges, **limits}]}


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    """Field security needs a trial licence. Neither user may add an alias."""
    authority = Authority(tmp_path_factory.mktemp("authority"))
    roles = {"whole": role(), "partial": role(field_security={"grant": ["*"], "except": ["views"]})}
    server = SecureElasticsearch("elasticsearch-9", authority, roles)
    server.settings["xpack.license.self_generated.type"] = "trial"
    with server:
        wait_until(lambda: server.admin.get("_license", allow=[404]).get("license"))
        yield server, authority


@pytest.fixture
def acting_as(secured, redis_url, redis_prefix):
    server, authority = secured
    env = {"KP_ELASTICSEARCH_URL": server.url, "KP_ELASTICSEARCH_CA_FILE": authority.ca_file}
    env |= {"KP_REDIS_URL": redis_url, "KP_REDIS_PREFIX": redis_prefix, "KP_INDEX": unique_name()}
    env |= {"KP_ELASTICSEARCH_PASSWORD": PASSWORD}
    return server.admin, env["KP_INDEX"], lambda user: Stages(env, elasticsearch_username=user)


def test_a_view_with_hidden_fields_is_never_written_back(acting_as):
    admin, index, stages = acting_as
    admin.create(index, articles(3))
    with pytest.raises(UnsafeError, match="field or document security"):
        stages("partial").set_up()
    stages("whole").set_up()
    pipeline = stages("partial")
    assert pipeline.backfill().counts["failed"] == 3 and set(pipeline.failures.values()) == {"refused"}
    assert admin.sources(index) == articles(3)


def test_without_the_alias_a_write_into_a_new_index_is_undone_or_reported(acting_as, before_request):
    def make_again():
        admin.delete(index)
        admin.create(index, {"1": article(50)})

    admin, index, stages = acting_as
    admin.create(index, articles(2))
    admin.put(f"{index}/_doc/pretty", PRETTY)
    pipeline = stages("whole").set_up()
    assert pipeline.backfill().counts["enriched"] == 3 and not admin.get(index)[index]["aliases"]
    before_request(make_again)
    pipeline.backfill(force=True)
    assert set(admin.sources(index)) == {"1"} and pipeline.failures == {"1": "overran"}
