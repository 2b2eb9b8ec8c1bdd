"""The whole of `kp-enrich train` against the one step that it cannot do without: gensim's LDA fit."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.frame import Bench, Row, best_seconds
from benchmarks.suites._command import run_command, write_lines
from kp_core import Fields
from kp_core.model import Model
from kp_core.training import lda, trainer

_TOPICS = 100


class _ReadyBags(list[Any]):
    """Bags of words that are already in gensim's form, so that making them is not timed."""

    vocabulary: Any


def run(bench: Bench) -> Iterator[Row]:
    records = [*bench.documents(bench.scaled(10_000, 500))]
    bags = _bags(records)
    fit = best_seconds({"fit": lambda: lda.fit_lda(bags, _TOPICS, 0)}, rounds=1)["fit"]
    with tempfile.TemporaryDirectory() as scratch:
        file = write_lines(Path(scratch, "corpus.jsonl"), records)
        cost = run_command("train", file, "--topics", _TOPICS, "--output", Path(scratch, "model"))
    name = f"kp-enrich train, {len(records):,} documents"
    yield Row(name, cost.cpu_seconds, "s", "gensim's fit alone", fit, at_most=1.5)


def _bags(records: list[dict[str, str]]) -> Any:
    """Just what the command will give gensim."""
    model = Model.bundled()
    texts = trainer.draw_sample(map(Fields().document, records), "en", len(records), 0, lambda *_: None)
    census = trainer.take_census(texts, model.analyzer, lambda *_: None)
    vocabulary = lda.choose_vocabulary(census)
    bags = _ReadyBags(lda.Bags(census.bags, vocabulary))
    bags.vocabulary = vocabulary
    return bags
