"""Sterckx et al. (WWW 2015): one walk ranks as well as a walk per topic, at a fraction of the cost."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.frame import Bench, best_seconds
from benchmarks.papers.common import markdown, micro_scores, with_interval
from benchmarks.papers.literal import inference, one_walk, walk_per_topic, word_given_topic
from benchmarks.suites._models import wikipedia_model
from kp_core import Extractor, Options
from kp_core.analysis.batch import analyze
from kp_core.model import Model
from kp_core.ranking.inputs import Settings
from kp_core.text.cleaning import clean
from worker.evaluation import plots

TOPICS = (10, 50, 100, 1000)
OPTIONS: dict[str, Any] = {"scoring": "sum", "window": 10, "directed": True, "damping": 0.85}

_LITERAL = "TPR, a walk per topic"
_INFERENCE = "Inference alone"
_TIMED = {"Single-TPR": "single-tpr", "TPR, one walk": "tpr", "Salience Rank": "salience"}
_SCORED = {"TPR": "tpr", "Single-TPR": "single-tpr", "TF-IDF": "tfidf", "TextRank": "textrank"}


def reproduce(bench: Bench, images: Path) -> Iterator[tuple[str, str]]:
    """Draw the plots, and yield each table by name."""
    records = bench.corpus("duc2001")
    models = {topics: wikipedia_model(bench, topics) for topics in TOPICS}
    yield "sterckx-time", _time(models, [clean(record["text"]) for record in records], images)
    yield "sterckx-quality", _quality(models[max(TOPICS)], records, images)
    rows = []
    for topics, model in models.items():
        tpr, single = (
            micro_scores(Extractor(model, method=method, **OPTIONS), records, [10])[10].f1.value
            for method in ("tpr", "single-tpr")
        )
        rows.append([f"{topics:,}", f"{tpr:.1f}", f"{single:.1f}", f"{single - tpr:+.1f}"])
    yield "sterckx-topics", markdown(["Topics", "TPR", "Single-TPR", "Difference"], rows)


def _time(models: dict[int, Model], texts: list[str], images: Path) -> str:
    times, rows = [], []
    for topics, model in models.items():
        batch = analyze(texts, model.analyzer.lexicon, model.analyzer.tagger)
        arguments = (batch.tokens, batch.bounds, model.corpus)
        settings = {name: Settings.of(Options(method=method, **OPTIONS)) for name, method in _TIMED.items()}
        table = word_given_topic(model.corpus)
        jobs = {_LITERAL: partial(walk_per_topic, *arguments, settings["TPR, one walk"], table)}
        jobs |= {name: partial(one_walk, *arguments, settings[name]) for name in _TIMED}
        jobs[_INFERENCE] = partial(inference, *arguments)
        pairs = zip(jobs[_LITERAL](), jobs["TPR, one walk"](), strict=True)
        gap = max(np.abs(literal - ours).max(initial=0) for literal, ours in pairs)
        milliseconds = {name: 1000 * seconds / len(texts) for name, seconds in best_seconds(jobs).items()}
        times.append(milliseconds)
        saving = milliseconds[_LITERAL] / milliseconds["Single-TPR"]
        rows.append(
            [f"{topics:,}", *(f"{ms:.3f}" for ms in milliseconds.values()), f"{saving:.0f}×", f"{gap:.0e}"]
        )
    figure = plots.new_figure()
    axes = figure.subplots()
    for name, style in zip((_LITERAL, *_TIMED), ("o-", "o-", ".--", "o-"), strict=True):
        axes.loglog([*models], [milliseconds[name] for milliseconds in times], style, label=name)
    axes.set(xlabel="Topics", ylabel="CPU time to rank one article's words (ms)")
    axes.set_xticks([*models], [f"{topics:,}" for topics in models])
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    plots.save(figure, images / "sterckx-time.png")
    return markdown(["Topics", *times[0], "Saving", "Largest gap in a rank"], rows)


def _quality(model: Model, records: list[dict[str, Any]], images: Path) -> str:
    cutoffs = range(1, 21)
    scores = {
        name: micro_scores(Extractor(model, method=method, **OPTIONS), records, cutoffs)
        for name, method in _SCORED.items()
    }
    figure = plots.new_figure()
    axes = figure.subplots()
    plots.precision_recall(axes, {name: [*each.values()] for name, each in scores.items()})
    axes.set_title("DUC-2001, from 1 to 20 phrases an article")
    plots.save(figure, images / "sterckx-quality.png")
    rows = (
        [name, f"{each[10].precision.value:.1f}", f"{each[10].recall.value:.1f}", with_interval(each[10].f1)]
        for name, each in scores.items()
    )
    return markdown(["Method", "Precision", "Recall", "F1"], rows)
