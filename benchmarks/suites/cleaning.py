"""Clean-up against that of the first release: its cost on plain text and whole pages, and what it leaves."""

import importlib
import io
import json
import re
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.frame import Bench, Row, best_seconds
from kp_core import Document, Extractor
from kp_core.text.cleaning import clean_documents

RELEASE = "ae93050"
PLAIN = {"inspec": "Abstracts", "duc2001": "News", "500n": "Web news"}

_ROOT = Path(__file__).parents[2]
_ROUNDS = 31
_TIMER = """
import json, sys, time, timeit, kp_core
texts, extractor = json.load(sys.stdin), kp_core.Extractor()
timer = timeit.Timer(lambda: extractor.extract_many(texts), "import gc; gc.enable()", time.process_time)
print(min(timer.repeat(5, 1)))
"""

Clean = Callable[[str], str]


def run(bench: Bench) -> Iterator[Row]:
    release = _export_release(bench.cache)
    extractor, released = Extractor(), _released_clean(release)
    against = "the first release's clean-up"
    corpora = {kind: _texts(bench, corpus) for corpus, kind in PLAIN.items()}
    corpora["Documents of 3 kB"] = [document["text"] for document in bench.documents(bench.scaled(1000))]
    for kind, texts in corpora.items():
        ours, theirs = _microseconds(extractor, released, texts)
        yield Row(kind, ours, "µs", against, theirs, at_most=1.05)
    ours, theirs = _microseconds(extractor, released, _texts(bench, "semeval2010"))
    yield Row("Papers from PDFs", ours, "µs", against, theirs)
    pages = bench.corpus("pages")
    texts = [page["text"] for page in pages]
    ours, theirs = _microseconds(extractor, released, texts)
    yield Row("Whole pages", 1e6 / ours, "pages/s", against, 1e6 / theirs)
    rates = [[_rate(folder, texts) for folder in (_ROOT, release)] for _ in range(3)]
    ours, theirs = map(max, zip(*rates, strict=True))
    yield Row("Whole pages", ours, "pages/s", "the first release", theirs, at_least=3)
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

    # A few percent are lost in a machine's noise, so this takes the round with the median ratio.
    jobs = {clean_up: partial(extract, clean_up) for clean_up in (clean_documents, as_released)}
    rounds = sorted(
        ([*best_seconds(jobs, 1).values()] for _ in range(_ROUNDS)), key=lambda both: both[0] / both[1]
    )
    return [seconds / len(texts) * 1e6 for seconds in rounds[_ROUNDS // 2]]


def _export_release(cache: Path) -> Path:
    """A folder with the first release's `kp_core`, from the repository's history."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "kp_core"], cwd=_ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(cache / RELEASE, filter="data")
    return cache / RELEASE


def _released_clean(release: Path) -> Clean:
    """The release's `clean`, imported under another name."""
    (package := release / "released_text").mkdir(exist_ok=True)
    for path in release.glob("kp_core/text/*.py"):
        (package / path.name).write_text(path.read_text().replace("kp_core.text", package.name))
    with mock.patch.object(sys, "path", [str(release), *sys.path]):
        return importlib.import_module(f"{package.name}.cleaning").clean


def _rate(folder: Path, texts: list[str]) -> float:
    """Texts a second by the `kp_core` in a folder, in a process of its own."""
    seconds = subprocess.check_output(
        [sys.executable, "-c", _TIMER], cwd=folder, input=json.dumps(texts).encode()
    )
    return len(texts) / float(seconds)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
