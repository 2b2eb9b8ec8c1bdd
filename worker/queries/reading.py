"""A text with its keyphrases, and where they are."""

from dataclasses import dataclass
from typing import Literal, cast

import kp_core
from kp_core import Document
from worker.queries.site import Site


@dataclass(frozen=True)
class Mention:
    """`title[start:end]` or `text[start:end]`, counted in code points."""

    field: Literal["title", "text"]
    start: int
    end: int


@dataclass(frozen=True)
class Phrase:
    """A keyphrase, as `kp-enrich extract --offsets` prints it."""

    text: str
    key: str
    score: float
    offsets: list[Mention]


@dataclass(frozen=True)
class Reading:
    """A text and what was extracted from it. Keyphrases and facets are best first."""

    title: str
    text: str
    status: str
    keyphrases: list[Phrase]
    facets: list[str]


def read_document(site: Site, document_id: str, *, in_index: str | None = None) -> Reading:
    """An indexed document, extracted afresh because offsets are not stored."""
    return _read(site.extractor, site.config.fields.document(site.document(document_id, in_index)["_source"]))


def read_text(
    site: Site, text: str, title: str = "", *, alpha: float | None = None, top: int | None = None
) -> Reading:
    """Any text, under the index's settings but for those that are given."""
    changes = {name: value for name, value in (("alpha", alpha), ("top", top)) if value is not None}
    return _read(site.extractor.replace(**changes) if changes else site.extractor, Document.of(text, title))


def _read(extractor: "kp_core.Extractor", document: Document) -> Reading:
    [found] = extractor.analyze([document], offsets=True)
    phrases = {key: Phrase(text, key, score, []) for text, key, score in found.keyphrases}
    for key, field, start, end in found.spans or ():
        phrases[key].offsets.append(Mention(cast(Literal["title", "text"], field), start, end))
    return Reading(document.title, document.text, found.status.value, [*phrases.values()], found.facets)
