"""The object that each document gains: its parts, its stamp, and how to read and query it."""

import base64
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from kp_core import Document, Extraction, Status, Topic

FORMAT = 2
"""Kept in the mapping and at the start of each stamp. A release refuses a higher one."""

FORMAT_KEY = "kp_enrich_format"
BANDS = 10
UNCHECKED = "unchecked"
"""The one value of `sensitive` where a document could not be checked, so that it never looks safe."""

_LONGEST_KEY = 8000  # Characters; at four bytes each, within Lucene's limit for a term.
_STAMP = re.compile(r"(\d+)\.[\da-f]{12}\.[\da-f]{20}")
_KEYWORD = {"type": "keyword"}
# Lets a keyword such as "heat pump" find the phrase "air source heat pump".
_WITH_WORDS = _KEYWORD | {"fields": {"words": {"type": "text", "analyzer": "standard", "norms": False}}}
_NOT_INDEXED = {"type": "float", "index": False, "doc_values": False}
_ONLY_READ = {"type": "binary"}


class Part(NamedTuple):
    """One field of the object: how it is mapped, and how its value comes from an extraction."""

    mapping: Mapping[str, Any]
    value: Callable[[Extraction], Any]


PARTS = {
    "phrases": Part(_WITH_WORDS, lambda it: [phrase.key for phrase in it.keyphrases]),
    "scores": Part(_NOT_INDEXED, lambda it: [phrase.score for phrase in it.keyphrases]),
    "bands": Part(_KEYWORD, lambda it: [band(phrase.key, phrase.score) for phrase in it.keyphrases]),
    "facets": Part(_WITH_WORDS, lambda it: [facet for facet in it.facets if len(facet) <= _LONGEST_KEY]),
    "facet_labels": Part(
        _KEYWORD, lambda it: [label for label in it.facet_labels if len(label) <= _LONGEST_KEY]
    ),
    "categories": Part(_KEYWORD, lambda it: [topic.id for topic in _topic_scores(it)]),
    "category_names": Part(_KEYWORD, lambda it: [topic.path for topic in _topic_scores(it)]),
    "category_scores": Part(_NOT_INDEXED, lambda it: [*_topic_scores(it).values()]),
    "sensitive": Part(
        _KEYWORD, lambda it: [UNCHECKED] if it.sensitive is None else [topic.id for topic in it.sensitive]
    ),
    "vector": Part(_ONLY_READ, lambda it: base64.b64encode(it.vector).decode() or None),
    "status": Part(_KEYWORD, lambda it: it.status.value),
    "model": Part(_KEYWORD, lambda it: it.model),
}
"""To store another field, add it here. Indices get its mapping and its alias when they are next prepared,
and documents that lack it are stale. Keep each value a scalar or a list of scalars."""

MAPPINGS = {name: part.mapping for name, part in PARTS.items()} | {"stamp": _KEYWORD}


def recipe(fingerprint: str) -> str:
    """What the stamps made by the extractor of this fingerprint start with."""
    return f"{FORMAT}.{hashlib.sha256(fingerprint.encode()).hexdigest()[:12]}."


def stamp(recipe: str, document: Document) -> str:
    """`format.settings.text`, the last two as hashes. A match means that there is nothing to do."""
    texts = (document.language, document.title, *(document.parts or ()))
    lengths = f"{document.parts is None}{[len(text) for text in texts]}"
    content = "".join((lengths, *texts)).encode("utf-8", "surrogatepass")
    return recipe + hashlib.sha256(content).hexdigest()[:20]


def in_format(number: int, stamp: str) -> str:
    """A stamp or a recipe as it is written in this format."""
    return f"{number}.{stamp.partition('.')[2]}"


def format_of(value: Any) -> int | None:
    """The format that a value's stamp names. None if it has no stamp of ours."""
    match = _STAMP.fullmatch(str(value.get("stamp"))) if isinstance(value, dict) else None
    return int(match[1]) if match else None


def encode(extraction: Extraction, stamp: str) -> dict[str, Any]:
    """The object to store. It names every part, so that a partial update leaves nothing old behind."""
    fitting = [phrase for phrase in extraction.keyphrases if len(phrase.key) <= _LONGEST_KEY]
    if len(fitting) < len(extraction.keyphrases):
        extraction = extraction._replace(keyphrases=fitting)
    return {name: part.value(extraction) for name, part in PARTS.items()} | {"stamp": stamp}


def is_ours(value: Any) -> bool:
    """Whether what a document has in the target field is ours to replace."""
    if not isinstance(value, dict):
        return value is None
    return value.keys() <= MAPPINGS.keys() | {"weights"} or format_of(value) is not None


def is_whole(value: Mapping[str, Any]) -> bool:
    """Whether the keyphrases are all there. An application may write back only part of the object."""
    return value.get("status") not in (None, Status.OK) or all(
        value.get(name) for name in ("status", "phrases", "scores", "bands")
    )


def scores(value: Mapping[str, Any]) -> dict[str, float]:
    """The score of each key of a stored value."""
    return dict(zip(value.get("phrases") or (), value.get("scores") or (), strict=False))


def categories(value: Mapping[str, Any]) -> dict[str, float]:
    """The score of each category of a stored value, by ID. An ancestor has that of its best descendant."""
    return dict(zip(value.get("categories") or (), value.get("category_scores") or (), strict=False))


def sensitive(value: Mapping[str, Any]) -> list[str] | None:
    """The IDs of a stored value's sensitive topics. None if it was not checked, as by an earlier release."""
    found = value.get("sensitive")
    return found if isinstance(found, list) and UNCHECKED not in found else None


def vector(value: Mapping[str, Any]) -> bytes:
    """`Extraction.vector` of a stored value; empty if it has none."""
    return base64.b64decode(value.get("vector") or "")


def _topic_scores(extraction: Extraction) -> dict[Topic, float]:
    """Each category after its ancestors, best first."""
    found: dict[Topic, float] = {}
    for category in extraction.categories:
        for topic in category.lineage:
            found.setdefault(topic, category.score)
    return found


def band(key: str, score: float) -> str:
    """A key with the first decimal of its score: `heat pump|6` for 0.624."""
    return f"{key}|{min(BANDS - 1, int(score * BANDS))}"


def score_queries(field: str, keys: Sequence[str]) -> list[dict[str, Any]]:
    """Clauses on the field `bands`. The best that matches scores the middle of the best key's band."""
    middles = [(number + 0.5) / BANDS for number in range(BANDS)]
    return [{"terms": {field: [band(key, middle) for key in keys], "boost": middle}} for middle in middles]
