import json

import pytest

from kp_core.errors import InputError
from kp_core.model import Model
from tests.support.models import german, news
from worker.cluster.gateway import Cluster
from worker.configuration import load_settings
from worker.models.sampling import sample_index


def test_training_on_a_file_reports_topics_and_agreement(command, tmp_path):
    (tmp_path / "news.txt").write_text("\n".join(news()))
    done = command("train", "news.txt", "--format", "lines", "--topics", 4, "-o", "new/model")
    model = Model.load(tmp_path / "new/model")
    assert model.id in done.stdout
    assert f"{model.info['tagger_agreement']:.1%}" in done.stdout
    assert all(topic in done.stdout for topic in model.info["topics"])
    assert json.loads(command("model", "inspect", "new/model", "--json").stdout) == {
        "id": model.id,
        **model.info,
    }


def test_a_small_corpus_gets_a_message_and_no_model(command, tmp_path):
    done = command("train", "--format", "lines", "-o", "model", input="\n".join(news()[:20]), status=1)
    assert "too small" in done.stderr
    assert not (tmp_path / "model").exists()


@pytest.mark.engines("elasticsearch")
def test_training_on_an_index(kp, search, index):
    search.create(index, {str(n): {"body": text} for n, text in enumerate(news())}, shards=2)
    done = kp("train", "--text-fields", "body", "--topics", 4, "--sample", 250, "-o", "model", "--json")
    assert json.loads(done.stdout)["documents"] == 250


@pytest.mark.engines("elasticsearch")
def test_setup_suggests_one_command_that_trains_and_activates(kp, search, index):
    kp.env["KP_MODEL_INDEX"] = f"{index}-models"
    search.create(index, {str(n): {"text": text} for n, text in enumerate(news())})
    suggested = f"train --activate --index {index}"
    assert f"`kp-enrich {suggested}`" in kp("setup").stdout
    trained = json.loads(kp(*suggested.split(), "--topics", 4, "--json").stdout)
    assert [it["id"] for it in json.loads(kp("model", "list", "--json").stdout) if it["active"]] == [
        trained["id"]
    ]
    assert "train" not in kp("setup").stdout
    sidebar = json.loads(kp("backfill", "--dry-run", "--json").stdout)["sidebar"]
    assert {*trained["facets"][:10]} <= {it["label"] for it in sidebar}
    assert {"value": "osama bin laden", "label": "Osama bin Laden"} in [
        {name: it[name] for name in ("value", "label")} for it in sidebar
    ]


@pytest.mark.engines("elasticsearch")
def test_one_command_finds_the_languages_of_an_index(kp, search, index):
    kp.env["KP_MODEL_INDEX"] = f"{index}-models"
    search.create(index, {str(n): {"text": text[:900]} for n, text in enumerate([*news(), *german()[:30]])})
    english, other = json.loads(
        kp("train", "--language", "auto", "--activate", "--topics", 4, "--json").stdout
    )
    assert (english["language"], english["documents"]) == ("en", 300)
    assert other == {"language": "de", "documents": 30, "model": None, "reason": "It needs 200 documents"}
    active = [it["id"] for it in json.loads(kp("model", "list", "--json").stdout) if it["active"]]
    assert active == [english["model"]["id"]]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "Give --output"),
        (["--activate", "--index", "news"], "overrules an activated model"),
        (["-o", "models", "--language", "de,fr", "--pipeline", "mine"], "--pipeline is for one language"),
    ],
)
def test_training_that_would_change_nothing_is_refused(command, arguments, reason):
    assert reason in command("train", *arguments, env={"KP_MODEL": "bundled"}, status=2).stderr


def test_a_sample_is_spread_over_the_index_and_follows_its_seed(search, index):
    sources = {str(n): {"text": str(n), "kind": "odd" if n % 2 else "even"} for n in range(2000)}
    search.create(index, sources | {f"blank-{n}": {"kind": "odd"} for n in range(2000)}, shards=3)
    settings = load_settings(environ={}, elasticsearch_url=search.url, index=index)

    def sample(size, seed, query=None, settings=settings):
        return [
            int(document.text)
            for document in sample_index(Cluster(settings), settings.index(), size, seed, query)
        ]

    first = sample(200, 1)
    assert 200 <= len(first) < 400
    assert min(first) < 100 < 1900 < max(first)
    assert first == sample(200, 1) != sample(200, 2)
    assert sorted(sample(5000, 1, "kind:odd")) == list(range(1, 2000, 2))
    with pytest.raises(InputError, match="no documents that match"):
        sample(200, 1, "kind:none")
    misnamed = load_settings(environ={}, elasticsearch_url=search.url, index=index, text_fields="body")
    with pytest.raises(InputError, match="has text in body"):
        list(sample_index(Cluster(misnamed), misnamed.index(), 200, 1))
