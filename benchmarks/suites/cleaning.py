"""Clean-up against that of the first release: its cost on plain text and whole pages, and what it leaves."""

import importlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.frame import Bench, Row, best_seconds
from kp_core import Extractor
from kp_core.text import cleaning

RELEASE = "ae93050"
PLAIN = {"inspec": "Abstracts", "duc2001": "News", "500n": "Web news"}

_SHARES = 15  # A short run is more likely to have the machine to itself once.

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
    """The time to clean a text and extract from what is left: with our clean-up, then the released one."""

    def extract(clean: Clean, share: list[str]) -> None:
        plain = [*map(clean, share)]
        with mock.patch.object(cleaning, "_STEPS", ()):
            extractor.extract_many(plain)

    seconds = dict.fromkeys((cleaning.clean, released), 0.0)
    for share in (texts[first::_SHARES] for first in range(_SHARES)):
        jobs = {clean: partial(extract, clean, share) for clean in seconds}
        for clean, best in best_seconds(jobs, rounds=9).items():
            seconds[clean] += best
    return [total / len(texts) * 1e6 for total in seconds.values()]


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
