"""Changes our members in all the documents that match a query, by the same guarded write as the workers'.

It keeps no position. A document that is done no longer needs a change, so running it again resumes it.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, Protocol

from kp_core import KpError
from worker.cluster import safety
from worker.cluster.documents import Fetcher
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index
from worker.cluster.sequence import Query, refresh
from worker.cluster.writes import Change, Writer
from worker.errors import ConflictError, DocumentError, RetryError, backoff_seconds
from worker.references import Reference
from worker.settings import IndexSettings, Settings

_MOST_PASSES = 5
_MOST_CONFLICTS = 5
_PATIENCE_SECONDS = 60

Edit = Callable[[Mapping[str, Any]], Mapping[str, Any]]
"""From a source to the members to set in it, with None for one to remove. Empty if it needs no change."""


class Progress(Protocol):
    def begin(self, description: str, total: int) -> None: ...

    def advance(self, documents: int) -> None: ...


@dataclass
class Outcome:
    """What became of one concrete index."""

    index: str
    written: int = 0
    problems: list[str] = field(default_factory=list)
    """Each is one line. With any, the index is not done."""


class Rewriter:
    def __init__(
        self, settings: Settings, cluster: Cluster, config: IndexSettings, progress: Progress
    ) -> None:
        self._cluster, self._config, self._progress = cluster, config, progress
        self._fetcher, self._writer = Fetcher(cluster, settings.batch_bytes), Writer(cluster)
        self._batch_size = settings.batch_size

    def rewrite(self, index: Index, query: Query, edit: Edit, outcome: Outcome, doing: str) -> None:
        """Go over the matches until a pass finds nothing to do, since others may write meanwhile."""
        failed: dict[Reference, KpError] = {}
        query = {"bool": {"filter": [query, index.filter or {"match_all": {}}]}}
        for _ in range(_MOST_PASSES):
            due = 0
            for references in self._due(index, query, edit, doing):
                if references := [it for it in references if it not in failed]:
                    due += len(references)
                    self._write_patiently(index.name, references, edit, outcome, failed)
            if not due:
                break
        else:
            outcome.problems.append(f"documents of {index.name} keep being written with the old content")
        for reference, error in islice(failed.items(), 10):
            outcome.problems.append(f"the document {reference.id} of {index.name}: {error}")
        if len(failed) > 10:
            outcome.problems.append(f"{len(failed) - 10:,} more documents of {index.name} failed")

    def _due(self, index: Index, query: Query, edit: Edit, doing: str) -> Iterator[list[Reference]]:
        """Batches of the matches that need a change, judged by our own members alone."""
        refresh(self._cluster, index)
        counted = self._cluster.search(index.name, {"query": query, "size": 0, "track_total_hits": True})
        if not (total := counted["hits"]["total"]["value"]):
            return
        self._progress.begin(f"{index.name}: {doing}", total)
        size = min(self._batch_size, index.largest_page)
        hits = self._cluster.scan(index.name, {"query": query, "_source": self._config.target_names}, size)
        while page := list(islice(hits, size)):
            yield [Reference(it["_id"], it.get("_routing")) for it in page if edit(it.get("_source", {}))]
            self._progress.advance(len(page))

    def _write_patiently(
        self, name: str, left: list[Reference], edit: Edit, outcome: Outcome, failed: dict[Reference, KpError]
    ) -> None:
        """Ride out a short outage. A document that keeps changing is left for the next pass."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for attempts in count():
            errors: dict[Reference, KpError] = {}
            try:
                for reference, error in self._write(name, left, edit):
                    outcome.written += error is None
                    if isinstance(error, DocumentError):
                        failed[reference] = error
                    elif error:
                        errors[reference] = error
            except RetryError as error:
                errors = {it: error for it in left if it not in failed}
            trouble = next((it for it in errors.values() if not isinstance(it, ConflictError)), None)
            if trouble and (not isinstance(trouble, RetryError) or time.monotonic() > deadline):
                raise trouble
            if not (left := list(errors)) or (not trouble and attempts >= _MOST_CONFLICTS):
                return
            time.sleep(backoff_seconds(attempts))

    def _write(
        self, name: str, references: Sequence[Reference], edit: Edit
    ) -> Iterator[tuple[Reference, KpError | None]]:
        index = self._writer.open(self._config, name)
        safety.check(self._cluster, index, self._config)
        self._writer.give_way(index)
        for piece in self._fetcher.fetch(index, references):
            yield from piece.unavailable
            if changes := [Change(it, members) for it in piece.found if (members := edit(it.source))]:
                for change, _, error in self._writer.write(index, self._config, changes):
                    yield change.found.reference, error
