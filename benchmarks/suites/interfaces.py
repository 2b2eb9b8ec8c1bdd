"""Every other way to extract, against `extract_many` with default settings."""

import html
import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.frame import Bench, Row, best_seconds
from benchmarks.suites._command import run_command, write_lines
from kp_core import Document, Extractor
from kp_core.options import METHODS
from worker.files.batches import cores

_PAGE = (
    "<!doctype html><html><head><style>p {{ margin: 0 }}</style><script>track({{page: 1}});</script></head>"
    '<body><nav><a href="/">Home</a></nav><article>{}</article></body></html>'
)


def run(bench: Bench) -> Iterator[Row]:
    extractor = Extractor()
    abstracts = [record["text"] for record in bench.corpus("inspec")][: bench.scaled(2000, 100)]
    articles = [document["text"] for document in bench.documents(bench.scaled(1000, 100))]
    for kind, texts in (("abstracts", abstracts), ("3 kB documents", articles)):
        yield from _library(extractor, kind, texts)
        yield from _command(extractor, kind, texts, bench.scaled(400_000_000))
    yield from _methods(extractor, articles)
    yield from _lengths(extractor, bench)


def _library(extractor: Extractor, kind: str, texts: list[str]) -> Iterator[Row]:
    documents, pages = [*map(Document.of, texts)], [*map(_as_html, texts)]
    single, whole = "extract, one text at a time", "analyze, which adds facets and categories"
    many, *others = best_seconds(
        {
            "extract_many": lambda: extractor.extract_many(texts),
            single: lambda: [extractor.extract(text) for text in texts],
            whole: lambda: extractor.analyze(documents),
            "analyze with offsets": lambda: extractor.analyze(documents, offsets=True),
            "extract_many of HTML": lambda: extractor.extract_many(pages),
        },
        rounds=5,
    ).items()
    for name, seconds in others:
        target = 0.7 if name in (single, whole) else None
        yield Row(f"{name}, {kind}", len(texts) / seconds, "docs/s", many[0], len(texts) / many[1], target)


def _as_html(text: str) -> str:
    return _PAGE.format("".join(f'<p class="line">{html.escape(part)}.</p>\n' for part in text.split(". ")))


def _command(extractor: Extractor, kind: str, texts: list[str], characters: int) -> Iterator[Row]:
    """The whole run counts: starting, reading the file, and printing keyphrases and facets."""
    copies = max(1, characters // sum(map(len, texts)))
    count = copies * len(texts)
    records = (
        {"id": n, "text": text} for n, text in enumerate(itertools.islice(itertools.cycle(texts), count))
    )
    baseline = {"extract_many": partial(extractor.extract_many, texts)}
    with tempfile.TemporaryDirectory() as scratch:
        file = write_lines(Path(scratch, "large.jsonl"), records)
        library = len(texts) / best_seconds(baseline, rounds=5)["extract_many"]
        alone, together = run_command("extract", file, "--concurrency", 1), run_command("extract", file)
    name = f"kp-enrich extract, {count:,} {kind}"
    yield Row(f"{name}, one core", count / alone.cpu_seconds, "docs/s", "extract_many", library, at_least=0.7)
    against = f"{cores()} × extract_many"
    yield Row(
        f"{name}, all cores", count / together.seconds, "docs/s", against, cores() * library, at_least=0.7
    )


def _methods(extractor: Extractor, texts: list[str]) -> Iterator[Row]:
    variants = {f"method {method}": extractor.replace(method=method) for method in METHODS}
    variants["summed scores"] = extractor.replace(scoring="sum")
    seconds = best_seconds({name: partial(each.extract_many, texts) for name, each in variants.items()})
    default = len(texts) / seconds.pop(f"method {extractor.options.method}")
    for name in seconds:
        yield Row(f"{name}, 3 kB documents", len(texts) / seconds[name], "docs/s", "the defaults", default)


def _lengths(extractor: Extractor, bench: Bench) -> Iterator[Row]:
    """The same text, cut into documents of each size."""
    text = " ".join(record["text"] for record in bench.corpus("wikipedia")[:1200])[:5_000_000]
    sizes = {"3 kB": 3000, "30 kB": 30_000, "300 kB": 300_000, "5 MB": 5_000_000}
    cuts = {name: [text[at : at + size] for at in range(0, len(text), size)] for name, size in sizes.items()}
    seconds = best_seconds({name: partial(extractor.extract_many, texts) for name, texts in cuts.items()})
    usual, *longer = ((name, len(text) / 1e6 / seconds[name]) for name in sizes)
    for name, rate in longer:
        yield Row(
            f"extract_many, documents of {name}",
            rate,
            "MB/s",
            f"documents of {usual[0]}",
            usual[1],
            at_least=0.5,
        )
