"""Searches in a point in time: a snapshot of the index, which later writes leave as it is."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from worker.cluster.gateway import Cluster, path
from worker.cluster.indices import Index, within
from worker.errors import BlockedError, RequestError

_KEEP_SECONDS = 300
_MOST_UNSHARED = 10
_SHARED_SECONDS = 30


class Snapshots:
    """Those of one configured name. Thread-safe.

    The cluster holds only so many, for the owner's application too. So once `_MOST_UNSHARED` have been opened
    within `_KEEP_SECONDS`, each new one serves all searches that start in the next `_SHARED_SECONDS`.
    """

    def __init__(self, cluster: Cluster, name: str) -> None:
        self._cluster, self._name = cluster, name
        self._opened: deque[tuple[float, str]] = deque(maxlen=_MOST_UNSHARED)

    def search(self, indices: Sequence[Index], body: Mapping[str, Any], snapshot: str) -> Any:
        """Search the snapshot with this ID or, if it has expired or none is given, a recent one."""
        # The ID comes from outside, so its snapshot may be of any index, and lack the alias's filter.
        body = {**body, "query": within(indices, body["query"])}
        for known in filter(None, [snapshot, self._shared()]):
            with suppress(RequestError, BlockedError):
                return self._search(body, known)
        self._opened.append((time.monotonic(), snapshot := self._open(indices)))
        return self._search(body, snapshot)

    def _shared(self) -> str:
        opened, now = [*self._opened], time.monotonic()
        is_busy = len(opened) == _MOST_UNSHARED and now - opened[0][0] < _KEEP_SECONDS
        return opened[-1][1] if is_busy and now - opened[-1][0] < _SHARED_SECONDS else ""

    def _search(self, body: Mapping[str, Any], snapshot: str) -> Any:
        asked = {**body, "pit": {"id": snapshot, "keep_alive": f"{_KEEP_SECONDS}s"}}
        return self._cluster.request("POST", "/_search", asked, allow_partial_search_results=False)

    def _open(self, indices: Sequence[Index]) -> str:
        readable = [index.name for index in indices if index.is_readable]
        name = ",".join(readable) if 0 < len(readable) < len(indices) else self._name
        options = {"keep_alive": f"{_KEEP_SECONDS}s"}
        if not self._cluster.engine.is_opensearch:
            return str(self._cluster.request("POST", path(name, "_pit"), **options)["id"])
        target = path(name, "_search", "point_in_time")
        return str(
            self._cluster.request("POST", target, allow_partial_pit_creation=False, **options)["pit_id"]
        )
