"""IDs stay in Redis until they are settled, and two processes never both take a step."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.waiting import wait_until
from worker.configuration import load_settings
from worker.queue import failures, ingest
from worker.queue.batches import Batch, Batches
from worker.queue.cursors import Cursors, OvertakenError, gaps, merge
from worker.queue.installation import join
from worker.queue.state import read_state
from worker.queue.store import Store
from worker.references import ClusterIdentity, Reference

BATCH = Batch("news", "news-1", [Reference("a", None, 0), Reference("b", "r", 1)], "uuid", born_ms=1)


@pytest.fixture
def store(redis_url, redis_prefix):
    settings = load_settings(environ={}, redis_url=redis_url, redis_prefix=redis_prefix, index="news")
    join(store := Store(settings), ClusterIdentity("uuid", "address"), settings.indices)
    return store


def test_an_expired_lease_passes_on_and_its_first_holder_is_fenced_off(store):
    batches = Batches(store, lease_seconds=0.2)
    store.atomically(batches.adding([BATCH], store.now_ms()))
    first = batches.claim(["news"])
    assert (first.batch, first.was_abandoned) == (BATCH, False)
    second = wait_until(lambda: batches.claim(["news"]))
    assert second.was_abandoned and not batches.settle(first, [])
    queue = read_state(store, ["news"]).queues[0]
    assert queue.backlog == 2 and queue.oldest_seconds > 0
    assert batches.settle(second, []) and read_state(store, ["news"]).backlog == 0


def test_a_batch_of_the_first_release_reads_whole_and_is_written_under_the_same_names():
    stored = (
        b'{"lane":"news","index":"news-1","references":[["a","b"],[null,"r"],[0,1]],"incarnation":"uuid",'
        b'"rewrite":"stale","job":"","counted":true,"born_ms":1,"attempts":0,"misses":0,"crashes":0}'
    )
    assert Batch.decode(stored) == BATCH
    assert BATCH.encode().startswith(stored[:-1])


def test_a_lease_lasts_while_its_holder_works(store):
    batches = Batches(store, lease_seconds=1)
    store.atomically(batches.adding([BATCH], store.now_ms()))
    with batches.renewing(batches.claim(["news"])):
        until = time.monotonic() + 1.5
        wait_until(lambda: pytest.fail("taken over") if batches.claim(["news"]) else time.monotonic() > until)


def test_competing_readers_take_each_entry_in_once(store, monkeypatch):
    monkeypatch.setattr(ingest, "_AT_ONCE", 7)

    def push_and_take(first):
        for number in range(first, 600, 4):
            store.call("LPUSH" if number % 3 else "RPUSH", store.key("ingest"), number)
            ingest.take_in(store, lambda _: ["news"], 5)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(push_and_take, range(4)))
    while ingest.take_in(store, lambda _: ["news"], 5):
        pass
    leases = iter(lambda: Batches(store, 60).claim(["news"]), None)
    assert sorted(int(it.id) for lease in leases for it in lease.batch.references) == list(range(600))


def test_dead_letters_are_bounded(store, monkeypatch):
    monkeypatch.setattr(failures, "MOST_KEPT", 10)
    store.call("RPUSH", store.key("ingest"), *(f"{{bad {number}" for number in range(50)))
    ingest.take_in(store, lambda _: ["news"], 5)
    state = read_state(store)
    assert (state.dead_letters, state.rejected_entries) == (10, 50)


@pytest.mark.parametrize("interference", ["another watcher", "a wipe"])
def test_a_cursor_moves_only_from_where_it_was_read(store, interference):
    ours, theirs = Cursors(store, "news"), Cursors(store, "news")
    assert ours.read() == theirs.read() == {}
    if interference == "a wipe":
        store.call("DEL", store.key("cursors", "news"))
    else:
        theirs.move({"shard": 5})
    with pytest.raises(OvertakenError):
        ours.move({"shard": 9}, Batches(store).adding([BATCH], 0))
    assert 9 not in ours.read().values() and Batches(store).size("live", "news") == 0


def test_gaps_are_exactly_what_was_not_ours():
    generator = random.Random(0)
    for _ in range(500):
        ours = {generator.randrange(30) for _ in range(generator.randrange(40))}
        after, until = sorted(generator.choices(range(-1, 32), k=2))
        left = gaps((after, until), merge((number - 1, number) for number in ours))
        found = [number for low, high in left for number in range(low + 1, high + 1)]
        assert found == [number for number in range(after + 1, until + 1) if number not in ours]
