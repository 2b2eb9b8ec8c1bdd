"""Stored format 1, which an index keeps until `kp-enrich upgrade`.

Its object is called `keyphrases`. In place of `scores` and `bands` it has `weights`, a feature field with a
JSON key for each phrase.
"""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from kp_core import Status
from worker.cluster import stored
from worker.cluster.gateway import Engine

PARTS = ("phrases", "facets", "weights", "status", "model", "stamp")

_LEAST_WEIGHT = 1e-6  # The engines reject zero.


def from_current(value: Mapping[str, Any]) -> dict[str, Any]:
    """A value of the current format, in format 1."""
    weights = {_feature(key): max(score, _LEAST_WEIGHT) for key, score in stored.scores(value).items()}
    # A partial update merges objects, which would keep old keys, but replaces lists.
    own = {"weights": [weights] if weights else [], "stamp": stored.in_format(1, value["stamp"])}
    return {name: own[name] if name in own else value[name] for name in PARTS}


def to_current(value: Mapping[str, Any]) -> dict[str, Any]:
    """A value of format 1, in the current format. Parts that it never had are left for a backfill."""
    weights = scores(value)
    phrases = [key for key in value.get("phrases") or () if key in weights]
    return {
        "phrases": value.get("phrases") or [],
        "scores": [weights[key] for key in phrases],
        "bands": [stored.band(key, weights[key]) for key in phrases],
        "facets": value.get("facets") or [],
        "status": value.get("status"),
        "model": value.get("model"),
        "stamp": stored.in_format(stored.FORMAT, str(value.get("stamp"))),
    }


def is_whole(value: Mapping[str, Any]) -> bool:
    """Whether the keyphrases are all there. An application may write back only part of the object."""
    return value.get("status") not in (None, Status.OK) or all(
        value.get(name) for name in ("status", "phrases", "weights")
    )


def scores(value: Mapping[str, Any]) -> dict[str, float]:
    """The score of each key of a stored value."""
    found = value.get("weights") or []
    objects = found if isinstance(found, list) else [found]
    return {unquote(name): score for features in objects for name, score in features.items()}


def score_queries(field: str, field_type: str, keys: Sequence[str]) -> list[dict[str, Any]]:
    """Clauses on the field `weights`, each of which scores one key's stored weight."""
    if field_type == "sparse_vector":
        return [{"term": {field: _feature(key)}} for key in keys]
    return [{"rank_feature": {"field": f"{field}.{_feature(key)}", "linear": {}}} for key in keys]


def source_options(engine: Engine) -> dict[str, Any]:
    """What the `_source` of a search needs to hold `weights`, which recent Elasticsearch leaves out."""
    return {"exclude_vectors": False} if not engine.is_opensearch and engine.version >= (9, 2) else {}


def _feature(key: str) -> str:
    """A key as it is spelt in `weights`, where a dot is not allowed: `node.js` is `node%2Ejs`."""
    return key.replace("%", "%25").replace(".", "%2E")
