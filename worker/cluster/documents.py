"""Fetches documents by ID, in pieces bounded by bytes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kp_core import KpError
from worker.cluster import sources
from worker.cluster.connection import TooLargeError
from worker.cluster.gateway import Cluster, failure, path
from worker.cluster.indices import Index, search_readable
from worker.cluster.sequence import Query
from worker.errors import RequestError
from worker.references import Reference
from worker.settings import IndexSettings

_FIRST_PIECE = 32
_STEP = 16
_ABSENT = ("routing_missing_exception", "index_not_found_exception")


class Found(NamedTuple):
    """A document, with what a conditional write of it needs."""

    reference: Reference
    routing: str | None
    """Its own, which a write must keep. The reference's may only happen to lead to the same shard."""
    source: dict[str, Any]
    text: str
    """The source as the cluster sent it."""
    seq_no: int
    primary_term: int
    version: int


class Piece(NamedTuple):
    """What one request yielded. A reference in neither list names no document."""

    found: list[Found]
    unavailable: list[tuple[Reference, KpError]]


class Fetcher:
    """Nothing tells a document's size beforehand, so it learns for each index how many to ask for."""

    def __init__(self, cluster: Cluster, most_bytes: int) -> None:
        self._cluster = cluster
        self._most_bytes = most_bytes
        self._counts: dict[str, int] = {}
        self._refusing: set[str] = set()

    def fetch(self, index: Index, references: Sequence[Reference]) -> Iterator[Piece]:
        """Whole sources, vectors included, as of the latest write."""
        while references:
            asked = references[: self._counts.get(index.name, _FIRST_PIECE)]
            try:
                data = self._read(index, asked)
            except KpError as error:
                # A tripped circuit breaker or a timeout may also mean that we asked for too much.
                self._counts[index.name] = max(1, len(asked) // _STEP)
                if isinstance(error, TooLargeError):
                    continue
                raise
            fitting = len(asked) * self._most_bytes // 2 // len(data)
            self._counts[index.name] = max(
                1, min(fitting, max(len(asked) * _STEP, self._counts.get(index.name, 0)))
            )
            references = references[len(asked) :]
            yield _sorted(index.name, asked, sources.read_answers(data))

    def _read(self, index: Index, asked: Sequence[Reference]) -> bytes:
        """Some versions of Elasticsearch leave vectors out unless asked, and other servers refuse the asking.

        So this asks until it is refused, rather than trust what the server seems to be. It asks anew for each
        index, since one that is created after the cluster's upgrade may leave them out.
        """
        limit = self._most_bytes if len(asked) > 1 else None
        asking = {} if index.history_id in self._refusing else {"_source_exclude_vectors": False}
        try:
            target = path(index.name, "_mget")
            return self._cluster.raw("POST", target, _naming(asked), most_bytes=limit, **asking)
        except RequestError as error:
            if not asking or "contains unrecognized" not in str(error):
                raise
        self._refusing.add(index.history_id)
        return self._read(index, asked)


def unchanged(cluster: Cluster, index: str, documents: Sequence[Found]) -> set[Reference]:
    """Those that nobody has written since they were fetched. This reads no source."""
    wanted = [f"docs.{key}" for key in ("found", "error.type", "_seq_no", "_primary_term")]
    body = _naming([found.reference for found in documents])
    answers = cluster.request("POST", path(index, "_mget"), body, _source=False, filter_path=wanted)["docs"]
    return {
        found.reference
        for found, answer in zip(documents, answers, strict=True)
        if (answer.get("_seq_no"), answer.get("_primary_term")) == (found.seq_no, found.primary_term)
    }


def _naming(references: Sequence[Reference]) -> dict[str, Any]:
    return {
        "docs": [{"_id": it.id, "routing": it.routing} if it.routing else {"_id": it.id} for it in references]
    }


def _sorted(index: str, asked: Sequence[Reference], answers: Sequence[tuple[dict[str, Any], str]]) -> Piece:
    piece = Piece([], [])
    for reference, (answer, text) in zip(asked, answers, strict=True):
        if answer.get("found"):
            numbers = answer["_seq_no"], answer["_primary_term"], answer["_version"]
            source = answer.get("_source", {})
            piece.found.append(Found(reference, answer.get("_routing"), source, text, *numbers))
        elif (error := answer.get("error")) and error.get("type") not in _ABSENT:
            piece.unavailable.append((reference, failure(503, error, f"a read of {index}")))
    return piece


def hits_of(
    cluster: Cluster, index: Index, documents: Sequence[Found], query: Query | None = None, **options: Any
) -> dict[Reference, dict[str, Any]]:
    """The hit of each document that, just as it was fetched, is searchable and matches the query."""
    hits: dict[tuple[str, int], dict[str, Any]] = {}
    for start in range(0, len(documents), index.largest_page):
        ids = [found.reference.id for found in documents[start : start + index.largest_page]]
        body: dict[str, Any] = {
            "query": {"bool": {"filter": [{"ids": {"values": ids}}, query or {"match_all": {}}]}}
        }
        body |= {"size": len(ids), "_source": False, "seq_no_primary_term": True, **options}
        found = cluster.search(index.name, body, allow_partial_search_results=True)["hits"]["hits"]
        hits |= {(hit["_id"], hit["_seq_no"]): hit for hit in found}
    return {it.reference: hit for it in documents if (hit := hits.get((it.reference.id, it.seq_no)))}


def matching(cluster: Cluster, index: Index, documents: Sequence[Found], query: Query) -> list[Found]:
    """Those of the documents that, just as they were fetched, are searchable and match the query."""
    hits = hits_of(cluster, index, documents, query)
    return [found for found in documents if found.reference in hits]


def locate(
    cluster: Cluster, config: IndexSettings, name: str, ids: Sequence[str]
) -> dict[str, list[Reference]]:
    """By concrete index, the searchable documents with these IDs, whatever their routing."""
    body = {"query": {"ids": {"values": list(ids)}}, "_source": False, "size": min(4 * len(ids), 10_000)}
    located: dict[str, list[Reference]] = {}
    for hit in search_readable(cluster, config, body, name)["hits"]["hits"]:
        located.setdefault(hit["_index"], []).append(Reference(hit["_id"], hit.get("_routing")))
    return located
