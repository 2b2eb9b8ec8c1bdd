"""What extraction returns."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import repeat
from typing import Any, NamedTuple

from kp_core.categories.taxonomy import Topic


class Status(StrEnum):
    """Why a document has the phrases it has."""

    OK = "ok"
    EMPTY = "empty"
    """Its text fields are missing, null or blank."""
    NOT_TEXT = "not_text"
    """Its text fields hold only numbers, booleans or objects."""
    NO_PHRASES = "no_phrases"
    """It has text, but nothing that could be a keyphrase."""
    UNSUPPORTED_LANGUAGE = "unsupported_language"
    """No model speaks its language."""
    TOO_LONG = "too_long"
    """It is longer than `MAX_CHARACTERS`."""


class Keyphrase(NamedTuple):
    """`text` as written in the document, its one `key` across documents, and a `score` in (0, 1]."""

    text: str
    key: str
    score: float


class Span(NamedTuple):
    """One mention of a keyphrase: `getattr(document, field)[start:end]`, where field is title or text."""

    key: str
    field: str
    start: int
    end: int


class Category(NamedTuple):
    """A topic that a document is about, with a `score` in (0, 1] that says how likely that is."""

    id: str
    name: str
    score: float
    lineage: tuple[Topic, ...]
    """Its ancestors from the top down, and then itself."""


class Extraction(NamedTuple):
    """Everything known about one document. Keyphrases and facets are best first, with distinct keys."""

    status: Status
    keyphrases: list[Keyphrase]
    facets: list[str]
    facet_labels: list[str]
    """For each of `facets`, the form to show a reader. A value has the same label in every document."""
    model: str
    """The ID of the model that read the document."""
    spans: list[Span] | None = None
    """Every mention of the keyphrases, in reading order, when offsets were asked for."""
    categories: Sequence[Category] = ()
    """A few at most, best first; none where the subject is unclear."""
    sensitive: Sequence[Category] | None = None
    """The sensitive topics that it is about. None means that it could not be checked, not that it is safe."""
    vector: bytes = b""
    """What it is about, as 128 signed bytes in the space of `Extractor.vectors`; empty if unchecked."""


def make_all(kind: type, rows: Iterable[tuple[Any, ...]]) -> list[Any]:
    """Named tuples, three times as fast as by calling their class."""
    return [*map(tuple.__new__, repeat(kind), rows)]
