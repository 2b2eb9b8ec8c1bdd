"""What became of each document of a batch."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kp_core import KpError
from worker.enriching.extractors import ActiveExtractor
from worker.errors import BlockedError, ConflictError, DocumentError, GivingWayError
from worker.references import Reference


@dataclass
class Report:
    """The enricher fills it in, and the consumer acts on it."""

    outcomes: Counter[str] = field(default_factory=Counter)
    settled: list[Reference] = field(default_factory=list)
    retry: list[Reference] = field(default_factory=list)
    parked: dict[str, list[Reference]] = field(default_factory=dict)
    """By the blocked index that they wait for."""
    missing: list[Reference] = field(default_factory=list)
    """Named by a producer, but not found."""
    failed: list[tuple[Reference, DocumentError]] = field(default_factory=list)
    suspects: list[Reference] = field(default_factory=list)
    """One of them may be why the batch went wrong."""
    trouble: str = ""
    is_giving_way: bool = False
    written: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The sequence numbers of our writes, by shard."""
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    active: ActiveExtractor | None = None

    def count(self, reference: Reference, outcome: str) -> None:
        self.outcomes[outcome] += 1
        self.settled.append(reference)

    def fail(self, references: Iterable[Reference], error: KpError) -> None:
        """Set them aside, park them or have them retried, as the error says."""
        if isinstance(error, DocumentError):
            self.failed += [(reference, error) for reference in references]
        elif isinstance(error, BlockedError):
            for reference in references:
                self.parked.setdefault(error.index, []).append(reference)
        else:
            self.retry += references
            if not isinstance(error, ConflictError):
                self.trouble, self.is_giving_way = str(error), isinstance(error, GivingWayError)

    def unaccounted(self, references: Iterable[Reference]) -> list[Reference]:
        known = {*self.settled, *self.retry, *self.missing, *(reference for reference, _ in self.failed)}
        known.update(*self.parked.values())
        return [reference for reference in references if reference not in known]

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] += time.perf_counter() - started
