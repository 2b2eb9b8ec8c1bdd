"""How well facets group a news feed and an encyclopedia: before `train`, after it, and without LDA."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.frame import Bench, Row
from kp_core import Document, Extractor, Fields
from kp_core.evaluation import facet_quality
from kp_core.model import Model
from kp_core.tables import frozen
from kp_core.text.boilerplate import blank
from kp_core.training import train
from kp_core.training.facets.learning import learn_vocabulary
from kp_core.training.trainer import draw_sample

_TARGETS = {"wire": (0.70, 0.68), "wikipedia": (0.95, 0.32)}
"""The coverage and the agreement that each corpus must have after training on it."""


def run(bench: Bench) -> Iterator[Row]:
    for corpus, targets in _TARGETS.items():
        records = bench.corpus(corpus)
        records = records[: bench.scaled(len(records), 500)]
        documents = [*map(Fields().document, records)]
        with tempfile.TemporaryDirectory() as scratch:
            trained = train(documents, Path(scratch, "model"))
            models = {
                "bundled model": Model.bundled(),
                "trained on it": trained,
                "trained without LDA": _without_lda(trained, documents),
            }
            for name, model in models.items():
                found = (each.facets for each in Extractor(model).analyze(documents))
                quality = facet_quality(zip((it["subjects"] for it in records), found, strict=True))
                for unit, value, target in zip(quality._fields, quality, targets, strict=True):
                    is_held = model is trained and bench.scale >= 1
                    yield Row(f"{corpus}, {name}", value, unit, at_least=target if is_held else None)


def _without_lda(model: Model, documents: list[Document]) -> Model:
    """With one topic, in which every word is as salient as any, and with the facets that then get learnt."""
    memberships = np.array(model.corpus.memberships)
    memberships["topic"] = 0
    corpus = model.corpus._replace(
        salience=frozen(np.ones_like(model.corpus.salience)),
        memberships=frozen(memberships),
        topic_sizes=frozen(model.corpus.topic_sizes.sum(keepdims=True)),
    )
    texts = draw_sample(documents, model.language, len(documents), 0, lambda *_: None)
    texts = [blank(text, model.boilerplate) for text in texts]
    known = Model.bundled().vocabulary
    vocabulary, _ = learn_vocabulary(texts, model.analyzer, corpus, known, lambda *_: None)
    return replace(model, corpus=corpus, vocabulary=vocabulary)
