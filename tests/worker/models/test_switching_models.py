"""Two machines' worth of real workers follow the `model` command."""

import json
from pathlib import Path

import pytest

from kp_core.model import Model
from tests.support.models import news, variant
from tests.support.waiting import wait_until


def mapped_files(pid, folder):
    return {
        line.split()[-1] for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if str(folder) in line
    }


@pytest.mark.engines("elasticsearch")
def test_workers_switch_models_without_a_restart_or_a_fight(kp, search, index, tmp_path):
    texts, bundled, ours = news(), Model.bundled().id, variant(tmp_path / "ours", 1).id
    kp.env["KP_MODEL_INDEX"] = f"{index}-models"
    search.create(index, mappings={"properties": {"text": {"type": "text"}}})
    kp("setup")
    able = kp.start("run", "--concurrency", 2, env={"KP_MODEL_CACHE": tmp_path / "cache"})

    def write(numbers):
        search.load(index, {str(number): {"text": texts[number]} for number in numbers})
        wait_until(lambda: None not in models().values(), explain=able.output)

    def models():
        return {
            id_: source.get("_keyphrases", {}).get("model") for id_, source in search.sources(index).items()
        }

    def writes():
        return search.get(f"{index}/_stats/indexing")["_all"]["primaries"]["indexing"]["index_total"]

    write(range(20))
    assert set(models().values()) == {bundled}

    assert kp("model", "publish", "ours").stdout.strip() == ours
    kp("model", "activate", ours[:7])
    listed = json.loads(kp("model", "list", "--json").stdout)
    assert [(row["id"], row["active"]) for row in listed] == [("bundled", False), (ours, True)]
    write([20])
    assert models() == {str(number): bundled for number in range(20)} | {"20": ours}

    kp("backfill")
    kp("model", "download", ours, "copy")
    lines = kp(
        "extract", "--model", "copy", "--format", "lines", input="\n".join(texts[:21])
    ).stdout.splitlines()
    stored = search.sources(index)
    assert set(models().values()) == {ours}
    for number, line in enumerate(map(json.loads, lines)):
        assert stored[str(number)]["_keyphrases"]["phrases"] == [
            phrase["key"] for phrase in line["keyphrases"]
        ]
    mapped = set().union(*(mapped_files(pid, tmp_path / "cache") for pid in able.children()))
    assert {Path(file).parent.name for file in mapped} == {f"{ours}.kp-model"}

    # A machine that cannot take the new model keeps the old, and leaves the other's documents alone.
    unable = kp.start("run", "--concurrency", 1, env={"KP_MODEL_CACHE": tmp_path / "ours/model.json/cache"})
    before = writes()
    write(range(21, 30))
    able.stop()
    write(range(30, 35))
    assert "Refused the active model" in unable.output()
    assert {models()[str(number)] for number in range(30, 35)} == {bundled}
    assert writes() - before == 2 * len(range(21, 35))

    kp("model", "rollback")
    kp("backfill")
    assert set(models().values()) == {bundled}
