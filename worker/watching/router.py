"""Finds the queue of the index that a producer names."""

from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache

from kp_core import KpError
from worker.cluster.gateway import Cluster
from worker.cluster.indices import describe
from worker.errors import NotFoundError
from worker.settings import IndexSettings


class Router:
    """Remembers its answers, so make a new one for each handful of entries."""

    def __init__(self, cluster: Cluster, queues: Sequence[str]) -> None:
        self._cluster, self._queues = cluster, queues
        self.queue_of = cache(self._find_queue)
        self._members = cache(self._find_members)

    def _find_queue(self, name: str | None) -> str | None:
        """A bare ID belongs to the first queue."""
        if name is None or name in self._queues:
            return name or self._queues[0]
        if not IndexSettings.is_name(name):
            return None
        if matching := next((queue for queue in self._queues if fnmatchcase(name, queue)), None):
            return matching
        # An outage raises here, and the entries wait. But a name that we may not read must hold up nothing.
        members = {queue: self._members(queue) for queue in self._queues}
        with suppress(KpError):
            named = {name} if any(name in it for it in members.values()) else self._members(name)
            return next((queue for queue in members if named and named <= members[queue]), None)
        return None

    def _find_members(self, name: str) -> set[str]:
        with suppress(NotFoundError):
            return {index.name for index in describe(self._cluster, IndexSettings(name=name))}
        return set()
