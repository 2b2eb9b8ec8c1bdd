"""Batches of IDs, which stay in Redis until their results are stored.

Each configured index has a queue: one sorted set for live batches and one for backfill. A batch's score is
when it may next be claimed, which covers waiting, backing off and being leased alike.
"""

import secrets
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from kp_core import KpError
from worker import jsonio
from worker.queue.store import Command, Store
from worker.references import Reference

Kind = Literal["live", "backfill"]
KINDS: tuple[Kind, ...] = ("live", "backfill")
Rewrite = Literal["edited", "stale", "all"]
"""Which documents to write: those whose text has changed, also those made with other settings, or all."""

_STORED_NAMES = {"queue": "lane", "history_id": "incarnation"}
"""The fields of a batch that have another name in Redis."""

# Arguments: prefix, then the queues. Live batches of any queue go first; a cancelled backfill's never go.
_FIND = """
local function find(first, visit)
    for _, kind in ipairs({'live', 'backfill'}) do
        for at = first, #ARGV do
            local queue = ARGV[1] .. kind .. ':' .. ARGV[at]
            if kind == 'live' or redis.call('HGET', ARGV[1] .. 'job:' .. ARGV[at], 'state') == 'running' then
                local result = visit(queue)
                if result then return result end
            end
        end
    end
end
"""
_COUNT_DUE = """
local due = 0
find(2, function(queue) due = due + redis.call('ZCOUNT', queue, '-inf', now) end)
return due
"""
_CLAIM = """
return find(4, function(queue)
    local id = redis.call('ZRANGEBYSCORE', queue, '-inf', now, 'LIMIT', 0, 1)[1]
    if not id then return end
    redis.call('ZADD', queue, now + ARGV[3], id)
    local was_held = 1 - redis.call('HSET', ARGV[1] .. 'held', id, ARGV[2])
    local batch = redis.call('HGET', ARGV[1] .. 'batches', id)
    return {id, batch, was_held, redis.call('EXISTS', ARGV[1] .. 'failed')}
end)
"""
_READ = """
local found = {}
for at, id in ipairs(redis.call('ZRANGE', ARGV[1], 0, -1)) do
    found[at] = {id, redis.call('HGET', ARGV[2], id)}
end
return found
"""
# During an upgrade, a worker of an older release may settle a batch and leave its note behind.
_RETRIES = """
for _, id in ipairs(redis.call('HKEYS', ARGV[1])) do
    if redis.call('HEXISTS', ARGV[2], id) == 0 then redis.call('HDEL', ARGV[1], id) end
end
return redis.call('HVALS', ARGV[1])
"""
CLEAR = """
local function clear(prefix, kind, queue)
    local key = prefix .. kind .. ':' .. queue
    for _, id in ipairs(redis.call('ZRANGE', key, 0, -1)) do
        redis.call('HDEL', prefix .. 'batches', id)
        redis.call('HDEL', prefix .. 'held', id)
        redis.call('ZREM', prefix .. 'born:' .. queue, id)
    end
    redis.call('HDEL', prefix .. 'sizes', key)
    redis.call('DEL', key, prefix .. 'retries:' .. kind .. ':' .. queue)
end
"""
_RENEW = """
if redis.call('HGET', ARGV[1], ARGV[2]) == ARGV[3] then
    redis.call('ZADD', ARGV[4], 'XX', now + ARGV[5], ARGV[2])
end
"""


@dataclass(frozen=True)
class Batch:
    """Documents of one index to look at."""

    queue: str
    index: str
    references: Sequence[Reference]
    history_id: str = ""
    """Of the concrete index in which we found them; empty if a producer named them."""
    rewrite: Rewrite = "stale"
    job: str = ""
    """The backfill that they belong to."""
    counted: bool = True
    """Whether they count towards that backfill's totals."""
    born_ms: int = 0
    attempts: int = 0
    misses: int = 0
    """How often a producer's IDs were looked for in vain."""
    crashes: int = 0
    listed: dict[str, int] = field(default_factory=dict)
    """For busy documents, the watcher's cursors when it listed them. One written since is listed again."""
    trouble: str = ""
    """Why its last attempt failed, unless that was a mere conflict."""
    is_giving_way: bool = False
    """Whether that was no fault, but our holding back for the owner's work."""

    @property
    def kind(self) -> Kind:
        return "backfill" if self.job else "live"

    def split(self, size: int) -> list["Batch"]:
        starts = range(0, len(self.references), size)
        return [replace(self, references=self.references[start : start + size]) for start in starts]

    def encode(self) -> bytes:
        # By column, and with one value for a uniform column, an ID costs little more than its own bytes.
        ids, *others = zip(*self.references, strict=True)
        columns = [ids, *(column[:1] if len(set(column)) == 1 else column for column in others)]
        values = vars(self) | {"references": columns}
        return jsonio.dumps({_STORED_NAMES.get(name, name): value for name, value in values.items()})

    @classmethod
    def decode(cls, data: bytes) -> "Batch":
        values = jsonio.loads(data)
        values = jsonio.known(cls, values | {name: values[key] for name, key in _STORED_NAMES.items()})
        ids, *others = values["references"]
        columns = (column * len(ids) if len(column) == 1 else column for column in others)
        values["references"] = list(map(Reference, ids, *columns))
        return cls(**values)


class Retry(NamedTuple):
    """What is noted of a batch while it is being retried."""

    index: str  # type: ignore[assignment]
    size: int
    trouble: str
    is_giving_way: bool


class Lease(NamedTuple):
    """One process's hold on a batch."""

    id: str
    token: str
    batch: Batch
    was_abandoned: bool
    """The last holder died or lost touch."""
    failures_exist: bool


class Batches:
    """Methods that return commands leave it to the caller to run them atomically with its own."""

    def __init__(self, store: Store, lease_seconds: float = 0) -> None:
        self._store = store
        self._lease_ms = int(lease_seconds * 1000)
        self._held = store.key("held")

    def adding(self, batches: Iterable[Batch], now_ms: int, delay_seconds: float = 0) -> list[Command]:
        commands: list[Command] = []
        key = self._store.key
        for batch in batches:
            batch, id = replace(batch, born_ms=batch.born_ms or now_ms), secrets.token_urlsafe(9)
            commands += [
                ("HSET", key("batches"), id, batch.encode()),
                ("ZADD", self._key(batch), now_ms + int(delay_seconds * 1000), id),
                ("HINCRBY", key("sizes"), self._key(batch), len(batch.references)),
            ]
            if batch.trouble:
                retry = Retry(batch.index, len(batch.references), batch.trouble, batch.is_giving_way)
                commands.append(
                    ("HSET", key("retries", batch.kind, batch.queue), id, jsonio.dumps(tuple(retry)))
                )
            if not batch.job:
                commands.append(("ZADD", key("born", batch.queue), batch.born_ms, id))
        return commands

    def dropping(self, id: str, batch: Batch) -> list[Command]:
        key = self._store.key
        return [
            *(
                ("HDEL", it, id)
                for it in (self._held, key("batches"), key("retries", batch.kind, batch.queue))
            ),
            ("ZREM", self._key(batch), id),
            ("ZREM", key("born", batch.queue), id),
            ("HINCRBY", key("sizes"), self._key(batch), -len(batch.references)),
        ]

    def clear(self, kind: Kind, queue: str) -> None:
        self._store.script(CLEAR + "clear(ARGV[1], ARGV[2], ARGV[3])", self._store.key(""), kind, queue)

    def read_live(self, queue: str) -> dict[str, Batch]:
        """The live batches that are waiting or in hand, by their IDs."""
        found = self._store.script(_READ, self._store.key("live", queue), self._store.key("batches"))
        return {id.decode(): Batch.decode(data) for id, data in found}

    def retries(self, kind: Kind, queue: str) -> list[Retry]:
        found = self._store.script(
            _RETRIES, self._store.key("retries", kind, queue), self._store.key("batches")
        )
        return [Retry(*jsonio.loads(it)) for it in found]

    def retried(self, kind: Kind, queue: str) -> Counter[str]:
        """How many IDs of each index are being retried."""
        sizes: Counter[str] = Counter()
        for retry in self.retries(kind, queue):
            sizes[retry.index] += retry.size
        return sizes

    def count_due(self, queues: Sequence[str]) -> int:
        """How many batches could be claimed now."""
        return int(self._store.script(_FIND + _COUNT_DUE, self._store.key(""), *queues))

    def size(self, kind: Kind, queue: str) -> int:
        """How many IDs are waiting or in hand."""
        return int(self._store.call("HGET", self._store.key("sizes"), self._store.key(kind, queue)) or 0)

    def held(self) -> set[bytes]:
        """The batches that are in hand."""
        return set(self._store.call("HKEYS", self._held))

    def claim(self, queues: Sequence[str]) -> Lease | None:
        """Lease the batch that has been due longest, from the first of these queues that has one."""
        token = secrets.token_urlsafe(9)
        found = self._store.script(_FIND + _CLAIM, self._store.key(""), token, self._lease_ms, *queues)
        if not found:
            return None
        return Lease(found[0].decode(), token, Batch.decode(found[1]), bool(found[2]), bool(found[3]))

    @contextmanager
    def renewing(self, lease: Lease) -> Iterator[None]:
        """Keep the lease for as long as this process lives and the block lasts."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(self._lease_ms / 3000):
                with suppress(KpError):
                    key = self._key(lease.batch)
                    self._store.script(_RENEW, self._held, lease.id, lease.token, key, self._lease_ms)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def settle(self, lease: Lease, commands: Iterable[Command]) -> bool:
        """Drop the batch and run the commands, unless another process has taken it over."""
        dropping = self.dropping(lease.id, lease.batch)
        return self._store.atomically([*dropping, *commands], (self._held, lease.id, lease.token)) is not None

    def _key(self, batch: Batch) -> str:
        return self._store.key(batch.kind, batch.queue)
