"""Reads shards in the order of their sequence numbers, which is the order of their writes.

A position is one number, so reading needs no open search context and resumes after any crash.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from worker.cluster.blocks import ask_around_blocks
from worker.cluster.gateway import Cluster, path
from worker.cluster.indices import Index
from worker.errors import RetryError
from worker.references import Reference

START = -1
"""The position before a shard's first write."""

# OpenSearch knows no field at all in an index that has no mapping yet.
_NEWEST_FIRST = {"_seq_no": {"order": "desc", "unmapped_type": "long"}}
_OLDEST_FIRST = {"_seq_no": {"order": "asc", "unmapped_type": "long"}}

Query = Mapping[str, Any]


class Checkpoint(NamedTuple):
    """How far a shard has got."""

    settled: int
    """Every write up to here is on all of its copies."""
    newest: int
    refreshes: int = 0


class Listing(NamedTuple):
    references: list[Reference]
    position: int
    """Every document up to here has been listed."""


def checkpoints(cluster: Cluster, name: str) -> dict[tuple[str, str], dict[int, Checkpoint]]:
    """For each index behind a name, by its name and UUID: the checkpoint of each started primary."""
    parts = ("routing.primary", "routing.state", "seq_no", "refresh.external_total")
    options: dict[str, Any] = {"level": "shards", "forbid_closed_indices": False, "expand_wildcards": "open"}
    options["filter_path"] = ["indices.*.uuid", *(f"indices.*.shards.*.{part}" for part in parts)]
    answers, _ = ask_around_blocks(
        cluster, name, lambda names: cluster.request("GET", path(names, "_stats", "refresh"), **options)
    )
    return {
        (index, about["uuid"]): {
            int(number): Checkpoint(
                copy["seq_no"]["global_checkpoint"],
                copy["seq_no"]["max_seq_no"],
                copy.get("refresh", {}).get("external_total", 0),
            )
            for number, copies in about.get("shards", {}).items()
            for copy in copies
            if copy["routing"]["primary"] and copy["routing"]["state"] != "INITIALIZING" and "seq_no" in copy
        }
        for answer in answers
        for index, about in answer.get("indices", {}).items()
    }


def refresh(cluster: Cluster, index: Index) -> None:
    """Make every acknowledged write searchable."""
    if cluster.request("POST", path(index.name, "_refresh"))["_shards"]["failed"]:
        raise RetryError(f"some shards of {index.name} did not refresh")


@dataclass(frozen=True)
class Shard:
    """One shard, to search."""

    cluster: Cluster
    index: Index
    number: int

    @property
    def key(self) -> str:
        return shard_key(self.index.history_id, self.number)

    def search(self, body: Mapping[str, Any], **parameters: Any) -> Any:
        # Replicas that copy segments lag behind a refresh.
        is_copied = self.index.settings.get("index.replication.type") == "SEGMENT"
        preference = f"_shards:{self.number}" + ("|_primary" if is_copied else "")
        return self.cluster.search(self.index.name, body, preference=preference, **parameters)

    def extent(self, queries: Sequence[Query] = (), *, count: bool = False) -> tuple[int, int]:
        """The position of the newest searchable match and, if asked for, the number of matches."""
        body = {"size": 1, "stored_fields": "_none_", "sort": _NEWEST_FIRST, "track_total_hits": count}
        found = self.search(body | {"query": self._matching(queries)})["hits"]
        return found["hits"][0]["sort"][0] if found["hits"] else START, found.get("total", {}).get("value", 0)

    def page(self, after: int, until: int, size: int, queries: Sequence[Query] = ()) -> Listing:
        """Up to `size` matches written after one position and up to another, oldest first.

        It looks at a range that widens until it holds something, so a page of a huge shard stays cheap.
        """
        size = min(size, self.index.largest_page - 1)
        width = size
        while True:
            end = min(until, after + width)
            hits = self._oldest([{"range": {"_seq_no": {"gt": after, "lte": end}}}, *queries], size + 1)
            if len(hits) > size // 4 or end == until:
                break
            width *= 8
        if len(hits) > size:
            # In a shrunk index several documents can share a number, so a page must not end among them.
            end = max(hits[0]["sort"][0], hits[-1]["sort"][0] - 1)
            hits = [hit for hit in hits if hit["sort"][0] <= end]
            if len(hits) > size:
                hits = self._oldest([{"term": {"_seq_no": end}}, *queries], self.index.largest_page)
        return Listing([Reference(hit["_id"], hit.get("_routing"), self.number) for hit in hits], end)

    def _oldest(self, queries: Sequence[Query], size: int) -> list[dict[str, Any]]:
        body = {"size": size, "_source": False, "sort": _OLDEST_FIRST, "track_total_hits": False}
        wanted = ["timed_out", "hits.hits._id", "hits.hits._routing", "hits.hits.sort"]
        answer = self.search(body | {"query": self._matching(queries)}, filter_path=wanted)
        if answer["timed_out"]:
            raise RetryError(f"a search of {self.index.name} timed out")
        return list(answer.get("hits", {}).get("hits", ()))

    def _matching(self, queries: Sequence[Query]) -> Query:
        return {"bool": {"filter": [*queries, self.index.filter or {"match_all": {}}]}}


def shard_key(history_id: str, number: int) -> str:
    """What positions in a shard are filed under."""
    return f"{history_id}/{number}"
