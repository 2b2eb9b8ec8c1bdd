"""Works out how far a search of each shard is sure to see, refreshing no more than the owner would."""

import math
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index
from worker.cluster.sequence import START, Checkpoint, checkpoints, refresh, shard_key

QUIET_SECONDS = 30
"""With refresh turned off, a pause in writing this long is taken for the end of the load."""

_IN_FLIGHT_SECONDS = 1


@dataclass
class _Searchable:
    """What we know of one shard."""

    searchable: int = START
    refreshed_at: float = -math.inf
    refreshes: int | None = None
    """The count after our own last refresh; a higher one is the owner's doing."""
    noted: int = START
    noted_at: float = -math.inf


class Visibility:
    def __init__(self, cluster: Cluster, grace_seconds: float) -> None:
        """`grace_seconds` is how late the owner's refresh may be, where we have to rely on it."""
        self._cluster, self._grace_seconds = cluster, grace_seconds
        self._states: dict[str, _Searchable] = {}

    def searchable(
        self, index: Index, shards: Mapping[int, Checkpoint], *, may_refresh: bool
    ) -> dict[int, int]:
        """For each shard, a position up to which every write can be found."""
        states = {n: self._states.setdefault(shard_key(index.history_id, n), _Searchable()) for n in shards}
        interval = index.seconds("index.refresh_interval", 1)
        if not may_refresh:
            for number, state in states.items():
                _wait_for_owner(
                    state,
                    shards[number].settled,
                    interval + self._grace_seconds if interval >= 0 else math.inf,
                )
        # A refresh would wait a minute for a missing shard, and hold up the queue's other indices.
        elif len(shards) == len(index.shards) and self._is_refresh_due(
            [(states[n], checkpoint) for n, checkpoint in shards.items()], interval
        ):
            refresh(self._cluster, index)
            after = (
                checkpoints(self._cluster, index.name).get((index.name, index.uuid), {})
                if interval < 0
                else {}
            )
            for number, state in states.items():
                state.searchable, state.refreshed_at = shards[number].settled, time.monotonic()
                state.refreshes = after[number].refreshes if number in after else None
        return {number: state.searchable for number, state in states.items()}

    def forget(self, key: str) -> None:
        self._states.pop(key, None)

    def keep(self, keys: Collection[str]) -> None:
        self._states = {key: state for key, state in self._states.items() if key in keys}

    @staticmethod
    def _is_refresh_due(shards: list[tuple[_Searchable, Checkpoint]], interval: float) -> bool:
        now = time.monotonic()
        if all(checkpoint.settled <= state.searchable for state, checkpoint in shards):
            return False
        if interval >= 0:
            return interval <= 1 or all(now - state.refreshed_at >= interval for state, _ in shards)
        for state, checkpoint in shards:
            if state.refreshes is None:
                state.refreshes = checkpoint.refreshes
            if state.noted != checkpoint.newest:
                state.noted, state.noted_at = checkpoint.newest, now
        has_owner_refreshed = all(state.refreshes != checkpoint.refreshes for state, checkpoint in shards)
        return has_owner_refreshed or all(now - state.noted_at >= QUIET_SECONDS for state, _ in shards)


def _wait_for_owner(state: _Searchable, top: int, refreshed_within_seconds: float) -> None:
    """Writes below the newest visible one may have been in flight. They show by the owner's next refresh."""
    waited = time.monotonic() - state.noted_at
    if waited >= refreshed_within_seconds or (waited >= _IN_FLIGHT_SECONDS and top > state.noted):
        state.searchable = max(state.searchable, state.noted)
    if state.noted <= state.searchable:
        state.noted, state.noted_at = top, time.monotonic()
