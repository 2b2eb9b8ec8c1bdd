"""Claims batches and settles them. The one layer that decides what is retried, parked or set aside."""

import logging
import math
import random
import time
import traceback
from collections.abc import Sequence
from dataclasses import replace

from worker.enriching.enricher import Enricher
from worker.enriching.extractors import Extractors
from worker.enriching.report import Report
from worker.errors import DocumentError, backoff_seconds
from worker.queue.batches import Batch, Batches, Lease
from worker.queue.cursors import Cursors
from worker.queue.failures import DeadLetter, DeadLetters
from worker.queue.jobs import Jobs
from worker.queue.parking import Parking
from worker.queue.state import counting, note, noting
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
        self._batches, self._failures = Batches(store, settings.lease_seconds), DeadLetters(store)
        self._enricher = Enricher(settings, store, extractors)
        self._trouble = ""
        self._blocked: set[str] = set()

    def attempt(self, queues: Sequence[str]) -> bool:
        """Work on one batch, and return whether there was one."""
        if not (lease := self._batches.claim(random.sample(queues, len(queues)))):
            return False
        report = self._work_on(lease)
        if self._batches.settle(lease, self._consequences(lease, report)) and report.failed:
            self._failures.trim()
            reference, error = report.failed[0]
            extra = {"index": lease.batch.index, "reason": error.reason}
            log.warning(
                "Set aside %d documents, first %s: %s", len(report.failed), reference.id, error, extra=extra
            )
        if report.trouble and report.trouble != self._trouble:
            log.warning("Will try again: %s", report.trouble, extra={"index": lease.batch.index})
        self._trouble = report.trouble
        for index in report.parked.keys() - self._blocked:
            log.warning("Parking work on %s until it is no longer blocked", index)
        self._blocked.update(report.parked)
        if report.retry and report.trouble and not report.settled:
            time.sleep(0.1)  # A long queue must not hammer a cluster that is in trouble.
        return True

    def note_models(self, queues: Sequence[str]) -> None:
        """Keep up with the active models while there is no batch."""
        for queue in queues:
            active = self._enricher.active(queue)
            note(self._store, queue, models=active.models, recipe=active.recipe)

    def _work_on(self, lease: Lease) -> Report:
        batch, report = lease.batch, Report()
        if lease.was_abandoned:
            return Report(suspects=list(batch.references), trouble="a worker died or hung on its batch")
        try:
            with self._batches.renewing(lease):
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
            self._batches.settle(lease, self._batches.adding([batch], self._store.now_ms()))
            raise
        return report

    def _consequences(self, lease: Lease, report: Report) -> list[Command]:
        batch, store, now_ms = lease.batch, self._store, self._store.now_ms()
        commands = [
            command
            for batches, delay_seconds in _put_back(batch, report)
            for command in self._batches.adding(batches, now_ms, delay_seconds)
        ]
        for index, references in report.parked.items():
            parked = replace(batch, references=references, born_ms=0, attempts=0, trouble="")
            commands += Parking(store, batch.queue).adding(index, parked)
        if lease.failures_exist:
            commands += self._failures.resolving(batch, report.settled)
        failures = (
            DeadLetter(batch.queue, batch.index, *it[:2], error.reason, str(error))
            for it, error in report.failed
        )
        commands += self._failures.adding(failures, now_ms)
        commands += Cursors(store, batch.queue).noting_own(report.written)

        outcomes = {**report.outcomes, "failed": len(report.failed)}
        amounts: dict[str, float] = {f"documents:{outcome}": count for outcome, count in outcomes.items()}
        amounts |= {f"seconds:{stage}": seconds for stage, seconds in report.seconds.items()}
        commands += counting(store, batch.queue, amounts | {"batches": 1, "retries": len(report.retry)})
        if active := report.active:
            commands.append(noting(store, batch.queue, models=active.models, recipe=active.recipe))
        if batch.job and batch.counted:
            jobs = Jobs(store, batch.queue)
            commands += [*jobs.counting(outcomes), *([jobs.setting(recipe=active.recipe)] if active else [])]
        return commands


def _put_back(batch: Batch, report: Report) -> list[tuple[list[Batch], float]]:
    """The batches to queue again, with their delays. What has had its last chance joins `report.failed`."""
    again, batch = [], replace(batch, trouble="")
    if report.retry:
        retry = replace(batch, references=report.retry, attempts=batch.attempts + 1)
        retry = replace(retry, trouble=report.trouble, is_giving_way=report.is_giving_way)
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
