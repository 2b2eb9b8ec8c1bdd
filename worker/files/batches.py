"""Working through a stream on all cores, in order and in bounded memory."""

import itertools
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from kp_core.documents import Document
from kp_core.errors import InputError, KpError

Tag = TypeVar("Tag")
Result = TypeVar("Result")

_BATCH_DOCUMENTS = 500
_BATCH_CHARACTERS = 500_000
_BATCHES_BEFORE_FORKING = 2

_job: Callable[[Any], Any]


def map_batches(
    job: Callable[[list[tuple[Tag, Document]]], Result],
    documents: Iterable[tuple[Tag, Document]],
    processes: int = 0,
) -> Iterator[Result]:
    """Yield `job` of each batch of tagged documents, in order, on this many processes (0 for one a core).

    Processes are forked, so `job` may hold a loaded extractor. If reading fails, the documents before the
    fault are done and yielded first.
    """
    faults: list[InputError] = []
    batches = _batches(documents, faults)
    processes = processes or cores()
    yield from map(job, itertools.islice(batches, _BATCHES_BEFORE_FORKING if processes > 1 else None))
    if following := next(batches, None):
        yield from _forked(job, itertools.chain([following], batches), processes)
    if faults:
        raise faults[0]


def cores() -> int:
    """How many processes can work at once."""
    if "fork" not in multiprocessing.get_all_start_methods():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(
    documents: Iterable[tuple[Tag, Document]], faults: list[InputError]
) -> Iterator[list[tuple[Tag, Document]]]:
    batch, size = [], 0
    try:
        for item in documents:
            batch.append(item)
            size += item[1].size
            if len(batch) == _BATCH_DOCUMENTS or size >= _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except InputError as error:
        faults.append(error)
    if batch:
        yield batch


def _forked(job: Callable[[Any], Result], batches: Iterator[Any], processes: int) -> Iterator[Result]:
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start_child, (job,))
    pending: deque[Future[Result]] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_run, batch))
            while pending and (len(pending) > 2 * processes or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise KpError("a process died, perhaps for lack of memory: try --concurrency 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_child(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _run(batch: Any) -> Any:
    return _job(batch)
