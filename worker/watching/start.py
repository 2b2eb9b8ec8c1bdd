"""Where the watcher starts to read each shard. What lies before that waits for a backfill."""

from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase

from worker.cluster import safety
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index
from worker.cluster.sequence import START, Shard, checkpoints, shard_key
from worker.errors import AccessError, RequestError
from worker.queue import workers
from worker.queue.batches import Batches
from worker.queue.cursors import Cursors, OvertakenError, begun_queues
from worker.queue.installation import index_name, read_targets
from worker.queue.parking import Parking
from worker.queue.store import Command, Store
from worker.settings import IndexSettings


def begin(cluster: Cluster, store: Store, config: IndexSettings, queue: str, indices: list[Index]) -> None:
    """Give a new queue its cursors. Call it before the mapping is installed, which marks an index as watched.

    An index that is new to us starts where it is now. One that was watched under another name goes on from
    there. Any other gets no cursor, and so is read from its start.
    """
    if queue in (begun := begun_queues(store)):
        return
    targets = read_targets(store)
    earlier = [it for it in begun if targets.get(it, config.public_target) == config.public_target]
    mapped = [index for index in indices if safety.is_mapped(index, config)]
    # Behind a filter, the earlier watcher may have passed over documents that are ours to see.
    inherited, commands = _inherit(store, queue, earlier, [index for index in mapped if not index.filter])

    def is_new(index: Index) -> bool:
        if index in mapped or any(fnmatchcase(index.name, index_name(it)) for it in earlier):
            return False
        # If Redis has lost our cursors, an index younger than a watched one may have come since.
        return bool(inherited) or all(index.created_ms < it.created_ms for it in mapped)

    now = _positions(cluster, config, [index for index in indices if is_new(index)])
    Cursors(store, queue).begin(inherited | now, commands)


def skip_blocked(
    cluster: Cluster, store: Store, config: IndexSettings, queue: str, indices: list[Index]
) -> None:
    """Give up on the writes that wait for a block to be lifted, and leave their documents to a backfill."""
    positions, cursors = (
        _positions(cluster, config, [it for it in indices if it.block]),
        Cursors(store, queue),
    )
    while True:
        with suppress(OvertakenError):
            cursors.read()
            cursors.move(positions, Parking(store, queue).dropping("live"))
            return


def _inherit(
    store: Store, queue: str, earlier: list[str], indices: list[Index]
) -> tuple[dict[str, int], list[Command]]:
    """The cursors that earlier queues have for these indices, and the commands that bring their batches."""
    positions: dict[str, int] = {}
    commands: list[Command] = []
    batches, living, now_ms = Batches(store), workers.alive(store), store.now_ms()
    for other in earlier:
        # In this order, since work moves from behind a cursor to a batch, and from there to the parked.
        cursors, pending = Cursors(store, other).read(), batches.read_live(other)
        parked = Parking(store, other).sizes("live")
        ours = [index for index in indices if index.name not in parked]
        keys = {shard_key(index.history_id, number) for index in ours for number in index.shards}
        positions |= {key: max(at, positions.get(key, START)) for key, at in cursors.items() if key in keys}
        for id, batch in pending.items():
            if batch.index in {index.name for index in ours}:
                commands += batches.adding([replace(batch, queue=queue)], now_ms)
                commands += [] if workers.serving(living, other) else batches.dropping(id, batch)
    return positions, commands


def _positions(cluster: Cluster, config: IndexSettings, indices: list[Index]) -> dict[str, int]:
    """How far each shard has got by now."""
    try:
        found = checkpoints(cluster, config.name)
    except (AccessError, RequestError):
        shards = (Shard(cluster, index, n) for index in indices if index.is_readable for n in index.shards)
        return {shard.key: shard.extent()[0] for shard in shards}
    return {
        shard_key(index.history_id, number): max(START, checkpoint.settled)
        for index in indices
        for number, checkpoint in found.get((index.name, index.uuid), {}).items()
    }
