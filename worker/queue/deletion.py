"""Deletes our keys by name, since another installation may have a prefix that starts with ours."""

import re

from worker.queue.batches import KINDS, Batches
from worker.queue.failures import DeadLetters
from worker.queue.parking import Parking
from worker.queue.store import Store

_QUEUE_KEYS = ("cursors", "own", "state", "job", "lock:watch", "lock:feed", "lock:unpark")
_SHARED_KEYS = ("meta", "ingest", "intake", "workers", "failed", "failed:order", "state:", "sizes")


def delete_queue(store: Store, queue: str) -> None:
    """Delete its batches, cursors, backfill, counts and dead letters."""
    dead_letters = DeadLetters(store)
    dead_letters.clear([it for it in dead_letters.read() if it.queue == queue])
    for kind in KINDS:
        Batches(store).clear(kind, queue)
        store.atomically(Parking(store, queue).dropping(kind))
    keys = [store.key("job", queue, "parts"), *(store.key(name, queue) for name in _QUEUE_KEYS)]
    store.atomically([("DEL", *keys), *(("HDEL", store.key(it), queue) for it in ("targets", "lanes"))])


def delete_shared_keys(store: Store) -> None:
    """Delete the keys that belong to no one queue, Celery's among them."""
    tasks = store.key("tasks")
    celery = re.compile(
        rf"(_kombu\.binding\w*\.)?{re.escape(tasks)}(:[\da-f]{{12}}|:unacked\w*)?(\x06\x16\d)?"
    )
    found = [key for key in store.scan(f"*{tasks}*") if celery.fullmatch(key)]
    store.call("DEL", *found, *map(store.key, _SHARED_KEYS))
