"""The one rule that says whether an ad fits a page, and how well. The cluster only proposes candidates."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import kp_core
from kp_core import Document
from worker.cluster import layout, stored
from worker.queries.ads.keywords import Keyword, Kind, Terms, Text
from worker.queries.site import Site

SPREAD = 0.5
"""What is left of a weight when a broad keyword's words are in different phrases."""

MOST_PHRASES = 25
"""Only this many of a page's keyphrases draw ads, whatever `top` is."""


@dataclass(frozen=True)
class Match:
    """A keyword, the page's keyphrases that it met, and what that adds to the ad's relevance."""

    keyword: str
    phrases: list[str]
    relevance: float


class Phrase(NamedTuple):
    key: str
    terms: Terms
    weight: float

    def credit(self, words: int) -> float:
        """What a keyword of this many words gets for being in the phrase: less, the less of it they are."""
        return self.weight * math.sqrt(words / len(self.terms))


class Page:
    """A page as ads see it: the keyphrases that reach the floor, best first, and the whole text."""

    def __init__(
        self, phrases: list[Phrase], document: Document, extractor: "kp_core.Extractor", floor: float
    ) -> None:
        self.phrases = phrases
        self.holders = {term: phrase for phrase in reversed(self.phrases) for term in phrase.terms}
        """The best phrase that holds each term."""
        self.floor = floor
        self.document = document
        self._extractor = extractor

    def matches(self, keywords: Iterable[Keyword], negatives: Iterable[Keyword] = ()) -> list[Match]:
        """The matches that reach the floor, best first; none if the text holds a negative keyword.

        Each phrase counts once, and so do all spread matches together, so that more variants gain nothing.
        """
        best: dict[str, Match] = {}
        for keyword in keywords:
            if not keyword.terms or not self.holders.keys() >= {*keyword.terms}:
                continue
            for match in self._within(keyword) or self._spread(keyword):
                slot = match.phrases[0] if len(match.phrases) == 1 else ""
                if match.relevance >= self.floor and (
                    slot not in best or match.relevance > best[slot].relevance
                ):
                    best[slot] = match
        if best and any(self._text.holds(keyword) for keyword in negatives):
            return []
        return sorted(best.values(), key=lambda match: -match.relevance)

    def _within(self, keyword: Keyword) -> list[Match]:
        return [
            Match(keyword.typed, [phrase.key], round(phrase.credit(len(keyword.terms)), 4))
            for phrase in self.phrases
            if keyword.terms[0] in phrase.terms and _fits(keyword, phrase.terms)
        ]

    def _spread(self, keyword: Keyword) -> list[Match]:
        if keyword.kind is not Kind.BROAD:
            return []
        phrases = dict.fromkeys(self.holders[term] for term in keyword.terms)
        relevance = SPREAD * min(phrase.weight for phrase in phrases)
        return [Match(keyword.typed, [phrase.key for phrase in phrases], round(relevance, 4))]

    @cached_property
    def _text(self) -> Text:
        parts = [self.document.title, *(self.document.parts or ())]
        joined, apart = (self._extractor.terms_many(parts, joined=it) for it in (True, False))
        return Text([term for terms in (*joined, [""], *apart) for term in terms])


def read_pages(
    weighted: Sequence[tuple[Mapping[str, float], Document]], extractor: "kp_core.Extractor", floor: float
) -> list[Page]:
    """A page for each document with the weights of its keys, all normalised in one batch."""
    bests = [
        sorted((-weight, key) for key, weight in weights.items() if weight >= floor)[:MOST_PHRASES]
        for weights, _ in weighted
    ]
    keys = [*{key for best in bests for _, key in best}]
    terms = dict(zip(keys, map(tuple, extractor.terms_many(keys) if keys else []), strict=True))
    return [
        Page(
            [Phrase(key, terms[key], -negated) for negated, key in best if terms[key]],
            document,
            extractor,
            floor,
        )
        for best, (_, document) in zip(bests, weighted, strict=True)
    ]


def relevance(matches: Sequence[Match]) -> float:
    return round(sum(match.relevance for match in matches), 4)


def runs(terms: Terms, length: int) -> list[Terms]:
    """Every run of this many terms in a row."""
    return [terms[start : start + length] for start in range(len(terms) - length + 1)]


def extracted_weights(extractor: "kp_core.Extractor", document: Document) -> dict[str, float]:
    return {phrase.key: phrase.score for phrase in extractor.analyze([document])[0].keyphrases}


def indexed_weights(site: Site, source: Mapping[str, Any], document: Document) -> dict[str, float] | None:
    """The stored weights, or fresh ones for a text that the workers have yet to read.

    None if the weights came from a text that the configured fields do not hold. No ad may show there,
    since its negative keywords cannot be checked.
    """
    value = layout.value_in(source, site.config)
    # With no recipe before it, a stamp is the text's hash alone.
    if str(value.get("stamp")).endswith(stored.stamp("", document)):
        return layout.scores(value)
    if value.get("phrases") and not document.parts:
        return None
    return extracted_weights(site.extractor, document)


def _fits(keyword: Keyword, terms: Terms) -> bool:
    if keyword.kind is Kind.EXACT:
        return keyword.terms == terms
    if keyword.kind is Kind.PHRASE:
        return keyword.terms in runs(terms, len(keyword.terms))
    return all(term in terms for term in keyword.terms)
