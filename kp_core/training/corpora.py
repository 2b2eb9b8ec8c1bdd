"""The corpora that the recipe reads, and the labelled documents that the scorer is fitted on."""

import gzip
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from kp_core.documents import Document

PUBLISHED, MODEL, MODEL_TOPICS = range(3)
"""Whose labels a source has: the corpus's own; those in `model_labels.jsonl`, which a language model chose;
or those of them that are not names, for the text without its title."""


class Source(NamedTuple):
    """Where some of the scorer's examples come from, and their share of all."""

    corpus: str
    share: float
    characters: int | None = None
    """Texts are cut to about this length, so that the scorer cannot tell a corpus by its length alone."""
    labels: int = PUBLISHED


SOURCES = (
    Source("inspec", 1.6),
    Source("duc2001", 1.5),
    Source("duc2001", 0.3, 1000),
    Source("semeval2010", 1.2),
    Source("semeval2010", 0.3, 5000),
    Source("semeval2010", 0.3, 1200),
    Source("semeval2010", 0.4, labels=MODEL),
    Source("500n", 0.02),
    Source("500n", 0.7, labels=MODEL),
    Source("500n", 0.7, labels=MODEL_TOPICS),
)


def records(data: Path, corpus: str) -> list[dict[str, Any]]:
    """The documents of a corpus in a folder."""
    with gzip.open(data / f"{corpus}.jsonl.gz") as lines:
        return [*map(json.loads, lines)]


def labelled(data: Path, source: Source) -> list[tuple[Document, list[str]]]:
    """Each document of a source that may be fitted on, with its keyphrases. None is of a `test` split."""
    allowed = {record["id"]: record for record in records(data, source.corpus) if record["split"] != "test"}
    if source.labels == PUBLISHED:
        return [
            (Document.of(_cut(record["text"], source.characters), record["title"]), record["keyphrases"])
            for record in allowed.values()
        ]
    documents = []
    for row in map(json.loads, Path(__file__).with_name("model_labels.jsonl").read_bytes().splitlines()):
        if row["corpus"] == source.corpus:
            record, keyphrases = allowed[row["id"]], row["keyphrases"]
            text = record["text"][slice(*row.get("part", [None]))]
            if source.labels == MODEL:
                documents.append((Document.of(text, record["title"]), keyphrases))
            else:
                documents.append(
                    (Document.of(text), [phrase for phrase in keyphrases if not phrase[0].isupper()])
                )
    return documents


def _cut(text: str, characters: int | None) -> str:
    stop = re.compile(r"\.\s").search(text, characters) if characters else None
    return text[: stop.end()] if stop else text
