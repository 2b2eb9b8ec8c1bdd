"""The documents that are most like one, with the phrases that they share as the reason.

The cluster finds candidates by their phrases, and those are put in order by what they are about.
"""

import math
from array import array
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from worker.cluster import stored
from worker.cluster.layout import WORDS, value_in
from worker.queries import limits
from worker.queries.hits import Hit, hit_fields
from worker.queries.narrowing import Narrowing, select
from worker.queries.site import Site

_SPARE_CANDIDATES = 40
_MOST_PHRASES = 15  # Of a document's keyphrases, and again of its facets.
_MOST_WORDS = 60
_SEARCH_WEIGHT = 0.3  # That of the cluster's score, where the best is 1, beside the cosine of the vectors.


@dataclass(frozen=True)
class Related(Hit):
    """`shared` are phrases of either document that the other has too, alone or inside a longer one."""

    score: float
    shared: list[str]


class _Subject:
    """What a stored value says that a document is about."""

    def __init__(self, site: Site, value: Mapping[str, Any]) -> None:
        facets = site.facet_values.shown(value.get("facets") or (), value.get("facet_labels") or ())
        keys = [*(value.get("phrases") or ())[:_MOST_PHRASES], *[*facets][:_MOST_PHRASES]]
        hidden = site.facet_values.hidden()
        self.phrases, self.labels = [key for key in dict.fromkeys(keys) if key not in hidden], facets
        self.text_hash = str(value.get("stamp")).rpartition(".")[2]
        self._line = f" {' | '.join(self.phrases)} "
        self._vector = array("b", stored.vector(value))

    def cosine(self, other: "_Subject") -> float:
        """0 if either has no vector, as in stored format 1."""
        lengths = math.hypot(*self._vector) * math.hypot(*other._vector)
        return sum(map(int.__mul__, self._vector, other._vector)) / lengths if lengths else 0

    def shared(self, other: "_Subject") -> list[str]:
        """Each by its label if it has one. "Fire" is left out beside "fire crew"."""
        both = [it for it in self.phrases if f" {it} " in other._line]
        both += [it for it in other.phrases if f" {it} " in self._line and it not in both]
        longest = [it for it in both if not any(it != more and f" {it} " in f" {more} " for more in both)]
        return [self.labels.get(it) or other.labels.get(it, it) for it in longest]


def find_related(
    site: Site,
    document_id: str,
    *,
    in_index: str | None = None,
    size: int = limits.SIZE,
    **narrowing: Unpack[Narrowing],
) -> list[Related]:
    """The documents most like an indexed one, best first. Of several with the same text, only one counts."""
    limits.check("size", size, 1, limits.MOST_SIZE)
    among, own = select(site, "", narrowing).query, site.document(document_id, in_index)
    subject = _Subject(site, value_in(own["_source"], site.config) or _extracted(site, own["_source"]))
    candidates = _candidates(site, subject, among, size + _SPARE_CANDIDATES)
    found, seen = {}, {subject.text_hash}
    for hit in candidates:
        other = _Subject(site, value_in(hit.get("_source", {}), site.config))
        if _place(hit) != _place(own) and other.text_hash not in seen and (shared := subject.shared(other)):
            seen.add(other.text_hash)
            score = subject.cosine(other) + _SEARCH_WEIGHT * hit["_score"] / candidates[0]["_score"]
            found[_place(hit)] = round(score / (1 + _SEARCH_WEIGHT), 4), shared
    best = sorted(found, key=lambda place: -found[place][0])[:size]
    hits = _fetch(site, best)
    return [Related.of(site, hits[place], *found[place]) for place in best if place in hits]


def _extracted(site: Site, source: Mapping[str, Any]) -> dict[str, Any]:
    """The value that the workers have yet to store."""
    document = site.config.fields.document(source)
    return stored.encode(site.extractor.analyze([document])[0], stored.stamp("", document))


def _candidates(site: Site, subject: _Subject, among: Mapping[str, Any], size: int) -> list[dict[str, Any]]:
    if not subject.phrases:
        return []
    words = " ".join([*dict.fromkeys(" ".join(subject.phrases).split())][:_MOST_WORDS])
    alike: list[dict[str, Any]] = [
        {"match": {field: words}} for field in (site.field(WORDS), site.facet_words)
    ]
    alike += [{"term": {site.field(part): key}} for part in ("phrases", "facets") for key in subject.phrases]
    body = {
        "query": {"bool": {"should": alike, "minimum_should_match": 1, "filter": among}},
        "size": size,
        "track_total_hits": False,
        "_source": site.members("phrases", "facets", "facet_labels", "vector", "stamp"),
    }
    return list(site.search(body)["hits"]["hits"])


def _fetch(site: Site, places: list[tuple[str, str]]) -> dict[tuple[str, str], dict[str, Any]]:
    """Texts can be long, so only those that are to be shown are read."""
    if not places:
        return {}
    ids: dict[str, list[str]] = {}
    for index, document_id in places:
        ids.setdefault(index, []).append(document_id)
    each = [{"bool": {"filter": [{"term": {"_index": it}}, {"ids": {"values": ids[it]}}]}} for it in ids]
    body = {"query": {"bool": {"should": each}}, "size": len(places), "_source": hit_fields(site)}
    return {_place(hit): hit for hit in site.search(body)["hits"]["hits"]}


def _place(hit: Mapping[str, Any]) -> tuple[str, str]:
    return hit["_index"], hit["_id"]
