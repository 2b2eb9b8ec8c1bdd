"""How far the watcher has read each shard, and which writes were our own."""

import secrets
from collections.abc import Iterable, Mapping, Sequence

from worker import jsonio
from worker.queue.store import Command, Store, pairs

_TURN = "turn"
_MOST_NOTES = 2000  # A note that is dropped costs only a second look at its documents.

SeqRange = tuple[int, int]
"""Sequence numbers after the first, up to and including the second."""


class OvertakenError(Exception):
    """Another watcher moved the cursors, or Redis lost them: read them again."""


class Cursors:
    """The cursors of one queue, by `shard_key`. A missing one means that the shard is read from its start."""

    def __init__(self, store: Store, queue: str) -> None:
        self._store = store
        self._positions, self._own = store.key("cursors", queue), store.key("own", queue)
        self._queue = queue
        self._turn = ""

    def read(self) -> dict[str, int]:
        turn = "HSETNX", self._positions, _TURN, secrets.token_hex(8)
        found = pairs(self._store.atomically([turn, ("HGETALL", self._positions)])[1])
        self._turn = found.pop(_TURN)
        return {key: int(position) for key, position in found.items()}

    def begin(self, positions: Mapping[str, int], commands: Iterable[Command] = ()) -> None:
        """Start from these positions and run the commands, unless the queue has been started before."""
        queues = self._store.key("lanes")
        setting: list[Command] = [("HSETNX", self._positions, *pair) for pair in positions.items()]
        self._store.atomically(
            [*setting, *commands, ("HSET", queues, self._queue, 1)], (queues, self._queue, "")
        )

    def move(self, positions: Mapping[str, int], commands: Iterable[Command] = ()) -> None:
        """Move cursors and run the commands, unless the cursors were moved or lost since `read`."""
        guard, self._turn = (self._positions, _TURN, self._turn), secrets.token_hex(8)
        moves: list[Command] = [("HSET", self._positions, *pair) for pair in positions.items()]
        moves.append(("HSET", self._positions, _TURN, self._turn))
        if self._store.atomically([*commands, *moves], guard) is None:
            raise OvertakenError

    def forget(self, keys: Iterable[str]) -> None:
        self._store.atomically([("HDEL", self._positions, key) for key in keys])

    def noting_own(self, written: Mapping[str, Sequence[int]]) -> list[Command]:
        """Commands that tell the watcher the sequence numbers of our writes, so that it can pass them by."""
        note = {key: merge((number - 1, number) for number in numbers) for key, numbers in written.items()}
        return (
            [("RPUSH", self._own, jsonio.dumps(note)), ("LTRIM", self._own, -_MOST_NOTES, -1)] if note else []
        )

    def take_own(self) -> dict[str, list[SeqRange]]:
        """What has been noted since the last call."""
        notes, _ = self._store.atomically([("LRANGE", self._own, 0, -1), ("DEL", self._own)])
        own: dict[str, list[SeqRange]] = {}
        for note in notes:
            for key, ranges in jsonio.loads(note).items():
                own.setdefault(key, []).extend(map(tuple, ranges))
        return own


def begun_queues(store: Store) -> list[str]:
    """The queues on which `Cursors.begin` has been called."""
    return [queue.decode() for queue in store.call("HKEYS", store.key("lanes"))]


def merge(ranges: Iterable[SeqRange]) -> list[SeqRange]:
    """The same numbers in as few ranges as can be, in order."""
    merged: list[SeqRange] = []
    for after, until in sorted(ranges):
        if merged and after <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(until, merged[-1][1])
        else:
            merged.append((after, until))
    return merged


def gaps(whole: SeqRange, taken: Sequence[SeqRange]) -> list[SeqRange]:
    """What is left of `whole` without the merged ranges in `taken`."""
    (position, end), left = whole, []
    for after, until in (*taken, (end, end)):
        if position < min(after, end):
            left.append((position, min(after, end)))
        position = max(position, until)
    return left
