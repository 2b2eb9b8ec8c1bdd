"""Claims batches and settles them. The one layer that decides what is retried and what is set aside."""

import logging
import math
import random
import time
import traceback
from collections.abc import Sequence
from dataclasses import replace

from worker.errors import DocumentError, backoff_seconds
from worker.pipeline.enrich import Enricher, Report
from worker.pipeline.extractors import Extractors
from worker.queue.batches import Batch, Lease, Queue
from worker.queue.cursors import Cursors
from worker.queue.failures import Failure, Failures
from worker.queue.jobs import Jobs
from worker.queue.state import counting, noting
from worker.queue.store import Command, Store
from worker.settings import Settings

log = logging.getLogger(__name__)

_MISS_DELAYS_SECONDS = (0.5, 2.0)  # A producer may push an ID just before its document is searchable.
_SPLIT_INTO = 25
_CRASHES_ALONE = 3


class Consumer:
    """Belongs to one process."""

    def __init__(self, settings: Settings, store: Store, extractors: Extractors) -> None:
        self._store = store
        self._queue, self._failures = Queue(store, settings.lease_seconds), Failures(store)
        self._enricher = Enricher(settings, store, extractors)
        self._trouble = ""

    def attempt(self, lanes: Sequence[str]) -> bool:
        """Work on one batch, and return whether there was one."""
        if not (lease := self._queue.claim(random.sample(lanes, len(lanes)))):
            return False
        report = self._work_on(lease)
        if self._queue.settle(lease, self._consequences(lease, report)) and report.failed:
            self._failures.trim()
            reference, error = report.failed[0]
            extra = {"index": lease.batch.index, "reason": error.reason}
            log.warning(
                "Set aside %d documents, first %s: %s", len(report.failed), reference.id, error, extra=extra
            )
        if report.trouble and report.trouble != self._trouble:
            log.warning("Will try again: %s", report.trouble, extra={"index": lease.batch.index})
        self._trouble = report.trouble
        if report.retry and report.trouble and not report.settled:
            time.sleep(0.1)  # A long queue must not hammer a cluster that is in trouble.
        return True

    def note_models(self, lanes: Sequence[str]) -> None:
        """Keep up with the active models while there is no batch."""
        for lane in lanes:
            reader = self._enricher.reader(lane)
            self._store.atomically([noting(self._store, lane, models=reader.models, recipe=reader.recipe)])

    def _work_on(self, lease: Lease) -> Report:
        batch, report = lease.batch, Report()
        if lease.was_abandoned:
            return Report(suspects=list(batch.references), trouble="a worker died or hung on its batch")
        try:
            with self._queue.renewing(lease):
                self._enricher.process(batch, report)
        except Exception as error:
            # The exception's message may quote the document, so only its type and place are logged.
            log.error(
                "Unexpected %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            )
            report.suspects = report.unaccounted(batch.references)
            report.trouble = f"enriching it raised {type(error).__name__}"
        except BaseException:
            # Told to stop at once: hand the batch back.
            self._queue.settle(lease, self._queue.adding([batch], self._store.now_ms()))
            raise
        return report

    def _consequences(self, lease: Lease, report: Report) -> list[Command]:
        batch, store, now_ms = lease.batch, self._store, self._store.now_ms()
        commands = [
            command
            for batches, delay_seconds in _put_back(batch, report)
            for command in self._queue.adding(batches, now_ms, delay_seconds)
        ]
        if lease.failures_exist:
            commands += self._failures.resolving(batch, report.settled)
        failures = (
            Failure(batch.lane, batch.index, *it[:2], error.reason, str(error)) for it, error in report.failed
        )
        commands += self._failures.adding(failures, now_ms)
        commands += Cursors(store, batch.lane).noting_own(report.written)

        outcomes = {**report.outcomes, "failed": len(report.failed)}
        amounts: dict[str, float] = {f"documents:{outcome}": count for outcome, count in outcomes.items()}
        amounts |= {f"seconds:{stage}": seconds for stage, seconds in report.seconds.items()}
        commands += counting(store, batch.lane, amounts | {"batches": 1, "retries": len(report.retry)})
        commands.append(noting(store, batch.lane, waiting_on=report.trouble if report.retry else ""))
        if reader := report.reader:
            commands.append(noting(store, batch.lane, models=reader.models, recipe=reader.recipe))
        if batch.job and batch.counted:
            jobs = Jobs(store, batch.lane)
            commands += [*jobs.counting(outcomes), *([jobs.setting(recipe=reader.recipe)] if reader else [])]
        return commands


def _put_back(batch: Batch, report: Report) -> list[tuple[list[Batch], float]]:
    """The batches to queue again, with their delays. What has had its last chance joins `report.failed`."""
    again = []
    if report.retry:
        retry = replace(batch, references=report.retry, attempts=batch.attempts + 1)
        again.append(([retry], backoff_seconds(batch.attempts)))
    if report.missing and batch.misses < len(_MISS_DELAYS_SECONDS):
        retry = replace(batch, references=report.missing, misses=batch.misses + 1)
        again.append(([retry], _MISS_DELAYS_SECONDS[batch.misses]))
    elif report.missing:
        report.fail(report.missing, DocumentError("not_found", "no document has this ID"))
    if suspects := report.suspects:
        # Smaller batches clear the innocent. Only what goes wrong all alone, again and again, is set aside.
        crashes = batch.crashes + 1 if len(batch.references) == 1 else 0
        if crashes < _CRASHES_ALONE:
            parts = replace(batch, references=suspects, crashes=crashes)
            again.append((parts.split(math.ceil(len(suspects) / _SPLIT_INTO)), 0))
        else:
            report.fail(suspects, DocumentError("crashed", report.trouble))
    return again
