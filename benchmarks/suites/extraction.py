"""`extract_many` on one core against other extractors, on abstracts, news and full papers."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.frame import Bench, Row, best_seconds
from benchmarks.suites._peers import Peer, python_peers, rust_peers, whole_text
from kp_core import Extractor

KINDS = {
    "abstracts": ("inspec", None, 20),
    "news": ("duc2001", None, 12),
    "papers cut to 5,000 words": ("semeval2010", 30_000, 6),
    "full papers": ("semeval2010", None, 6),
}
"""A corpus, the most characters to take of each text, and how many times as fast as any peer we must be."""


def run(bench: Bench) -> Iterator[Row]:
    extractor = Extractor()
    fast, slow = [*rust_peers(10)], [*python_peers(10)]
    slow.append(Peer("our spaCy analyzer", extractor.replace(analyzer="spacy").extract_many, list))
    for kind, (corpus, characters, target) in KINDS.items():
        texts = [whole_text(record)[:characters] for record in bench.corpus(corpus)]
        ours, rates = _race(extractor, fast, _spread(texts, bench.scaled(3_000_000)))
        for name, rate in rates.items():
            at_least = target if rate == max(rates.values()) else None
            yield Row(f"extract_many, {kind}", ours, "docs/s", name, rate, at_least=at_least)
        ours, rates = _race(extractor, slow, _spread(texts, bench.scaled(200_000)))
        for name, rate in rates.items():
            yield Row(f"extract_many, a sample of the {kind}", ours, "docs/s", name, rate)


def _spread(texts: list[str], characters: int) -> list[str]:
    """Evenly spaced texts of about this many characters in all."""
    return texts[:: max(1, sum(map(len, texts)) // characters)]


def _race(extractor: Extractor, peers: Sequence[Peer], texts: list[str]) -> tuple[float, dict[str, float]]:
    """Our documents a second, and each peer's through its faster interface."""
    runs = [extractor.extract_many, *(peer.extract for peer in peers)]
    ours, *theirs = best_seconds({place: partial(run, texts) for place, run in enumerate(runs)}).values()
    rates: dict[str, float] = {}
    for peer, seconds in zip(peers, theirs, strict=True):
        rates[peer.name] = max(rates.get(peer.name, 0), len(texts) / seconds)
    return len(texts) / ours, rates
