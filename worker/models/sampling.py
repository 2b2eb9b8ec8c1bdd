"""A seeded random sample of an index, to train on or to preview."""

from collections.abc import Iterator, Mapping
from typing import Any

from kp_core import Document
from kp_core.errors import InputError
from worker.cluster.gateway import Cluster
from worker.settings import IndexSettings

_SPARE = 1.2
"""How many more documents to draw than are wanted: a draw's size varies, and some have no usable text."""


def random_share(query: Mapping[str, Any], share: float, seed: int) -> dict[str, Any]:
    """A query for about this share of another's matches.

    The cluster keeps each match whose random score passes a threshold, which takes one pass and no sorting.
    """
    random = {"seed": seed, "field": "_seq_no"}
    least = max(0.0, 1 - share)
    return {
        "function_score": {
            "query": query,
            "random_score": random,
            "boost_mode": "replace",
            "min_score": least,
        }
    }


def sample_index(
    cluster: Cluster, index: IndexSettings, size: int, seed: int, query: str | None = None
) -> Iterator[Document]:
    """Somewhat more than `size` documents, or all there are. An unchanged index gives the same ones again."""
    chosen: dict[str, Any] = {"query_string": {"query": query}} if query else {"match_all": {}}
    with_text = {"bool": {"should": [{"exists": {"field": name}} for name in index.text_fields]}}
    # Text that is stored but not indexed is invisible to `exists`.
    for matching in ({"bool": {"filter": [chosen, with_text]}}, chosen):
        counting = {"query": matching, "size": 0, "track_total_hits": True}
        if total := cluster.search(index.name, counting)["hits"]["total"]["value"]:
            break
    else:
        raise InputError(f"{index.name} has no documents" + (" that match the query" if query else ""))
    random = random_share(matching, (size * _SPARE + 50) / total, seed)
    fields, found = index.fields, False
    for hit in cluster.scan(index.name, {"query": random, "_source": index.source_fields}, 100):
        document = fields.document(hit.get("_source", {}))
        found = found or bool(document.parts) or fields.title in fields.text
        yield document
    if not found:
        names = " or ".join(index.text_fields)
        raise InputError(f"no sampled document of {index.name} has text in {names}: set --text-fields")
