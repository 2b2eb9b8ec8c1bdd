"""A backfill's record: what it was asked, how far it has got, and its counts. A queue has one at a time."""

import secrets
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any, NamedTuple

from worker import jsonio
from worker.queue.batches import CLEAR
from worker.queue.store import Command, Store

OUTCOMES = ("enriched", "current", "skipped", "failed")

# Arguments: prefix, queue, then the new job's fields. An earlier job's batches go with it.
_START = """
local job, parked = ARGV[1] .. 'job:' .. ARGV[2], ARGV[1] .. 'parked:backfill:' .. ARGV[2]
if redis.call('HGET', job, 'state') == 'running' then return end
clear(ARGV[1], 'backfill', ARGV[2])
for _, index in ipairs(redis.call('HKEYS', parked)) do redis.call('DEL', parked .. ':' .. index) end
redis.call('DEL', job, job .. ':parts', parked)
redis.call('HSET', job, 'started_ms', now, unpack(ARGV, 4))
for _, part in ipairs(cjson.decode(ARGV[3])) do redis.call('RPUSH', job .. ':parts', part) end
"""


class ShardRange(NamedTuple):
    """What is left to list of one shard."""

    index: str  # type: ignore[assignment]
    history_id: str
    shard: int
    after: int
    until: int

    def encode(self) -> str:
        return jsonio.dumps(tuple(self)).decode()


@dataclass(frozen=True)
class Job:
    """`state` is running, cancelled, done, or parked while all that is left is in blocked indices."""

    queue: str
    id: str
    state: str
    query: dict[str, Any] | None
    force: bool
    rate: float
    """Most documents a second; 0 for no limit."""
    total: int
    counts: dict[str, int]
    started_ms: int
    ended_ms: int
    round: int
    """After the first, each round looks for stale documents among those written since the one before."""
    turn: str
    """Changes with each step of listing, so that two feeders cannot both take it."""
    recipe: str
    problem: str

    @property
    def is_open(self) -> bool:
        """Whether the workers go on with it, now or when a block is lifted."""
        return self.state in ("running", "parked")

    @property
    def done(self) -> int:
        return sum(self.counts.values())

    @property
    def changed(self) -> int:
        """Documents that were edited or deleted before their turn came. Known once the job is done."""
        return max(0, self.total - self.done) if self.state == "done" else 0


class Jobs:
    """The job of one queue."""

    def __init__(self, store: Store, queue: str) -> None:
        self._store, self._queue = store, queue
        self._key, self._parts = store.key("job", queue), store.key("job", queue, "parts")

    def read(self) -> Job | None:
        names = [field.name for field in fields(Job)] + list(OUTCOMES)
        values = self._store.call("HMGET", self._key, *names)
        found = {name: (value or b"").decode() for name, value in zip(names, values, strict=True)}
        if not found["id"]:
            return None
        texts: dict[str, Any] = {name: found[name] for name in ("id", "state", "turn", "recipe", "problem")}
        numbers: dict[str, Any] = {
            name: int(found[name] or 0) for name in ("total", "started_ms", "ended_ms", "round")
        }
        return Job(
            self._queue,
            **texts,
            **numbers,
            query=jsonio.loads(found["query"]),
            force=found["force"] == "1",
            rate=float(found["rate"]),
            counts={name: int(found[name] or 0) for name in OUTCOMES},
        )

    def start(
        self,
        parts: Iterable[ShardRange],
        total: int,
        query: Mapping[str, Any] | None,
        force: bool,
        rate: float,
    ) -> None:
        """Replace the last job, unless it is still running."""
        listed = [part.encode() for part in parts]
        plan = jsonio.dumps(listed)
        facts = {"id": secrets.token_hex(6), "state": "running", "turn": secrets.token_hex(6), "total": total}
        facts |= {"force": int(force), "rate": rate, "query": jsonio.dumps(query), "plan": plan}
        self._store.script(CLEAR + _START, self._store.key(""), self._queue, plan, *chain(*facts.items()))

    def change_state(self, old: str, new: str) -> bool:
        ended_ms = 0 if new == "running" else self._store.now_ms()
        commands = [self.setting(state=new, ended_ms=ended_ms, problem="")]
        return self._store.atomically(commands, (self._key, "state", old)) is not None

    def plan(self) -> list[ShardRange]:
        """The parts as they were at the start of this round."""
        return [
            ShardRange(*jsonio.loads(it))
            for it in jsonio.loads(self._store.call("HGET", self._key, "plan") or "[]")
        ]

    def next_part(self, passing_over: Collection[str] = ()) -> ShardRange | None:
        """The first part that is in none of these indices."""
        listed = self._store.call("LRANGE", self._parts, 0, -1 if passing_over else 0)
        parts = (ShardRange(*jsonio.loads(it)) for it in listed)
        return next((part for part in parts if part.index not in passing_over), None)

    def advance(self, job: Job, part: ShardRange, position: int, commands: Iterable[Command]) -> None:
        """Send what is left of a part to the back, so that work spreads over the shards."""
        again = (
            [("RPUSH", self._parts, part._replace(after=position).encode())] if position < part.until else []
        )
        self.step(job, [("LREM", self._parts, 1, part.encode()), *again, *commands])
        if job.state == "parked":
            self.change_state("parked", "running")

    def finish(self, job: Job) -> None:
        self.step(job, [self.setting(state="done", ended_ms=self._store.now_ms())])

    def begin_round(self, job: Job, parts: Iterable[ShardRange]) -> None:
        listed = [part.encode() for part in parts]
        pushes = [("RPUSH", self._parts, part) for part in listed]
        self.step(job, [*pushes, self.setting(round=job.round + 1, plan=jsonio.dumps(listed))])

    def step(self, job: Job, commands: Iterable[Command]) -> None:
        """Run the commands, unless the job has taken another step or been replaced since it was read."""
        self._store.atomically(
            [self.setting(turn=secrets.token_hex(6), problem=""), *commands], (self._key, "turn", job.turn)
        )

    def update(self, **facts: Any) -> None:
        self._store.atomically([self.setting(**facts)])

    def setting(self, **facts: Any) -> Command:
        return ("HSET", self._key, *chain(*facts.items()))

    def counting(self, counts: Mapping[str, int]) -> list[Command]:
        return [("HINCRBY", self._key, outcome, count) for outcome, count in counts.items() if count]
