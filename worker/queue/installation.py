"""Whose state a Redis prefix holds: one cluster's, with a queue for each index and target field.

A producer's entry names no cluster, so two clusters cannot share a prefix. Two target fields of one index
can: the first to be set up gets a queue named after the index, and any other gets `index#target`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from worker import jsonio
from worker.errors import UnsafeError
from worker.queue import workers
from worker.queue.cursors import begun_queues
from worker.queue.deletion import delete_queue, delete_shared_keys
from worker.queue.store import Store, pairs
from worker.references import ClusterIdentity
from worker.settings import IndexSettings

_SEPARATOR = "#"  # No index can have it in its name.


@dataclass
class Installation:
    """What one worker has entered in Redis."""

    cluster: ClusterIdentity
    default_index: str
    """The index that bare IDs belong to: the first of the first set-up."""
    targets: Mapping[str, str]
    """The target field of each of its queues, in the order configured."""

    def confirm(self, store: Store) -> None:
        """Enter it again if Redis has lost it. Raises UnsafeError if another has taken its place."""
        meta, key = store.key("meta"), store.key("targets")
        store.atomically([("HSETNX", meta, "cluster", jsonio.dumps(tuple(self.cluster)))])
        check_cluster(store, self.cluster)
        *_, default_index, found = store.atomically(
            [
                *(("HSETNX", key, *entry) for entry in self.targets.items()),
                ("HSETNX", meta, "default_index", self.default_index),
                ("HGET", meta, "default_index"),
                ("HGETALL", key),
            ]
        )
        self.default_index, entered = default_index.decode(), pairs(found)
        for queue, target in self.targets.items():
            if entered[queue] != target:
                raise UnsafeError(f"the queue {queue} now serves the target field {entered[queue]}: restart")


def join(
    store: Store, cluster: ClusterIdentity, configs: Sequence[IndexSettings], *, take_over: bool = False
) -> Installation:
    """Enter this cluster and these indices. Raises UnsafeError if the prefix is another cluster's.

    `take_over` makes it this cluster's all the same, gives bare IDs to the first of these indices, and
    deletes the other queues that no worker serves.
    """
    meta, owner = store.key("meta"), _owner(store)
    if owner and not owner.matches(cluster):
        is_rebuilt = owner.address == cluster.address and not workers.alive(store)
        if take_over or is_rebuilt:
            cursors = [store.key("cursors", queue) for queue in read_targets(store)]
            claim = "HSET", meta, "cluster", jsonio.dumps(tuple(cluster))
            store.atomically([claim, ("DEL", store.key("lanes"), *cursors)])
    if take_over:
        store.atomically([("HSET", meta, "default_index", configs[0].name)])
    targets = {queue_name(store, config): config.public_target for config in configs}
    installation = Installation(cluster, configs[0].name, targets)
    installation.confirm(store)
    if take_over:
        served = {queue for worker in workers.alive(store) for queue in worker.configurations}
        for queue in read_targets(store).keys() - served - targets.keys():
            delete_queue(store, queue)
    return installation


def forget(store: Store, config: IndexSettings) -> None:
    """Delete all that is kept for an index. With the last one goes every other key of ours."""
    queue = queue_name(store, config)
    delete_queue(store, queue)
    others = {*read_targets(store), *begun_queues(store)}
    if not others:
        delete_shared_keys(store)
    elif read_default_index(store) not in map(index_name, others):
        store.call("HDEL", store.key("meta"), "default_index")


def check_cluster(store: Store, cluster: ClusterIdentity) -> None:
    """Raise UnsafeError if the prefix holds the state of another cluster."""
    if (owner := _owner(store)) and not owner.matches(cluster):
        doubt = (
            "" if owner.uuid and cluster.uuid else " (if both are one, grant the cluster privilege monitor)"
        )
        raise UnsafeError(
            f"the keys {store.key('*')} in Redis belong to another cluster, at {owner.address}{doubt}: give "
            "each its own KP_REDIS_PREFIX, or if this one replaces it, run `kp-enrich setup --take-over`"
        )


def queue_name(store: Store, config: IndexSettings) -> str:
    """The queue that this index and target field have, or would get."""
    targets, longer = read_targets(store), f"{config.name}{_SEPARATOR}{config.public_target}"
    is_first = longer not in targets and targets.get(config.name) in (None, config.public_target)
    return config.name if is_first else longer


def index_name(queue: str) -> str:
    """The configured index that a queue is for."""
    return queue.partition(_SEPARATOR)[0]


def read_targets(store: Store) -> dict[str, str]:
    """Every queue that has been set up, with its target field."""
    return {queue.decode(): it.decode() for queue, it in store.call("HGETALL", store.key("targets")).items()}


def read_default_index(store: Store) -> str:
    """Empty before the first set-up."""
    return bytes(store.call("HGET", store.key("meta"), "default_index") or b"").decode()


def _owner(store: Store) -> ClusterIdentity | None:
    found = store.call("HGET", store.key("meta"), "cluster")
    return ClusterIdentity(*jsonio.loads(found)) if found else None
