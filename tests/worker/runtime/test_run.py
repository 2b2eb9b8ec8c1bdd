"""The main job, through the real commands and real Celery workers."""

import json
import textwrap

import pytest

from kp_core import Fields
from tests.support.enrichment import (
    article,
    articles,
    faults,
    start_worker,
    state_of,
    wait_for_enrichment,
    without_ours,
)
from tests.support.waiting import wait_until
from worker.local.server import free_port

ODD = {
    "empty": ({"body": ""}, "empty"),
    "missing": ({"views": 1}, "empty"),
    "null": ({"body": None}, "empty"),
    "number": ({"body": 42}, "not_text"),
    "object": ({"body": {"a": "b"}}, "not_text"),
    "surrogate": ({"body": "Heat pumps \ud800 are efficient."}, "ok"),
    "a/b c?é": ({"headline": "Solar panels", "parts": [{"text": ["Heat pumps.", "Wind farms."]}]}, "ok"),
}


@pytest.mark.all_engines
def test_ids_from_every_kind_of_producer_become_keyphrase_fields(
    search, index, kp, redis_client, redis_prefix
):
    sources = {str(n): {"body": article(n)["text"]} for n in range(12)} | {k: v[0] for k, v in ODD.items()}
    search.create(index, sources, shards=4, mappings={"dynamic": False})
    for id_ in ("routed", "routing-left-out"):
        sources[id_] = {"body": "Tidal power stations"}
        search.put(f"{index}/_doc/{id_}?routing=tenant&refresh=true", sources[id_])
    kp.env |= {"KP_TEXT_FIELDS": "body,parts.text", "KP_TITLE_FIELD": "headline", "KP_WATCH": "off"}
    assert f"{index}: body, parts.text -> _keyphrases" in kp("setup").stdout

    bad = [b"\xff", b"", b'{"id": ', b'{"id": [1]}', b"x" * 600, "unknown", '{"id": "1", "index": "no such"}']
    good = [
        "0",
        "0",
        json.dumps({"index": index, "id": 1}),
        json.dumps({"id": "routed", "routing": "tenant"}),
    ]
    redis_client.rpush(f"{redis_prefix}:ingest", *bad, *good, "routing-left-out", *ODD)
    assert "No worker is running" in kp("enqueue", "2", "3", "-", input="4\r\n5\r\n").stderr
    program = (
        "import worker; worker.enqueue([6, 7]); worker.enqueue('8'); worker.enqueue_task.delay([9, 10, 11])"
    )
    kp("-c", program, program="python")
    worker = start_worker(kp)

    stored = wait_for_enrichment(search, index, fields=Fields(("body", "parts.text"), "headline"))
    assert without_ours(stored) == sources
    assert {id_: stored[id_]["_keyphrases"]["status"] for id_ in ODD} == {k: v[1] for k, v in ODD.items()}
    assert {"solar panel", "heat pump", "wind farm"} <= set(stored["a/b c?é"]["_keyphrases"]["phrases"])
    wait_until(lambda: state_of(kp).dead_letters == len(bad))
    reasons = sorted(it["reason"] for it in json.loads(kp("failed", "--json").stdout))
    assert reasons == ["malformed"] * 5 + ["not_found", "unknown_index"]

    search.put(f"{index}/_doc/unknown", {"body": "Heat pumps"})
    assert kp("failed", "--replay", "--reason", "not_found").stdout == "Replayed 1.\n"
    wait_until(lambda: "_keyphrases" in search.get(f"{index}/_doc/unknown")["_source"])
    worker.stop()
    assert worker.returncode == 0 and "Traceback" not in worker.output()
    assert state_of(kp).backlog == 0 and not state_of(kp).workers


def test_plain_celery_serves_several_indices_from_one_file(
    search, index, kp, tmp_path, redis_client, redis_prefix
):
    search.create(f"{index}-a")
    for number in (1, 2):
        search.create(
            f"{index}-b{number}", {f"old{number}": {"body": "Heat pumps"}}, aliases={f"{index}-b": {}}
        )
    config = f"""
        [[indices]]
        name = "{index}-a"
        [[indices]]
        name = "{index}-b"
        text_fields = ["body"]
        target_field = "topics"
        top = 2
    """
    (tmp_path / "kp.toml").write_text(textwrap.dedent(config))
    kp.env |= {"KP_CONFIG": tmp_path / "kp.toml", "KP_INDEX": ""}
    start_worker(kp, "-A", "worker", "worker", program="celery")
    search.load(f"{index}-a", articles(20))
    search.load(f"{index}-b1", {"new": {"body": article(3)["text"]}})
    entries = [{"index": f"{index}-b", "id": "old1"}, {"index": f"{index}-b2", "id": "old2"}]
    redis_client.rpush(f"{redis_prefix}:ingest", *map(json.dumps, entries))
    wait_for_enrichment(search, f"{index}-a")
    wait_for_enrichment(search, f"{index}-b", fields=Fields(("body",)), target="topics", top=2)


@pytest.mark.engines("opensearch-3")
def test_older_settings_stand_back_until_the_newer_worker_leaves(search, index, kp):
    search.create(index, articles(200))
    old = start_worker(kp)
    new = start_worker(kp, "run", "--top", 3)
    wait_until(lambda: "Leaving" in old.output())
    done = kp("backfill", "--top", 3, "--alpha", 1)
    assert "200 enriched" in done.stdout and "differ from this command's: alpha." in done.stderr
    assert not faults(search.sources(index), top=3)
    new.stop()
    search.load(index, {"later": article(1)})
    wait_until(
        lambda: (
            faults(search.sources(index), top=3) == ["later"] and "later" not in faults(search.sources(index))
        )
    )
    assert state_of(kp).queues[0].documents["enriched"] == 201


@pytest.mark.engines("opensearch-3")
@pytest.mark.parametrize(
    ("command", "env", "status", "words"),
    [
        ("setup", {"KP_ELASTICSEARCH_URL": "http://me:hunter2@127.0.0.1:{port}"}, 3, "KP_ELASTICSEARCH_URL"),
        ("setup", {"KP_REDIS_URL": "redis://:hunter2@127.0.0.1:{port}"}, 3, "KP_REDIS_URL"),
        ("failed", {"KP_REDIS_URL": "redis://127.0.0.1:{port}"}, 3, "cannot reach Redis"),
        ("run", {}, 2, "does not exist"),
        ("run", {"KP_ALPHA": "2"}, 2, "alpha"),
        ("backfill", {"KP_INDEX": ""}, 2, "no index is named"),
    ],
)
def test_a_server_that_is_down_or_a_wrong_setting_gets_one_line(kp, command, env, status, words):
    done = kp(
        command, env={name: value.format(port=free_port()) for name, value in env.items()}, status=status
    )
    assert words in done.stderr and done.stderr.count("\n") == 1 and "hunter2" not in done.stderr
