"""One batch: fetch, extract, write back. It reports what became of each document, and retries nothing."""

import faulthandler
import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from kp_core import Document, KpError, Status
from worker.cluster import safety, writes
from worker.cluster.documents import Fetcher, Found, locate, matching
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index, describe
from worker.cluster.layout import Layout
from worker.cluster.sequence import shard_key
from worker.enriching.due import Assessed, Need, assess
from worker.enriching.extractors import ActiveExtractor, Extractors
from worker.enriching.report import Report
from worker.errors import BlockedError, DocumentError, NotFoundError, RequestError, UnsafeError
from worker.queue.batches import Batch
from worker.queue.failures import DeadLetter, DeadLetters
from worker.queue.installation import index_name
from worker.queue.parking import Parking
from worker.queue.store import Store
from worker.references import Reference
from worker.settings import IndexSettings, Settings

log = logging.getLogger(__name__)

_GIVE_WAY_SECONDS = 600
"""How long a live document waits for by-query tasks, which could follow each other without end."""
_BACKFILLING_SECONDS = 2
"""A backfill is taken to be running for this long after the process wrote a batch of it."""


class Enricher:
    """Belongs to one process."""

    def __init__(self, settings: Settings, store: Store, extractors: Extractors) -> None:
        self._settings, self._store, self._extractors = settings, store, extractors
        self._cluster = Cluster(settings)
        self._fetcher = Fetcher(self._cluster, settings.batch_bytes)
        self._writer = writes.Writer(self._cluster)
        self._last_jobs: dict[str, str] = {}
        self._backfilled_at: dict[str, float] = {}

    def active(self, queue: str, *, fresh: bool = False) -> ActiveExtractor:
        return self._extractors.current(self._cluster, self._settings.index(index_name(queue)), fresh=fresh)

    def process(self, batch: Batch, report: Report) -> None:
        """Account in the report for every reference of the batch."""
        config = self._settings.index(index_name(batch.queue))
        try:
            # A backfill is often started just after a model is activated, and must not judge by the old one.
            is_new_job = bool(batch.job) and self._last_jobs.get(batch.queue) != batch.job
            report.active = self.active(batch.queue, fresh=is_new_job)
            if is_new_job:
                self._last_jobs[batch.queue] = batch.job
            if batch.history_id:
                self._enrich(batch, config, batch.index, batch.references, report)
            else:
                self._find_and_enrich(batch, config, report)
        except KpError as error:
            left = report.unaccounted(batch.references)
            if isinstance(error, RequestError) and (
                error.status == 413 or (error.status == 400 and error.kind)
            ):
                report.suspects, report.trouble = left, str(error)
            elif not (isinstance(error, NotFoundError) and error.kind == "index_not_found_exception"):
                report.fail(left, error)
        absent = report.unaccounted(batch.references) if not report.suspects else []
        if batch.history_id:
            for reference in absent:
                report.count(reference, "skipped")
        else:
            report.missing += absent

    def _find_and_enrich(self, batch: Batch, config: IndexSettings, report: Report) -> None:
        """A producer may name an alias or a data stream, and may leave out the routing."""
        indices = describe(self._cluster, config, batch.index)
        for index in (it for it in indices if it.is_readable):
            self._enrich(batch, config, index.name, batch.references, report)
        if left := report.unaccounted(batch.references):
            located = locate(self._cluster, config, batch.index, [reference.id for reference in left])
            for name, references in located.items():
                self._enrich(batch, config, name, references, report)
            found = {reference.id for references in located.values() for reference in references}
            report.settled += report.unaccounted(reference for reference in left if reference.id in found)
        for index in (it for it in indices if not it.is_readable):
            if index.name == batch.index or not index.is_on("index.verified_before_close"):
                index.require_unblocked()  # What has not been found may be in there.

    def _enrich(
        self, batch: Batch, config: IndexSettings, name: str, references: Sequence[Reference], report: Report
    ) -> None:
        with report.timing("fetch"):
            index = self._writer.open(config, name)
            if index.block and batch.history_id and self._waits_for_block(batch, index):
                index.require_unblocked()
            if batch.attempts:  # This spares the fetch, if a by-query task still holds the batch up.
                self._give_way(batch, index)
        obstacle = None
        try:
            index = safety.prepare(self._cluster, index, config)
        except KpError as error:  # It matters only to the documents that need a write.
            obstacle = error
        layout, pieces = Layout.of(index, config), self._fetcher.fetch(index, references)
        while True:
            with report.timing("fetch"):
                piece = next(pieces, None)
            if piece is None:
                return
            for reference, failure in piece.unavailable:
                report.fail([reference], failure)
            if not (due := self._due(batch, config, index, piece.found, report)):
                continue
            try:
                if obstacle:
                    raise obstacle
                with report.timing("extract"):
                    changes = self._extract(layout, due, report)
                with report.timing("write"):
                    self._write(batch, config, index, changes, report)
            except UnsafeError as error:
                report.fail([it.found.reference for it in due], DocumentError("refused", str(error)))
            except BlockedError as error:
                report.fail(report.unaccounted(it.found.reference for it in due), error)

    def _due(
        self, batch: Batch, config: IndexSettings, index: Index, fetched: list[Found], report: Report
    ) -> list[Assessed]:
        """The documents to write. The others are accounted for in the report."""
        assert report.active
        layout = Layout.of(index, config)
        due, current = [], {}
        for found in fetched:
            each = assess(found, config, layout, report.active.recipe, batch.rewrite)
            if each.need is Need.FIELD_IN_USE:
                detail = f"it has a field {layout.field} of its own: set KP_TARGET_FIELD to another name"
                report.fail([found.reference], DocumentError("field_in_use", detail))
            elif each.need is Need.CURRENT:
                current[found.reference] = each
            elif _is_busy(batch, index, found):
                report.settled.append(found.reference)
            else:
                due.append(each)
        if current and not index.block:
            # A copy that arrived before our mapping can be right in its source, and yet not be indexed.
            copies = matching(self._cluster, index, [it.found for it in current.values()], layout.unindexed())
            due += [current.pop(found.reference) for found in copies]
        for reference in current:
            report.count(reference, "current")
        return due

    def _extract(self, layout: Layout, due: list[Assessed], report: Report) -> list[writes.Change]:
        assert report.active
        documents = [it.document for it in due]
        with _dying_if_hung(self._settings.hang_seconds, documents):
            extractions = report.active.extractor.analyze(documents)
        return [
            writes.Change(found, layout.members(found.source, layout.encode(extraction, stamp)))
            for (found, _, stamp, _), extraction in zip(due, extractions, strict=True)
        ]

    def _write(
        self, batch: Batch, config: IndexSettings, index: Index, changes: list[writes.Change], report: Report
    ) -> None:
        self._give_way(batch, index)
        if batch.job:
            self._backfilled_at[batch.queue] = time.monotonic()
        # A cluster that does not sync each write can lose ours, and give its number to another.
        is_durable = str(index.settings.get("index.translog.durability")).lower() != "async"
        is_traceable = is_durable and index.history_id == batch.history_id
        target, refresh = Layout.of(index, config).field, self._is_worth_a_refresh(batch, index)
        for change, seq_no, failure in self._writer.write(index, config, changes, refresh=refresh):
            reference = change.found.reference
            if isinstance(failure, DocumentError) and failure.reason == writes.OVERRAN:
                self._record_overrun(batch, index, reference, failure)
            if failure:
                report.fail([reference], failure)
                continue
            is_enriched = seq_no is not None and change.members[target]["status"] == Status.OK
            report.count(reference, "enriched" if is_enriched else "skipped")
            if seq_no is not None and is_traceable and reference.shard is not None:
                report.written[shard_key(batch.history_id, reference.shard)].append(seq_no)

    def _is_worth_a_refresh(self, batch: Batch, index: Index) -> bool:
        """A by-query task that starts before our write is searchable finds an outdated document, and aborts.

        A refresh prevents that, but not under a heavy load, nor where the owner refreshes less often.
        """
        return (
            len(batch.references) < self._settings.batch_size
            and time.monotonic() - self._backfilled_at.get(batch.queue, -math.inf) > _BACKFILLING_SECONDS
            and self._settings.watch == "auto"
            and 0 <= index.seconds("index.refresh_interval", 1) <= 1
        )

    def _waits_for_block(self, batch: Batch, index: Index) -> bool:
        """Until one document is known to need a write, reading on may show that none does."""
        return not index.is_readable or index.name in Parking(self._store, batch.queue).sizes(batch.kind)

    def _give_way(self, batch: Batch, index: Index) -> None:
        if batch.job or self._store.now_ms() - batch.born_ms < _GIVE_WAY_SECONDS * 1000:
            self._writer.give_way(index)

    def _record_overrun(self, batch: Batch, index: Index, reference: Reference, error: DocumentError) -> None:
        """A process that stalled so long has lost its lease, and with it the right to hand in its report."""
        log.error("Check the document %s: %s", reference.id, error, extra={"index": index.name})
        failure = DeadLetter(
            batch.queue, batch.index, reference.id, reference.routing, error.reason, str(error)
        )
        with suppress(KpError):
            DeadLetters(self._store).add(failure)


def _is_busy(batch: Batch, index: Index, found: Found) -> bool:
    """Whether it was written again while it waited to settle. The watcher then queues it once more."""
    shard = found.reference.shard
    return shard is not None and found.seq_no > batch.listed.get(shard_key(index.history_id, shard), math.inf)


@contextmanager
def _dying_if_hung(seconds_per_million: float, documents: list[Document]) -> Iterator[None]:
    """End this process if the block overruns: compiled code cannot be interrupted. Celery starts another."""
    characters = sum(len(part) for document in documents for part in document.parts or ())
    faulthandler.dump_traceback_later(seconds_per_million * max(1, characters / 1e6), exit=True, file=2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
