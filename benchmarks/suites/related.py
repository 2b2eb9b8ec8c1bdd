"""How often a related document is from the same section, beside `more_like_this`."""

import zlib
from collections.abc import Iterator
from typing import Any

from benchmarks.frame import Bench, Row
from benchmarks.suites._inventory import load_pages
from benchmarks.suites._rig import servers
from tests.support.enrichment import settings_of
from worker.queries import Site, find_related

_SECTION_FIELDS = {"500n": "category", "wire": "subjects", "headlines": "section", "wikipedia": "subjects"}
_LISTED = 5
# Its defaults find next to nothing for a short text, so it is also run with these.
_LOOSE = {"min_term_freq": 1, "min_doc_freq": 2, "minimum_should_match": 1}


def run(bench: Bench) -> Iterator[Row]:
    with servers() as rig:
        for corpus, field in _SECTION_FIELDS.items():
            records = {it["text"]: it for it in bench.corpus(corpus)}.values()  # Copies would be easy finds.
            sections = {str(number): _as_set(it.get(field)) for number, it in enumerate(records)}
            pages = ({"id": str(n), "title": it["title"], "text": it["text"]} for n, it in enumerate(records))
            # The ranking was chosen on the documents whose CRC is odd.
            asked = [str(n) for n, it in enumerate(records) if zlib.crc32(it["id"].encode()) % 2 == 0]
            with rig.index(corpus, shards=1), Site(settings_of(rig.kp.env)) as site:
                load_pages(site, pages)
                asked = [it for it in asked if sections[it]]
                yield _row(site, corpus, sections, asked[:: max(1, len(asked) // bench.scaled(500, 20))])


def _row(site: Site, corpus: str, sections: dict[str, set[str]], asked: list[str]) -> Row:
    def share(found: dict[str, list[str]]) -> float:
        """A place that is left empty counts as wrong."""
        right = sum(bool(sections[one] & sections[other]) for one in found for other in found[one])
        return 100 * right / (_LISTED * len(found))

    ours = share({one: [it.id for it in find_related(site, one, size=_LISTED)] for one in asked})
    theirs = max(share({one: _more_like(site, one, options) for one in asked}) for options in ({}, _LOOSE))
    return Row(f"Related from the same section, {corpus}", ours, "%", "more_like_this", theirs, at_least=1)


def _more_like(site: Site, document_id: str, options: dict[str, int]) -> list[str]:
    like = {"fields": ["title", "text"], "like": [{"_id": document_id}], **options}
    answer = site.search({"query": {"more_like_this": like}, "size": _LISTED, "_source": False})
    return [hit["_id"] for hit in answer["hits"]["hits"]]


def _as_set(value: Any) -> set[str]:
    return {value} if isinstance(value, str) else {*(value or ())}
