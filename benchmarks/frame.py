"""What a benchmark is given, and what it yields."""

import itertools
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from kp_core.errors import InputError
from worker.files import read_records

Key = TypeVar("Key")

CACHE = Path.home() / ".cache" / "kp-enrich" / "benchmarks"


@dataclass(frozen=True)
class Row:
    """One figure, beside its peer or baseline from the same run."""

    name: str
    value: float
    unit: str
    against: str = ""
    baseline: float | None = None
    at_least: float | None = None
    """A target for the ratio; for the value itself when there is no baseline. So is `at_most`."""
    at_most: float | None = None
    or_under: float | None = None
    """A value below this meets the target, whatever the ratio."""

    @property
    def ratio(self) -> float | None:
        return self.value / self.baseline if self.baseline else None

    @property
    def met(self) -> bool | None:
        """Whether the target is met; None without a target."""
        if self.at_least is None and self.at_most is None:
            return None
        figure = self.value if self.ratio is None else self.ratio
        return (self.or_under is not None and self.value < self.or_under) or (
            (self.at_least is None or figure >= self.at_least)
            and (self.at_most is None or figure <= self.at_most)
        )


@dataclass(frozen=True)
class Bench:
    """The corpora and the size of one run."""

    data: Path
    cache: Path
    """A folder that outlives the run, for what is slow to make, such as trained models."""
    scale: float = 1.0

    def scaled(self, count: int, least: int = 1) -> int:
        """A full run's count, at this run's scale."""
        return max(least, round(count * self.scale))

    def path(self, corpus: str) -> Path:
        """The file of a corpus, such as `inspec`."""
        for path in (self.data / f"{corpus}.jsonl.gz", self.data / f"{corpus}.jsonl"):
            if path.exists():
                return path
        raise InputError(f"{self.data} has no {corpus}.jsonl.gz; docs/quality.md names the corpora")

    def corpus(self, name: str, split: str | None = None) -> list[dict[str, Any]]:
        """A corpus's records, or those of one split."""
        records = read_records([self.path(name)], ["text"])
        return [record.data for record in records if split is None or record.data["split"] == split]

    def documents(self, count: int, characters: int = 3000) -> Iterator[dict[str, str]]:
        """Distinct real documents, with `id`, `title` and `text`, of about this many characters.

        Each is a run of sentences from a Wikipedia article, which goes on into the next article when that
        one is too short. Every pass over the corpus starts a sentence later.
        """
        articles = self.corpus("wikipedia")
        sentences = [article["text"].split(". ") for article in articles]
        for number in range(count):
            skipped, first = divmod(number, len(articles))
            following = (sentences[place % len(articles)] for place in itertools.count(first))
            text = ""
            for sentence in itertools.islice(itertools.chain.from_iterable(following), skipped, None):
                text += f"{sentence.removesuffix('.')}. "
                if len(text) >= characters - 70:
                    break
            yield {"id": str(number), "title": articles[first]["title"], "text": text.rstrip()}


def best_seconds(
    jobs: Mapping[Key, Callable[[], object]], rounds: int = 3, clock: Callable[[], float] = time.process_time
) -> dict[Key, float]:
    """Each job's shortest time. The jobs take turns, so that a busy spell of the machine hits them alike."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(rounds):
        for name, job in jobs.items():
            start = clock()
            job()
            best[name] = min(best[name], clock() - start)
    return best
