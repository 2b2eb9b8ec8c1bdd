"""The recipe of the bundled English model: `python -m kp_core.training.recipe DATA NEW_FOLDER`.

DATA holds the corpora that docs/quality.md lists. The lexicon, tagger, statistics and topics come from
Wikipedia, exactly as `kp-enrich train --pipeline en_core_web_sm` would make them. The phrase scorer is
supervised: it is fitted on the `train` and `dev` splits of the labelled corpora, never on `test`.
"""

import gzip
import json
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kp_core.documents import Fields
from kp_core.engine import Engine
from kp_core.model import Model
from kp_core.options import Options
from kp_core.training import scorer
from kp_core.training.trainer import draw_sample, learn_corpus, learn_language


class Source(NamedTuple):
    """Where some of the scorer's examples come from."""

    corpus: str
    characters: int | None
    """Texts are cut to about this length, so that the scorer cannot tell a corpus by its length alone."""
    share: float


SOURCES = (
    Source("inspec", None, 1.0),
    Source("duc2001", None, 1.0),
    Source("duc2001", 1000, 0.3),
    Source("semeval2010", None, 1.0),
    Source("semeval2010", 5000, 0.3),
    Source("semeval2010", 1200, 0.3),
    Source("500n", None, 0.05),
)


def labelled(data: Path, source: Source) -> list[tuple[str, str, list[str]]]:
    """The title, text and keyphrases of each document that may be fitted on."""
    return [
        (record["title"], _cut(record["text"], source.characters), record["keyphrases"])
        for record in _records(data, source.corpus)
        if record["split"] in ("train", "dev")
    ]


def build(data: Path, folder: Path) -> Model:
    """Train the model and save it."""
    articles = map(Fields().document, _records(data, "wikipedia"))
    texts = draw_sample(articles, "en", 20_000, 0, _report)
    language = learn_language(texts, "en_core_web_sm", 0, _report)
    corpus, facts = learn_corpus(texts, language, 100, 0, _report)
    info = language.info | facts
    engine = Engine(
        Model("", folder, info, language.lexicon, language.tagger, corpus, np.empty(0)), Options()
    )
    examples = [scorer.collect(engine, labelled(data, source)) for source in SOURCES]
    weights = scorer.fit(examples, [source.share for source in SOURCES])
    return Model.save(folder, info, language.lexicon, language.tagger, corpus, weights)


def _records(data: Path, corpus: str) -> list[dict[str, Any]]:
    with gzip.open(data / f"{corpus}.jsonl.gz") as lines:
        return [*map(json.loads, lines)]


def _cut(text: str, characters: int | None) -> str:
    stop = re.compile(r"\.\s").search(text, characters) if characters else None
    return text[: stop.end()] if stop else text


def _report(stage: str, done: int, total: int | None) -> None:
    if done % 1000 == 0 or done == total:
        print(stage, done, "of", total or "?", file=sys.stderr)


if __name__ == "__main__":
    print(build(*map(Path, sys.argv[1:])).id)
