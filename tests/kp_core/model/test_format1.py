"""Models that the first release trained, by running that release."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from kp_core import Document, Extractor
from kp_core.model import Model
from tests.support import models
from tests.support.release import released

SCRIPT = """
import json, shutil, sys
from kp_core import Document, Extractor
from kp_core.model import Model
from kp_core.training import train

texts = json.load(sys.stdin)
shutil.copytree(Model.bundled().folder, "bundled-copy")
train(map(Document.of, texts["en"]), "en", topics=10)
train(map(Document.of, texts["de"]), "de", language="de", topics=5)
results = {name: Extractor(name).analyze(map(Document.of, own[:60])) for name, own in texts.items()}
keys = {name: [[p.key for p in found.keyphrases] for found in own] for name, own in results.items()}
print(json.dumps({name: [own[0].model, keys[name]] for name, own in results.items()}))
"""
TEXTS = {"en": models.news(), "de": models.german(), "bundled-copy": models.news()}


@pytest.fixture(scope="module")
def first_release(tmp_path_factory, spacy_models):
    """A folder of its models, and for each its ID and the keys that it gave."""
    folder = tmp_path_factory.mktemp("format1")
    environment = os.environ | {"PYTHONPATH": f"{released()}{os.pathsep}{spacy_models}"}
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], input=json.dumps(TEXTS), text=True, cwd=folder, env=environment
    )
    return folder, json.loads(output)


@pytest.mark.parametrize("name", TEXTS)
def test_a_model_keeps_its_id_its_corpus_and_most_of_its_phrases(name, first_release):
    folder, (model_id, keys) = first_release[0] / name, first_release[1][name]
    assert json.loads((folder / "model.json").read_text())["format"] == 1
    model = Model.load(folder)
    assert model.id == model_id
    assert np.array_equal(model.corpus.salience, np.load(folder / "salience.npy"))
    now = Extractor(model).extract_many(TEXTS[name][:60])
    kept = [len({*old} & {p.key for p in new}) / len(old) for old, new in zip(keys, now, strict=True)]
    assert np.mean(kept) > 0.6  # The scorer is another one.


def test_an_english_model_gains_todays_analyzer_and_finds_its_own_terms(first_release):
    model = Model.load(first_release[0] / "en")
    assert (
        model.analyzer is Model.load(first_release[0] / "bundled-copy").analyzer is Model.bundled().analyzer
    )
    assert model.vocabulary is Model.bundled().vocabulary
    (result,) = Extractor(model).analyze([Document.of("Yasser Arafat met the Department of Justice.")])
    assert {p.key for p in result.keyphrases} == {"yasser arafat", "department of justice"}
    scores = [{p.key: p.score for p in Extractor(each).extract(TEXTS["en"][1])} for each in (model, None)]
    assert scores[0] != scores[1]


def test_a_german_model_keeps_its_tagger_and_its_language(first_release, cases):
    extractor = Extractor(["bundled", first_release[0] / "de"])
    bridge, pump = extractor.analyze(Document.of(cases[name]["text"]) for name in ("german", "html"))
    assert bridge.model == first_release[1]["de"][0]
    assert bridge.facets and [*map(str.lower, bridge.facet_labels)] == bridge.facets
    assert {"brücke", "stadt"} <= {phrase.key for phrase in bridge.keyphrases[:5]}
    assert pump.model == Model.bundled().id
