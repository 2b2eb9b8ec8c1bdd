"""F1 on the test splits against other extractors, by one scorer."""

from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks.frame import Bench, Row
from benchmarks.suites import _ad_quality
from benchmarks.suites._peers import python_peers, rust_peers, whole_text
from kp_core import Extractor, Fields
from kp_core.evaluation import Tally

CORPORA = {"inspec": ("Inspec", 40), "duc2001": ("DUC-2001", 35), "semeval2010": ("SemEval-2010", 25)}
"""Each corpus's name, and the F1 at ten phrases that the defaults must reach on it."""


def run(bench: Bench) -> Iterator[Row]:
    extractor = Extractor()
    peers = {peer.name: peer for peer in (*rust_peers(10), *python_peers(10))}
    for corpus, (name, target) in CORPORA.items():
        records = bench.corpus(corpus, "test")
        whole = bench.scale >= 1
        records = records[: bench.scaled(len(records))]
        ours = extractor_f1(extractor, records)
        name = f"{name}, {len(records)} test documents"
        yield Row(name, ours, "F1@10", at_least=target if whole else None)
        for peer in peers.values():
            theirs = _f1(records, map(peer.phrases, peer.extract([*map(whole_text, records)])))
            yield Row(name, ours, "F1@10", peer.name, theirs)
    yield from _ad_quality.rows(bench, extractor)


def extractor_f1(extractor: Extractor, records: list[dict[str, Any]]) -> float:
    """F1 at ten phrases on labelled records."""
    found = extractor.analyze(map(Fields().document, records))
    return _f1(records, ([phrase.text for phrase in each.keyphrases] for each in found))


def _f1(records: list[dict[str, Any]], rankings: Iterable[list[str]]) -> float:
    tally = Tally([10])
    for record, ranked in zip(records, rankings, strict=True):
        tally.add(record["keyphrases"], ranked)
    return tally.f1(10)
