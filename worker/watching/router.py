"""Finds the queues for the index that a producer names: one for each target field."""

from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache

from kp_core import KpError
from worker.cluster.gateway import Cluster
from worker.cluster.indices import describe
from worker.errors import NotFoundError
from worker.queue.installation import index_name, read_targets
from worker.queue.store import Store
from worker.queue.workers import Worker
from worker.settings import IndexSettings


class Router:
    """Remembers its answers, so make a new one for each handful of entries."""

    def __init__(self, cluster: Cluster, store: Store, living: Sequence[Worker]) -> None:
        self._cluster, self._store = cluster, store
        self._served = [queue for worker in living for queue in worker.configurations]
        self.queues_of = cache(self._find_queues)
        self._members = cache(self._find_members)

    def _find_queues(self, name: str) -> list[str]:
        """Where a queue's workers are down, its IDs wait for them."""
        # A worker of an older release has entered no target field.
        found, targets = [], dict.fromkeys(self._served, "") | read_targets(self._store)
        for target in sorted(set(targets.values())):
            queues = {index_name(queue): queue for queue, it in targets.items() if it == target}
            covering = self._covering(name, [it for it, queue in queues.items() if queue in self._served])
            if queue := queues.get(covering or name):
                found.append(queue)
        return found

    def _covering(self, name: str, configured: list[str]) -> str | None:
        """The configured name that takes in this one."""
        if name in configured:
            return name
        if not configured or not IndexSettings.is_name(name):
            return None
        if matching := next((it for it in configured if fnmatchcase(name, it)), None):
            return matching
        # An outage raises here, and the entries wait. But a name that we may not read must hold up nothing.
        members = {it: self._members(it) for it in configured}
        with suppress(KpError):
            named = {name} if any(name in it for it in members.values()) else self._members(name)
            return next((it for it in members if named and named <= members[it]), None)
        return None

    def _find_members(self, name: str) -> set[str]:
        with suppress(NotFoundError):
            return {index.name for index in describe(self._cluster, IndexSettings(name=name))}
        return set()
