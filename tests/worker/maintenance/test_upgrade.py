"""What the first release stored works with this one, before `upgrade`, during it and after it."""

import json
import sys

from click.testing import CliRunner

from tests.support.enrichment import article, articles
from tests.support.release import released
from tests.support.waiting import wait_until
from worker import queries
from worker.cli import main
from worker.cluster.writes import Writer
from worker.monitoring.status import read_status

PUMPS = {"pumps": {"text": "Heat pumps run on node.js. A heat pump moves warmth, and heat pumps are quiet."}}
FACETS = {"size": 0, "aggs": {"all": {"terms": {"field": "keyphrases.facets", "size": 2000}}}}


def use_first_release(kp, search, index):
    """Leave an enriched index, ads, an active model, a dead letter, and IDs and writes that wait."""
    old = {"PYTHONPATH": released(), "KP_CONCURRENCY": 1, "KP_SETTLE_SECONDS": None}
    ask = "from kp_core.model import Model; it = Model.bundled(); print(it.id, it.folder)"
    model, folder = kp("-c", ask, program=sys.executable, env=old).stdout.split()
    assert folder.startswith(str(released()))
    search.create(index, articles(60) | PUMPS | {"blank": {"text": ""}}, shards=2)
    (kp.folder / "ads.csv").write_text("id,keywords\npump,[heat pump]; node.js\n")
    for arguments in (["model", "publish", folder], ["model", "activate", model], ["ads", "load", "ads.csv"]):
        kp(*arguments, env=old)
    worker = kp.start("run", env=old)
    kp("enqueue", "no-such-id", env=old)
    wait_until(lambda: "keyphrases" in str(search.get(f"{index}/_mapping")), 240, explain=worker.output)
    kp("backfill", env=old)
    wait_until(lambda: json.loads(kp("failed", "--json", env=old).stdout))
    worker.stop()
    search.load(index, {"unseen": article(70)})
    kp("backfill", "--detach", "--query", "views:7", "--force", env=old)
    return old, model


def without_either(sources):
    return {id_: {k: v for k, v in it.items() if "keyphrases" not in k} for id_, it in sources.items()}


def facets(search, index):
    search.post(f"{index}/_refresh")
    return search.post(f"{index}/_search", FACETS)["aggregations"]["all"]["buckets"]


def answers(settings):
    """What our own queries give. Elasticsearch keeps about three digits of a weight of format 1."""
    with queries.Site(settings) as site:
        return (
            queries.find_facets(site, size=1000),
            queries.search(site, "warmth").hits,
            [(it.id, round(it.relevance, 1)) for it in queries.match_ads(site, "pumps")],
            [(it.id, round(it.relevance, 1)) for it in queries.find_pages(site, "pump").pages],
            queries.find_facets(site, prefix="pum"),
            len(queries.find_related(site, "1", size=1)),
        )


def test_from_the_first_release_to_format_2(search, index, kp, stages, monkeypatch):
    kp.env |= {"KP_MODEL_INDEX": f"{index}-models", "KP_MODEL_CACHE": kp.folder / "models"}
    old, model = use_first_release(kp, search, index)

    def count(words):
        return search.post(f"{index}/_count?q={words}")["count"]

    def state():
        search.post(f"{index}/_refresh")
        hits = search.post(f"{index}/_search", {"size": 100, "version": True})["hits"]["hits"]
        return without_either({it["_id"]: it["_source"] | {"version": it["_version"]} for it in hits})

    def findings():
        status = read_status(pipeline.settings, pipeline.cluster, pipeline.store)
        assert status.indices[0].coverage.missing == 0
        return [[it for it in each if "upgrade" in it] for each in (status.problems, status.notes)]

    # The new workers take over the queue, and go on in format 1 with the new write.
    pipeline, owners = stages().set_up(), state()
    pipeline.catch_up()
    assert pipeline.finish_backfill().counts["enriched"] == 1 and pipeline.failures == {
        "no-such-id": "not_found"
    }
    unseen = search.sources(index)["unseen"]
    assert "_keyphrases" not in unseen and unseen["keyphrases"]["stamp"].startswith("1.")
    assert unseen["keyphrases"]["model"] == model and state() == owners and count("ok") == 62
    assert "`ok`" in findings()[0][0]
    with queries.Site(pipeline.settings) as site:
        [members] = queries.stored_members(site, [article(70)])
    assert list(members) == ["keyphrases"] and members["keyphrases"]["stamp"] == unseen["keyphrases"]["stamp"]
    dashboard, ours = facets(search, index), answers(pipeline.settings)
    assert all(ours) and ours[3][0][0] == "pumps"

    # Stop an upgrade part-way, and look.
    write, calls = Writer.write, []

    def write_twice(*arguments):
        calls.append(1)
        if len(calls) > 2:
            raise KeyboardInterrupt
        return write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Writer, "write", write_twice)
        assert (
            CliRunner()
            .invoke(main, ["upgrade"], env={k: str(v) for k, v in kp.env.items()} | {"KP_BATCH_SIZE": "15"})
            .exit_code
            == 130
        )
    assert facets(search, index) == dashboard and answers(pipeline.settings) == ours
    assert 0 < count("ok") < 62 and findings()[0]
    assert "upgrade kp-enrich" in kp("setup", env=old, status=4).stderr

    assert f"{index}: 33 documents rewritten" in kp("upgrade").stdout
    assert facets(search, index) == dashboard and answers(pipeline.settings) == ours
    assert count("ok") == 0 and state() == owners
    assert "--drop-old-names" in findings()[1][0] and not findings()[0]
    assert all(
        it.keys() & {"keyphrases", "_keyphrases"} == {"_keyphrases"} for it in search.sources(index).values()
    )
    pipeline.backfill()
    assert all("sensitive" in it["_keyphrases"] for it in search.sources(index).values())
    assert state() == owners

    # A new index joins the upgraded one, and at last the old names go.
    search.create(f"{index}-new", PUMPS, aliases={f"{index}-both": {}})
    search.put(f"{index}/_alias/{index}-both")
    both = stages(index=f"{index}-both", redis_prefix=f"{kp.env['KP_REDIS_PREFIX']}:both").set_up()
    both.backfill()
    for arguments in ([], ["--drop-old-names"]):
        kp("upgrade", *arguments)
        search.post(f"{index}-both/_refresh")
        with queries.Site(both.settings) as site:
            assert ("heat pump", 2) in [(it.value, it.count) for it in queries.find_facets(site, "warmth")]
            assert len(queries.find_pages_for_keywords(site, ["heat pumps"]).pages) == 2
    assert facets(search, index) == [] and findings() == [[], []] and state() == owners
    kp("remove", "--yes")
    assert search.sources(index) == without_either(search.sources(index)) and state() == owners
