"""Batches whose index is blocked. They wait outside the queue, where they hold nothing up."""

import secrets
from collections import Counter

from worker.queue.batches import KINDS, Batch, Batches, Kind
from worker.queue.store import Command, Store

# Arguments: the hash of counts, and an index. It stays listed while it has a batch.
_UNLIST = """
if redis.call('EXISTS', ARGV[1] .. ':' .. ARGV[2]) == 0 then redis.call('HDEL', ARGV[1], ARGV[2]) end
"""


class Parking:
    """The parked batches of one queue, by concrete index."""

    def __init__(self, store: Store, queue: str) -> None:
        self._store, self._queue = store, queue

    def adding(self, index: str, batch: Batch) -> list[Command]:
        """`index` is the one that is blocked. A producer's batch may name an alias of it."""
        counts = self._counts(batch.kind)
        return [
            ("HSET", f"{counts}:{index}", secrets.token_urlsafe(9), batch.encode()),
            ("HINCRBY", counts, index, len(batch.references)),
        ]

    def dropping(self, kind: Kind) -> list[Command]:
        counts = self._counts(kind)
        return [("DEL", counts, *(f"{counts}:{index}" for index in self.sizes(kind)))]

    def sizes(self, *kinds: Kind) -> Counter[str]:
        """How many IDs of each index are parked: of these kinds, or else of both."""
        sizes: Counter[str] = Counter()
        for kind in kinds or KINDS:
            found = self._store.call("HGETALL", self._counts(kind))
            sizes.update({index.decode(): int(count) for index, count in found.items()})
        return sizes

    def release(self, index: str) -> None:
        """Queue the batches of an index again. Each moves in one step, and only once."""
        store, now_ms = self._store, self._store.now_ms()
        for counts in map(self._counts, KINDS):
            batches = f"{counts}:{index}"
            for id in store.call("HKEYS", batches):
                if data := store.call("HGET", batches, id):
                    batch = Batch.decode(data)
                    moving = [("HDEL", batches, id), ("HINCRBY", counts, index, -len(batch.references))]
                    store.atomically([*moving, *Batches(store).adding([batch], now_ms)], (batches, id, data))
            store.script(_UNLIST, counts, index)

    def _counts(self, kind: Kind) -> str:
        return self._store.key("parked", kind, self._queue)
