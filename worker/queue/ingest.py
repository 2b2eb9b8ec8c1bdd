"""The producers' list, `kp:ingest`: putting entries on it, and turning them into batches."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from worker.configuration import load_settings
from worker.errors import DocumentError
from worker.queue.batches import Batch, Batches
from worker.queue.failures import DeadLetter, DeadLetters
from worker.queue.installation import read_default_index
from worker.queue.state import counting
from worker.queue.store import Store
from worker.references import Reference, encode_entry, parse_entry
from worker.settings import Settings

_AT_ONCE = 5000
_SHOWN_OF_ENTRY = 200
# Entries are read from a list of our own, whose head no producer can move. The turn fences other readers.
_PEEK = """
if redis.call('EXISTS', ARGV[2]) == 0 then
    if redis.call('LLEN', ARGV[1]) == 0 then return false end
    redis.call('RENAME', ARGV[1], ARGV[2])
end
redis.call('HSETNX', KEYS[1], 'turn', ARGV[3])
return {redis.call('HGET', KEYS[1], 'turn'), redis.call('LRANGE', ARGV[2], 0, ARGV[4] - 1)}
"""

Named = str | int | Mapping[str, Any]


def enqueue(
    ids: Named | Iterable[Named],
    index: str | None = None,
    routing: str | None = None,
    *,
    settings: Settings | None = None,
) -> int:
    """Ask for documents to be enriched, and return how many.

    Each is an ID, or a mapping with `id` and optionally `index` and `routing`. Without `settings`, they are
    read from the environment, and the connection is kept for later calls.
    """
    settings = settings or load_settings()
    store = _connected(settings)
    index = index or (settings.indices[0].name if settings.indices else None)
    named = [ids] if isinstance(ids, str | int | Mapping) else ids
    records: Iterable[Mapping[str, Any]] = (it if isinstance(it, Mapping) else {"id": it} for it in named)
    entries = (
        encode_entry(it.get("id", ""), it.get("index", index), it.get("routing", routing)) for it in records
    )
    count = 0
    while page := list(islice(entries, _AT_ONCE)):
        store.call("RPUSH", store.key("ingest"), *page)
        count += len(page)
    return count


_stores: dict[object, Store] = {}


def _connected(settings: Settings) -> Store:
    key = tuple(value for name, value in vars(settings).items() if name.startswith("redis_"))
    if key not in _stores:
        store = Store(settings)
        store.check()
        _stores[key] = store
    return _stores[key]


def take_in(store: Store, queues_of: Callable[[str], Sequence[str]], batch_size: int) -> bool:
    """Move some entries into batches or dead letters, as one step. Returns whether there were any.

    `queues_of` gives the queues for an entry's index: none if no worker is configured for it.
    """
    intake, meta = store.key("intake"), store.key("meta")
    if not (peeked := store.script(_PEEK, store.key("ingest"), intake, secrets.token_hex(8), _AT_ONCE)):
        return False
    (turn, entries), default_index = peeked, read_default_index(store)
    if not default_index:  # Redis has lost it, and the next heartbeat brings it back.
        return False
    groups: dict[tuple[str, str], dict[Reference, None]] = {}
    failures = []
    for entry in entries:
        try:
            index, reference = parse_entry(entry)
        except DocumentError as error:
            shown = entry[:_SHOWN_OF_ENTRY].decode(errors="backslashreplace")
            failures.append(DeadLetter("", "", shown, None, error.reason, str(error)))
            continue
        for queue in (queues := queues_of(index := index or default_index)):
            groups.setdefault((queue, index), {})[reference] = None
        if not queues:
            detail = "no worker is configured for this index"
            failures.append(DeadLetter("", index, *reference[:2], "unknown_index", detail))
    batches = (part for key, group in groups.items() for part in Batch(*key, list(group)).split(batch_size))
    now_ms = store.now_ms()
    commands = [
        ("LTRIM", intake, len(entries), -1),
        ("HDEL", meta, "turn"),
        *Batches(store).adding(batches, now_ms),
        *DeadLetters(store).adding(failures, now_ms),
        *counting(store, "", {"documents:failed": len(failures)}),
    ]
    store.atomically(commands, (meta, "turn", turn))
    if failures:
        DeadLetters(store).trim()
    return True
