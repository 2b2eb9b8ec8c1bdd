import json
import shutil

import numpy as np
import pytest

from kp_core import Extractor
from kp_core.errors import ModelError
from kp_core.model import Model, Scorer
from kp_core.model.folder import FORMAT
from kp_core.model.scorer import FILE
from kp_core.ranking.features import NAMES

BUNDLED = Model.bundled()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED.folder, tmp_path / "model")


def save(folder, **changes):
    parts = {name: getattr(BUNDLED, name) for name in ("info", "analyzer", "corpus", "vocabulary")}
    return Model.save(folder, **(parts | changes))


def test_the_bundled_model_is_small_and_holds_no_pickles():
    files = [*BUNDLED.folder.iterdir()]
    assert sum(file.stat().st_size for file in files) < 40_000_000
    assert {file.suffix for file in files} == {".json", ".npy"}


def test_a_saved_model_is_the_same_model(tmp_path, extractor, news):
    assert save(tmp_path / "copy").id == BUNDLED.id
    assert Extractor(tmp_path / "copy").extract(news[0]) == extractor.extract(news[0])


def test_a_model_is_never_overwritten(folder):
    with pytest.raises(ModelError, match="already exists"):
        save(folder)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "tagger.npy").unlink(),
        lambda folder: (folder / "words.npy").write_bytes((folder / "words.npy").read_bytes()[:-1] + b"\7"),
        lambda folder: (folder / "model.json").write_text("[]"),
        lambda folder: (folder / "model.json").write_text("{"),
        lambda folder: (folder / "model.json").write_text(
            (folder / "model.json").read_text().replace("4562", "1")
        ),
    ],
)
def test_damage_is_refused(damage, folder):
    damage(folder)
    with pytest.raises(ModelError, match="damaged"):
        Model.load(folder)


def test_arrays_that_point_outside_the_model_are_refused(tmp_path):
    with pytest.raises(ModelError, match="do not fit"):
        save(tmp_path / "bad", corpus=BUNDLED.corpus._replace(topic_sizes=np.ones(3)))


def test_a_newer_format_is_refused(folder):
    (folder / "model.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(ModelError, match="too new"):
        Model.load(folder)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ModelError, match="nowhere is not a model"):
        Extractor(tmp_path / "nowhere")


def test_an_english_model_holds_just_its_corpus_and_reads_with_the_bundled_analyzer(tmp_path):
    model = save(tmp_path / "own", info=BUNDLED.info | {"tagger": "bundled"})
    assert not (model.folder / "words.npy").exists()
    assert (model.analyzer, model.analyzer_id) == (BUNDLED.analyzer, BUNDLED.id)


def test_the_scorer_weighs_every_feature_and_finds_them_by_name(tmp_path):
    rows = json.loads(FILE.read_text())
    assert all(any(rows[name]) for name in NAMES)
    (tmp_path / "reversed.json").write_text(json.dumps(dict(reversed(rows.items()))))
    assert Scorer.load(tmp_path / "reversed.json").id == Scorer.bundled().id


def test_a_new_feature_has_no_weight_yet_and_a_dropped_one_is_named(tmp_path):
    rows, file = json.loads(FILE.read_text()), tmp_path / "scorer.json"
    file.write_text(json.dumps({name: row for name, row in rows.items() if name != NAMES[3]}))
    assert not Scorer.load(file).weights[3].any()
    file.write_text(json.dumps(rows | {"colour": rows[NAMES[0]]}))
    with pytest.raises(ModelError, match="unknown feature 'colour'"):
        Scorer.load(file)


def test_another_scorer_changes_the_fingerprint_but_not_the_model(extractor):
    other = Extractor(scorer=Scorer(Scorer.bundled().weights[::-1].copy()))
    assert other.fingerprint != extractor.fingerprint
    assert other.models[0].id == BUNDLED.id
