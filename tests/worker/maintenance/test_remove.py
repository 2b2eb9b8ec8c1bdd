"""`remove` leaves the owner's index as if we had never been there, but for the mapping."""

import pytest
from click.testing import CliRunner

from kp_core.model import Model
from tests.support.enrichment import article, articles, start_worker
from worker.cli import main
from worker.cluster import format1, stored
from worker.cluster.writes import Writer
from worker.models.registry import Registry
from worker.queries import Ad, Site, load_ads

ODD = {
    "empty": b"{ }",
    "pretty": b'{\n  "text": "Heat pumps",\n  "price": 19.90\n}\n',
    "theirs": b'{"text":"Tea","keyphrases":{"phrases":["mine"]}}',
}


def as_stored(search, index):
    """Each document's bytes and version."""
    search.post(f"{index}/_refresh")
    hits = search.post(f"{index}/_search", {"size": 100, "version": True, "_source": False})["hits"]["hits"]
    targets = {
        f"{it['_index']}/_source/{it['_id']}?routing={it.get('_routing', it['_id'])}": it for it in hits
    }
    return {target: (search.raw("GET", target), it["_version"]) for target, it in targets.items()}


def run(kp, *arguments, **options):
    return CliRunner().invoke(main, arguments, env={k: str(v) for k, v in kp.env.items()}, **options)


@pytest.mark.all_engines
def test_every_source_comes_back_to_the_byte_even_after_an_interruption(
    search, index, kp, stages, redis_client, redis_prefix, monkeypatch
):
    search.create(index, articles(30), shards=2)
    for id_, source in ODD.items():
        search.put(f"{index}/_doc/{id_}?routing=r&version=7&version_type=external", source)
    before = as_stored(search, index)
    stages().set_up().backfill()
    enriched = as_stored(search, index)
    assert all(b"_keyphrases" in source for source, _ in enriched.values())

    for answer in ("n\n", ""):
        declined = run(kp, "remove", input=answer)
        assert declined.exit_code == 1 and index in declined.stderr and "--yes" in declined.stderr
    assert as_stored(search, index) == enriched

    def write_then_interrupt(*arguments):
        yield from write(*arguments)
        raise KeyboardInterrupt

    write = Writer.write
    kp.env["KP_BATCH_SIZE"] = 10
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "write", write_then_interrupt)
        interrupted = run(kp, "remove", input="y\n")
    assert interrupted.exit_code == 130 and "again to go on" in interrupted.stderr

    done = kp("remove", "--yes")
    assert (
        "removing, 0 of 23" in done.stderr
        and "23 documents" in done.stdout
        and "mapping stays" in done.stdout
    )
    assert as_stored(search, index) == before
    assert not search.get(index)[index]["aliases"] and not redis_client.keys(f"*{redis_prefix}*")
    assert "0 documents" in run(kp, "remove", "--yes").stdout


def test_copies_and_format_1_go_too_and_a_read_only_index_is_named(search, index, kp, stages):
    kp.env["KP_INDEX"] = f"{index}-*"
    search.create(f"{index}-frozen", articles(2))
    stages().set_up().backfill()
    value = search.sources(f"{index}-frozen")["0"]["_keyphrases"]
    search.put(f"{index}-frozen/_settings", {"index.blocks.write": True})
    copies = {"0": {"_keyphrases": value}, "1": {"keyphrases": format1.from_current(value)}}
    assert stored.format_of(copies["1"]["keyphrases"]) == 1
    search.create(
        f"{index}-copy", {k: article(int(k)) | it for k, it in copies.items()}, mappings={"dynamic": False}
    )

    done = run(kp, "remove", "--yes")
    assert done.exit_code == 5 and f"{index}-frozen has index.blocks.write" in done.stderr
    assert search.sources(f"{index}-copy") == articles(2)
    search.put(f"{index}-frozen/_settings", {"index.blocks.write": False})
    assert run(kp, "remove", "--yes").exit_code == 0 and search.sources(f"{index}-frozen") == articles(2)


@pytest.mark.engines("opensearch")
def test_no_final_pipeline_runs_again(search, index, kp, stages):
    search.put(f"_ingest/pipeline/{index}", {"processors": [{"append": {"field": "runs", "value": "x"}}]})
    try:
        search.create(index, articles(2), settings={"index.final_pipeline": index})
        before, kp.env["KP_VERSIONING"] = search.sources(index), "internal"
        assert stages().set_up().backfill().counts["enriched"] == 2
        assert run(kp, "remove", "--yes").exit_code == 0 and search.sources(index) == before
    finally:
        search.delete(index)
        search.delete(f"_ingest/pipeline/{index}")


@pytest.mark.engines("elasticsearch-9")
def test_it_waits_for_the_workers_and_spares_what_another_index_uses(
    search, index, kp, stages, redis_client, redis_prefix
):
    models, other = f"{index}-models", f"{index}-other"
    kp.env["KP_MODEL_INDEX"] = models
    for name in (index, other):
        search.create(name, articles(2))
        pipeline = stages(index=name).set_up()
        with Site(pipeline.settings) as site:
            load_ads(site, [Ad("pump", ["heat pump"])])
    Registry(pipeline.cluster, models).publish(Model.bundled())

    def existing():
        names = (models, f"kp-enrich-ads-{index}", f"kp-enrich-ads-{other}")
        return ["error" not in search.get(name, allow=[404]) for name in names]

    worker = start_worker(kp, env={"KP_CONCURRENCY": 1})
    refused = run(kp, "remove", "--yes")
    assert refused.exit_code == 4 and f"pid {worker.pid}" in refused.stderr
    worker.stop()

    assert run(kp, "remove", "--yes").exit_code == 0 and existing() == [True, True, True]
    assert f"kp-enrich-ads-{index}." in run(kp, "remove", "--hidden-indices", input="y\n").stderr
    assert existing() == [True, False, True] and redis_client.keys(f"{redis_prefix}*{other}")
    assert run(kp, "remove", "--yes", "--hidden-indices", "--index", other).exit_code == 0
    assert existing() == [False, False, False] and not redis_client.keys(f"*{redis_prefix}*")
