"""Other languages, each by a model trained on its own corpus: F1, speed beside English, and meaning.

The first run installs spaCy's pipelines from conda-forge and trains the models, which it keeps.
"""

import sys
import tomllib
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.frame import Bench, Row, best_seconds
from benchmarks.suites._ad_quality import DEFAULTS, best_ad, fill_and_precision
from benchmarks.suites.quality import extractor_f1
from kp_core import Document, Extractor, Fields
from kp_core.evaluation import category_quality, facet_quality
from kp_core.model import Model
from kp_core.text.cleaning import clean
from kp_core.training import train
from kp_core.training.detection import detect
from tests.support.tools import pipelines_folder
from worker.queries import Ad
from worker.queries.ads.page import extracted_pages
from worker.queries.ads.targeting import read_targeting

Records = list[dict[str, Any]]

CORPORA = {
    "fr": "french",
    "pt": "portuguese",
    "es": "spanish",
    "de": "german-news",
    "zh": "chinese",
    "ja": "japanese",
}
PIPELINES = {
    "fr": "fr_core_news_md",
    "pt": "pt_core_news_md",
    "es": "es_core_news_md",
    "de": "de_core_news_sm",
}
F1_TARGETS = {"fr": 38, "pt": 31}
_TIMED_CHARACTERS = 2_000_000


def run(bench: Bench) -> Iterator[Row]:
    extractors = {language: Extractor(_model(bench, language)) for language in CORPORA}
    mixed = Extractor([Model.bundled(), *(extractor.models[0] for extractor in extractors.values())])
    for language, extractor in extractors.items():
        name, records = CORPORA[language], bench.corpus(CORPORA[language])
        if labelled := [record for record in records if "keyphrases" in record]:
            f1 = extractor_f1(extractor, labelled)
            yield Row(f"{name}, {len(labelled)} stories", f1, "F1@10", at_least=F1_TARGETS[language])
        yield from _speed(bench, extractor, records)
        documents = [*map(Fields().document, records)]
        found = mean(detect(document) == language for document in documents)
        yield Row(f"{name}: language found by train", found, "share")
        routed = mean(result.model.startswith(language) for result in mixed.analyze(documents))
        yield Row(f"{name}: read by its own model, of {len(mixed.models)}", routed, "share")
    yield from meaning_rows(extractors["de"], bench.corpus("german-news"), "test")


def meaning_rows(extractor: Extractor, records: Records, split: str) -> Iterator[Row]:
    """Facets, categories, sensitive topics and ads on German news. The few grim stories are not split."""
    labels = tomllib.loads(Path(__file__).with_name("_german.toml").read_text(encoding="utf-8"))
    documents = [*map(Fields().document, records)]
    results = extractor.analyze(documents)
    facets = facet_quality((it["subjects"], own.facets) for it, own in zip(records, results, strict=True))
    yield Row("german-news: facets", facets.coverage, "coverage")
    yield Row("german-news: facets", facets.agreement, "subject agreement")
    rows = [row for row, it in enumerate(records) if zlib.crc32(it["id"].encode()) % 2 == (split == "dev")]
    sections = {row: records[row]["subjects"][0] for row in rows}
    pairs = (
        (labels["categories"][section], [category.id for category in results[row].categories])
        for row, section in sections.items()
        if section in labels["categories"]
    )
    quality = category_quality(pairs, extractor.taxonomy)
    yield Row("german-news: first category right", quality.first_right, "share")
    yield Row("german-news: any category right", quality.any_right, "share")
    grim = [row for row, it in enumerate(records) if int(it["id"].removeprefix("de-")) in labels["grim"]]
    light = [row for row, section in sections.items() if section in labels["light"]]
    for kind, own in ("grim", grim), ("sport and business", light):
        share = mean(bool(results[row].sensitive) for row in own)
        yield Row(f"german-news: {kind} stories marked sensitive", share, "share")
    campaigns = labels["campaigns"]
    targeting = read_targeting([Ad(name, it["keywords"]) for name, it in campaigns.items()], extractor)
    pages = extracted_pages([documents[row] for row in rows], extractor)
    wants = {name: it["sections"] for name, it in campaigns.items()}
    ours, literal = (
        fill_and_precision([best_ad(page, targeting, floors) for page in pages], [*sections.values()], wants)
        for floors in (DEFAULTS, DEFAULTS._replace(similarity=2))
    )
    for kind, value, baseline in zip(("fill", "precision"), ours, literal, strict=True):
        yield Row("german-news: ads", value, kind, "literal matches alone", baseline)


def _speed(bench: Bench, extractor: Extractor, records: Records) -> Iterator[Row]:
    """Against English news, cut to the same lengths. Both sides get plain text."""
    [language] = extractor.languages
    texts = [clean(record["text"]) for record in records]
    news = " ".join(clean(it["text"]) for corpus in ("500n", "duc2001") for it in bench.corpus(corpus))
    ours, english, start = [], [], 0
    for text in texts:
        if start + len(text) < min(len(news), bench.scaled(_TIMED_CHARACTERS, 50_000)):
            ours.append(Document.of(text))
            english.append(Document.of(news[start : start + len(text)]))
            start += len(text)
    jobs = {"ours": partial(extractor.analyze, ours), "English": partial(Extractor().analyze, english)}
    seconds = best_seconds(jobs, rounds=15)
    rate, baseline = (start / 1e6 / seconds[name] for name in jobs)
    target = 0.8 if language in PIPELINES else None
    yield Row(f"{CORPORA[language]}: analyze", rate, "M characters/s", "English", baseline, at_least=target)


def _model(bench: Bench, language: str) -> Model:
    """A new bundled analyzer, whose vectors it borrows, makes it train again."""
    folder = bench.cache / f"{language}-from-{Model.bundled().analyzer_id}"
    if folder.exists():
        return Model.load(folder)
    if pipeline := PIPELINES.get(language):
        sys.path.append(str(pipelines_folder(pipeline)))
    print(f"Training a model of {CORPORA[language]}, to be kept in {folder}", file=sys.stderr)
    documents = map(Fields().document, bench.corpus(CORPORA[language]))
    return train(documents, folder, language=language, pipeline=pipeline)
