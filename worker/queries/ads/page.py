"""A page as ads see it, from what is stored or from a fresh extraction."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import kp_core
from kp_core import Document
from worker.cluster import layout, stored
from worker.queries.ads.keywords import Terms
from worker.queries.ads.negatives import Text
from worker.queries.ads.vectors import Vectors, vectors_of
from worker.queries.site import Site

MOST_PHRASES = 25
"""Only this many of a page's keyphrases draw ads, whatever `top` is."""

STORED_PARTS = ("phrases", "scores", "categories", "category_scores", "sensitive", "vector", "model", "stamp")
"""What ads read of our stored object."""
_STORED_LENGTHS = (0, 114, 122, 127)
_LENGTHS = (0, 1, 1, 0.8)
"""A stored vector is longer the more its text says: about 122 for a headline, and 127 for an article.

A vague text should draw no ads. An article's many words cancel each other's noise, which raises all its
cosines, so it is scaled down for one floor to serve both.
"""

Value = Mapping[str, Any]
"""Our stored object, in the current format."""


class WeightedPhrase(NamedTuple):
    key: str
    terms: Terms
    weight: float

    def credit(self, words: int) -> float:
        """What a keyword of this many words gets for being in the phrase: less, the less of it they are."""
        return self.weight * math.sqrt(words / len(self.terms))


@dataclass(eq=False)
class Page:
    """Its keyphrases are best first. `extractor` reads keywords in the page's language."""

    phrases: list[WeightedPhrase]
    value: Value
    document: Document
    extractor: "kp_core.Extractor"

    @property
    def language(self) -> str:
        return self.extractor.languages[0]

    @cached_property
    def holders(self) -> dict[str, WeightedPhrase]:
        """The best phrase that holds each term."""
        return {term: phrase for phrase in reversed(self.phrases) for term in phrase.terms}

    @cached_property
    def categories(self) -> dict[str, float]:
        """The score of each category and of its ancestors, by ID."""
        return stored.categories(self.value)

    @cached_property
    def risks(self) -> list[str]:
        """What an ad must allow to show here: the IDs of the sensitive topics, or `unchecked`."""
        topics = stored.sensitive(self.value)
        return [stored.UNCHECKED] if topics is None else topics

    @cached_property
    def vector(self) -> Vectors | None:
        """What it is about, with a length of at most one. None if that is unknown."""
        raw = np.frombuffer(stored.vector(self.value), np.int8).astype(np.float32)
        if not (self.phrases and (length := math.sqrt(raw @ raw))):
            return None
        return raw * np.float32(np.interp(length, _STORED_LENGTHS, _LENGTHS) / length)

    @cached_property
    def phrase_vectors(self) -> Vectors:
        return vectors_of([phrase.key for phrase in self.phrases], self.extractor)

    @cached_property
    def text(self) -> Text:
        return Text(self.document, self.extractor)


def pages_of(valued: Sequence[tuple[Value, Document]], extractor: "kp_core.Extractor") -> list[Page]:
    """A page for each stored value and its document. The keys of each language are read in one batch."""
    languages = [str(value["model"]).partition("-")[0] for value, _ in valued]
    bests = [
        sorted(stored.scores(value).items(), key=lambda it: (-it[1], it[0]))[:MOST_PHRASES]
        for value, _ in valued
    ]
    readers, terms = {language: extractor.only(language) for language in {*languages}}, {}
    for language, reader in readers.items():
        keys = [
            *{key for own, best in zip(languages, bests, strict=True) if own == language for key, _ in best}
        ]
        found = reader.terms_many(keys) if keys else []
        terms[language] = dict(zip(keys, map(tuple, found), strict=True))
    return [
        Page(
            [WeightedPhrase(key, own, weight) for key, weight in best if (own := terms[language][key])],
            value,
            document,
            readers[language],
        )
        for language, best, (value, document) in zip(languages, bests, valued, strict=True)
    ]


def extracted_pages(documents: Sequence[Document], extractor: "kp_core.Extractor") -> list[Page]:
    return pages_of([*zip(_extract(documents, extractor), documents, strict=True)], extractor)


def indexed_pages(site: Site, sources: Sequence[Mapping[str, Any]]) -> list[Page]:
    """The pages of sources that have their text. What is missing or stale is extracted on the spot.

    So a page that an earlier release enriched keeps its keyphrases, and is checked for sensitive topics now.
    """
    extractor = site.extractor
    recipe = stored.recipe(extractor.fingerprint)
    documents = [site.config.fields.document(source) for source in sources]
    values: list[Value] = [layout.value_in(source, site.config) for source in sources]
    hashes = [stored.stamp("", document) for document in documents]  # With no recipe, the text's hash alone.
    stale = [
        at for at, it in enumerate(values) if not is_current(it, recipe) or it["stamp"] != recipe + hashes[at]
    ]
    for at, fresh in zip(stale, _extract([documents[at] for at in stale], extractor), strict=True):
        if str(values[at].get("stamp")).endswith(hashes[at]) and (weights := layout.scores(values[at])):
            fresh |= {"phrases": [*weights], "scores": [*weights.values()]}
        elif values[at].get("phrases") and not documents[at].parts:
            # The workers read a text that these fields do not hold, so negative keywords cannot be checked.
            fresh |= {"phrases": [], "sensitive": [stored.UNCHECKED]}
        values[at] = fresh
    return pages_of([*zip(values, documents, strict=True)], extractor)


def indexed_page(site: Site, source: Mapping[str, Any]) -> Page:
    """Raises SettingsError if the configured fields are not those that the workers read."""
    [page] = indexed_pages(site, [source])
    if not (page.phrases or page.document.parts) and layout.value_in(source, site.config).get("phrases"):
        raise site.wrong_fields()
    return page


def is_current(value: Value, recipe: str) -> bool:
    """Whether a stored value was made by the present models and settings, and has all that ads read."""
    return all(part in value for part in STORED_PARTS) and str(value["stamp"]).startswith(recipe)


def _extract(documents: Sequence[Document], extractor: "kp_core.Extractor") -> list[dict[str, Any]]:
    return [stored.encode(found, "") for found in extractor.analyze(documents)] if documents else []
