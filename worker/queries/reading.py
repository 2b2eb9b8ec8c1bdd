"""A text with its keyphrases, and where they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import kp_core
from kp_core import Category, Document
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
class ScoredTopic:
    """A category or a sensitive topic."""

    id: str
    name: str
    path: str
    score: float


@dataclass(frozen=True)
class Reading:
    """A text and what was extracted from it. Keyphrases and facets are best first."""

    title: str
    text: str
    status: str
    keyphrases: list[Phrase]
    facets: list[str]
    facet_labels: list[str]
    categories: list[ScoredTopic]
    sensitive: list[ScoredTopic] | None
    """None if the text could not be checked, which is not the same as safe."""


def read_document(
    site: Site, document_id: str, *, in_index: str | None = None, plain: bool = False
) -> Reading:
    """An indexed document, extracted afresh because offsets are not stored.

    With `plain`, the title and the text come without their HTML, and the offsets count in those.
    """
    document = site.config.fields.document(site.document(document_id, in_index)["_source"])
    return _read(site, site.extractor, document, plain)


def read_text(
    site: Site,
    text: str,
    title: str = "",
    *,
    alpha: float | None = None,
    top: int | None = None,
    plain: bool = False,
) -> Reading:
    """Any text, under the index's settings but for those that are given."""
    changes = {name: value for name, value in (("alpha", alpha), ("top", top)) if value is not None}
    extractor = site.extractor.replace(**changes) if changes else site.extractor
    return _read(site, extractor, Document.of(text, title), plain)


def _read(site: Site, extractor: "kp_core.Extractor", document: Document, plain: bool) -> Reading:
    from kp_core.text.readable import Readable, text_steps, title_steps

    [found] = extractor.analyze([document], offsets=True)
    title = Readable([document.title], title_steps if plain else None)
    text = Readable(document.parts or (), text_steps if plain else None)
    phrases = {key: Phrase(written, key, score, []) for written, key, score in found.keyphrases}
    fields: dict[Literal["title", "text"], Readable] = {"title": title, "text": text}
    for field, shown in fields.items():
        spans = [span for span in found.spans or () if span.field == field]
        for span, place in zip(spans, shown.spans([(it.start, it.end) for it in spans]), strict=True):
            phrases[span.key].offsets.append(Mention(field, *place))
    facets = site.facet_values.shown(found.facets, found.facet_labels)
    return Reading(
        title.text,
        text.text,
        found.status.value,
        keyphrases=[*phrases.values()],
        facets=[*facets],
        facet_labels=[*facets.values()],
        categories=_topics(found.categories),
        sensitive=None if found.sensitive is None else _topics(found.sensitive),
    )


def _topics(found: Sequence[Category]) -> list[ScoredTopic]:
    return [ScoredTopic(*it.lineage[-1], it.score) for it in found]
