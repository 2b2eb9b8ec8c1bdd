"""What each kind of evidence adds to F1, and what is left of it on a corpus that the scorer never saw.

The scorer is fitted again for every row, on `train` and `dev`, and scored on `test`.
"""

from collections.abc import Iterator, Sequence
from statistics import mean

from benchmarks.frame import Bench, Row
from benchmarks.suites.quality import CORPORA, extractor_f1
from kp_core import Extractor, Options
from kp_core.engine import Engine
from kp_core.model import Model, Scorer
from kp_core.options import METHODS
from kp_core.ranking.features import NAMES
from kp_core.training import scorer
from kp_core.training.corpora import PUBLISHED, SOURCES, Source, labelled

UNSEEN_TARGETS = {"inspec": 42, "duc2001": 36, "semeval2010": 25}
SEEDS = 3


def run(bench: Bench) -> Iterator[Row]:
    tests = {corpus: bench.corpus(corpus, "test") for corpus in CORPORA}

    def collect(method: str) -> dict[Source, scorer.Examples]:
        engine = Engine(Model.bundled(), Scorer.bundled(), Options(method=method))
        return {source: scorer.collect(engine, labelled(bench.data, source)) for source in SOURCES}

    def refit(examples: dict[Source, scorer.Examples], *kinds_left_out: str) -> list[Scorer]:
        without = [name for name in NAMES if name.startswith(kinds_left_out)]
        shares = [source.share for source in examples]
        return [scorer.fit([*examples.values()], shares, seed, without) for seed in range(SEEDS)]

    def f1(scorers: Sequence[Scorer], corpus: str, **options: str) -> float:
        return mean(extractor_f1(Extractor(scorer=each, **options), tests[corpus]) for each in scorers)

    def rows(name: str, scorers: Sequence[Scorer], **options: str) -> Iterator[Row]:
        for corpus, (title, _) in CORPORA.items():
            yield Row(f"{name}: {title}", f1(scorers, corpus, **options), "F1@10")

    examples = collect("salience")
    for corpus, target in UNSEEN_TARGETS.items():
        scorers = refit({source: own for source, own in examples.items() if source.corpus != corpus})
        yield Row(
            f"Fitted on the other corpora: {CORPORA[corpus][0]}",
            f1(scorers, corpus),
            "F1@10",
            at_least=target,
        )
    yield from rows("All evidence", refit(examples))
    yield from rows("Without LDA", refit(collect("textrank")), method="textrank")
    yield from rows("Without LDA or the walk", refit(examples, "walk", "salience"))
    for kind in dict.fromkeys(name.partition("_")[0] for name in NAMES if not name.startswith("salience")):
        yield from rows(f"Without {kind}", refit(examples, kind))
    published = {source: own for source, own in examples.items() if source.labels == PUBLISHED}
    yield from rows("Without model-labelled documents", refit(published))
    yield from rows("Bundled scorer, spaCy analyzer", [Scorer.bundled()], analyzer="spacy")
    for method in METHODS:
        yield from rows(f"Bundled scorer, {method}", [Scorer.bundled()], method=method)
        yield from rows(f"Summed, {method}", [Scorer.bundled()], method=method, scoring="sum")
