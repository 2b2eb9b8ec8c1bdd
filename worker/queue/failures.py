"""Dead letters: documents and entries that were set aside, each with its reason."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from worker import jsonio
from worker.queue.batches import Batch, Batches
from worker.queue.store import Command, Store
from worker.references import Reference, encode_entry

MOST_KEPT = 100_000
"""Past this the oldest are forgotten, lest they fill Redis. A backfill finds their documents again."""

T = TypeVar("T")

_PAGE = 1000
_TRIM = """
for _, key in ipairs(redis.call('ZRANGE', ARGV[1] .. ':order', 0, -ARGV[2] - 1)) do
    redis.call('HDEL', ARGV[1], key)
    redis.call('ZREM', ARGV[1] .. ':order', key)
end
"""


class DeadLetter(NamedTuple):
    """For the reason `malformed`, the ID is the start of the entry."""

    queue: str
    index: str  # type: ignore[assignment]
    id: str
    routing: str | None
    reason: str
    detail: str
    at_ms: int = 0


class DeadLetters:
    """A document is listed once, with its latest reason, until it is stored, replayed or cleared."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._records, self._order = store.key("failed"), store.key("failed", "order")

    def adding(self, failures: Iterable[DeadLetter], now_ms: int) -> Iterator[Command]:
        for failure in failures:
            yield "HSET", self._records, _key(failure), jsonio.dumps(tuple(failure._replace(at_ms=now_ms)))
            yield "ZADD", self._order, now_ms, _key(failure)

    def add(self, failure: DeadLetter) -> None:
        self._store.atomically(self.adding([failure], self._store.now_ms()))

    def resolving(self, batch: Batch, references: Sequence[Reference]) -> Iterator[Command]:
        """Forget the failures of documents that are now in order."""
        for index in {batch.index, batch.queue}:
            yield from self._removing([jsonio.dumps((batch.queue, index, *it[:2])) for it in references])

    def trim(self) -> None:
        self._store.script(_TRIM, self._records, MOST_KEPT)

    def read(self) -> list[DeadLetter]:
        """All of them, newest first."""
        keys = self._store.call("ZREVRANGE", self._order, 0, -1)
        pages = (self._store.call("HMGET", self._records, *page) for page in _pages(keys))
        return [DeadLetter(*jsonio.loads(record)) for page in pages for record in page if record]

    def clear(self, failures: Sequence[DeadLetter]) -> None:
        for page in _pages(failures):
            self._store.atomically(self._removing(list(map(_key, page))))

    def replay(self, failures: Sequence[DeadLetter], batch_size: int) -> int:
        """Queue them again, and return how many. A malformed entry cannot be, and stays."""
        usable = sorted((it for it in failures if it.reason != "malformed"), key=lambda it: it[:2])
        for (queue, index), group in groupby(usable, key=lambda it: it[:2]):
            for page in _pages(list(group)):
                if queue:
                    batch = Batch(queue, index, [Reference(it.id, it.routing) for it in page])
                    adding = Batches(self._store).adding(batch.split(batch_size), self._store.now_ms())
                else:
                    entries = (encode_entry(it.id, index, it.routing) for it in page)
                    adding = [("RPUSH", self._store.key("ingest"), *entries)]
                self._store.atomically([*adding, *self._removing(list(map(_key, page)))])
        return len(usable)

    def _removing(self, keys: Sequence[bytes]) -> list[Command]:
        return [("HDEL", self._records, *keys), ("ZREM", self._order, *keys)] if keys else []


def _key(failure: DeadLetter) -> bytes:
    # A write that may have done harm has a key of its own, so that storing the document does not hide it.
    return jsonio.dumps(failure[:5] if failure.reason == "overran" else failure[:4])


def _pages(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _PAGE] for start in range(0, len(items), _PAGE))
