"""Teneva and Cheng (ACL 2017): Salience Rank matches or beats TPR, and α chooses whose words win."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from benchmarks.frame import Bench
from benchmarks.papers.common import markdown, micro_scores, with_interval
from kp_core import Extractor
from kp_core.evaluation import Estimate
from worker.evaluation import plots

OPTIONS: dict[str, Any] = {
    "scoring": "sum",
    "directed": False,
    "damping": 0.85,
    "tpr_restart": "topic-given-word",
}
WINDOWS = (2, 10)
"""The authors' window, and our default."""

_CORPORA = {"inspec": ("Inspec", 10), "500n": ("500N", 50)}
"""Each corpus's name, and our cut-off: the paper states none."""
_METHODS: dict[str, dict[str, Any]] = {
    "TPR": {"method": "tpr"},
    "Salience Rank, α = 0.1": {"alpha": 0.1},
    "Salience Rank, α = 1": {"alpha": 1},
    "TextRank": {"method": "textrank"},
}
_PUBLISHED = {
    ("inspec", "TPR"): 22.7,
    ("inspec", "Salience Rank, α = 0.1"): 26.6,
    ("inspec", "Salience Rank, α = 1"): 26.6,
    ("500n", "TPR"): 22.9,
    ("500n", "Salience Rank, α = 0.1"): 22.9,
    ("500n", "Salience Rank, α = 1"): 22.3,
}
"""We know one figure for Salience Rank on Inspec and not its α, so it stands beside both of ours."""
_PUBLISHED_BY_ALPHA = {0.0: 22.4, 0.1: 22.9, 0.4: 22.4, 0.7: 22.3, 1.0: 22.3}
_OUR_COLUMNS = [f"Our F1, window of {window}" for window in WINDOWS]
_EXAMPLE = "1939"


def reproduce(bench: Bench, images: Path) -> Iterator[tuple[str, str]]:
    """Draw the plot, and yield each table by name."""
    rows = []
    for corpus, (name, cutoff) in _CORPORA.items():
        records = bench.corpus(corpus, "test")
        for method, options in _METHODS.items():
            ours = (with_interval(_f1(records, cutoff, window=window, **options)) for window in WINDOWS)
            rows.append([f"{name}, {cutoff} phrases", method, _PUBLISHED.get((corpus, method), ""), *ours])
    yield "teneva-quality", markdown(["Corpus", "Method", "Their F", *_OUR_COLUMNS], rows)
    yield "teneva-alpha", _sweep(bench.corpus("500n", "test"), images)
    [record] = [record for record in bench.corpus("inspec") if record["id"] == _EXAMPLE]
    extractors = (Extractor(alpha=alpha, window=2, top=8, **OPTIONS) for alpha in (0, 1))
    lists = ([phrase.text for phrase in each.extract(record["text"], record["title"])] for each in extractors)
    yield "teneva-example", markdown(["α = 0", "α = 1"], zip_longest(*lists, fillvalue=""))


def _f1(records: list[dict[str, Any]], cutoff: int, **options: Any) -> Estimate:
    return micro_scores(Extractor(top=cutoff, **OPTIONS, **options), records, [cutoff])[cutoff].f1


def _sweep(records: list[dict[str, Any]], images: Path) -> str:
    alphas, theirs = [*_PUBLISHED_BY_ALPHA], [*_PUBLISHED_BY_ALPHA.values()]
    ours = [[_f1(records, 50, window=window, alpha=alpha) for alpha in alphas] for window in WINDOWS]
    figure = plots.new_figure(height=3.8)
    axes = figure.subplots()
    axes.plot(alphas, theirs, "k.--", label="Teneva and Cheng")
    for window, estimates in zip(WINDOWS, ours, strict=True):
        plots.f1_band(axes, alphas, estimates, f"Ours, window of {window}")
    axes.set_title("Salience Rank on 500N")
    plots.save(figure, images / "teneva-alpha.png")
    columns = ([f"{alpha:g}" for alpha in alphas], theirs, *(map(with_interval, each) for each in ours))
    return markdown(["α", "Their F", *_OUR_COLUMNS], zip(*columns, strict=True))
