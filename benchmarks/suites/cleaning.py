"""Clean-up against that of the first release: its cost on plain text and whole pages, and what it leaves."""

import importlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.frame import Bench, Row, best_seconds
from kp_core import Document, Extractor
from kp_core.text.cleaning import clean_documents

RELEASE = "ae93050"
PLAIN = {"inspec": "Abstracts", "duc2001": "News", "500n": "Web news"}


Clean = Callable[[str], str]


def run(bench: Bench) -> Iterator[Row]:
    extractor, released = Extractor(), _released_clean()
    against = "the first release's clean-up"
    corpora = {kind: _texts(bench, corpus) for corpus, kind in PLAIN.items()}
    corpora["Documents of 3 kB"] = [document["text"] for document in bench.documents(bench.scaled(1000))]
    for kind, texts in corpora.items():
        ours, theirs = _microseconds(extractor, released, texts)
        yield Row(kind, ours, "µs", against, theirs, at_most=1.05)
    ours, theirs = _microseconds(extractor, released, _texts(bench, "semeval2010"))
    yield Row("Papers from PDFs", ours, "µs", against, theirs)
    pages = bench.corpus("pages")
    ours, theirs = _microseconds(extractor, released, [page["text"] for page in pages])
    yield Row("Whole pages", 1e6 / ours, "pages/s", against, 1e6 / theirs, at_least=3)
    outside = [
        _letters(phrase.text) not in article
        for page, article in ((page, _letters(page["article"])) for page in pages)
        for phrase in extractor.extract(page["text"])[:10]
    ]
    yield Row("Phrases from outside the article", 100 * sum(outside) / len(outside), "%", at_most=5)


def _texts(bench: Bench, corpus: str) -> list[str]:
    records = bench.corpus(corpus)
    return [record["text"] for record in records[: bench.scaled(len(records))]]


def _microseconds(extractor: Extractor, released: Clean, texts: list[str]) -> list[float]:
    """The time that `extract_many` takes for a text: with our clean-up, then with the released one."""

    def as_released(documents: Sequence[Document]) -> list[list[str]]:
        return [[each.title and released(each.title), *map(released, each.parts or ())] for each in documents]

    def extract(clean_up: object) -> None:
        with mock.patch("kp_core.extractor.clean_documents", clean_up):
            extractor.extract_many(texts)

    seconds = best_seconds(
        {each: partial(extract, each) for each in (clean_documents, as_released)}, rounds=15
    )
    return [best / len(texts) * 1e6 for best in seconds.values()]


def _released_clean() -> Clean:
    """`clean` as the first release has it, from the repository's history."""
    with tempfile.TemporaryDirectory() as folder:
        (package := Path(folder, "released_text")).mkdir()
        for name in ("cleaning", "edits", "html", "markdown", "unicode"):
            command = ["git", "show", f"{RELEASE}:kp_core/text/{name}.py"]
            source = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
            (package / f"{name}.py").write_text(source.replace("kp_core.text", package.name))
        with mock.patch.object(sys, "path", [folder, *sys.path]):
            return importlib.import_module(f"{package.name}.cleaning").clean


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
