"""Whether an ad is relevant to a page, and how much. The cluster only proposes candidates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kp_core.languages.senses import may_be_ambiguous
from worker.queries.ads.keywords import Keyword, Kind, Terms
from worker.queries.ads.page import Page
from worker.queries.ads.targeting import Targeting
from worker.queries.ads.vectors import unit
from worker.queries.site import Site
from worker.settings import Settings

SPREAD = 0.5
"""What is left of a weight when a broad keyword's words are in different phrases."""
INDIRECT = Settings.relevance_floor
"""The relevance of a perfect match in meaning or by category: that of the weakest literal one."""

_ONE_SUBJECT = 0.25
"""Keywords with a lower cosine are on different subjects."""
_MOST_REASONS = 3


@dataclass(frozen=True)
class Match:
    """A keyword, the page's keyphrases that it met, and what that adds to the ad's relevance."""

    keyword: str
    """For a match by category, the category's name."""
    phrases: list[str]
    relevance: float
    kind: Kind


class Floors(NamedTuple):
    """The least that each kind of evidence must come to. The settings of these names describe them."""

    relevance: float
    similarity: float
    sense: float

    @classmethod
    def of(cls, site: Site, relevance: float | None) -> Self:
        """A relevance floor above the default leaves no match in meaning, as all of those are weaker."""
        relevance = site.floor(relevance)
        similarity = site.settings.similarity_floor if relevance <= INDIRECT else np.inf
        return cls(relevance, similarity, site.settings.sense_floor)


class Fit(NamedTuple):
    """An ad's matches with a page, best first. They are all literal, or there is one that is not."""

    matches: list[Match]
    wrong_senses: list[Match]
    """Literal matches that do not count, because the page means something else by the word."""


def fit(page: Page, targeting: Targeting, floors: Floors) -> Fit:
    if not targeting.keywords:
        return Fit(_by_category(page, targeting), [])
    right: list[Match] = []
    wrong: list[Match] = []
    for row, keyword in enumerate(targeting.keywords):
        if not keyword.terms or not page.holders.keys() >= {*keyword.terms}:
            continue
        if sense(page, targeting, row) >= floors.sense:
            right += _literal(page, keyword, floors.relevance)
        else:  # However weak, the word would also make the page seem related.
            wrong += _literal(page, keyword, 0)
    if right or wrong:
        return Fit(_one_a_phrase(right), _one_a_phrase(wrong))
    return Fit(_related(page, targeting, floors.similarity), [])


def relevance(matches: Sequence[Match]) -> float:
    return round(sum(match.relevance for match in matches), 4)


def is_literal(matches: Sequence[Match]) -> bool:
    return matches[0].kind not in (Kind.RELATED, Kind.CATEGORY)


def similarity(page: Page, targeting: Targeting) -> float:
    """How close an ad's broad keywords are to the page in meaning, from -1 to 1."""
    return 0.0 if page.vector is None else round(float(page.vector @ targeting.theme), 4)


def sense(page: Page, targeting: Targeting, row: int) -> float:
    """How close the page is to the sense in which the ad means the keyword in this row, from -1 to 1.

    Only a broad keyword of one ambiguous word is in doubt. As in Google Ads, the ad's other keywords say
    what it means: "spirits" is a drink beside "wine". Where they have no one subject, any sense will do.
    """
    keyword = targeting.keywords[row]
    if keyword.kind is not Kind.BROAD or len(keyword.terms) > 1 or page.vector is None:
        return 1.0
    if not may_be_ambiguous(keyword.terms[0], page.language):
        return 1.0
    word = targeting.vectors[row]
    others = targeting.vectors[[other.terms != keyword.terms for other in targeting.keywords]]
    cosines, total, count = others @ word, others.sum(axis=0), len(others)
    are_alike = count > 1 and (total @ total - count) / (count * (count - 1)) >= _ONE_SUBJECT  # Mean cosine.
    if not (are_alike or (cosines >= _ONE_SUBJECT).any()) or not word.any():
        return 1.0
    meant = unit(np.maximum(cosines, 0.05) @ others)  # The keywords nearest to the word say most about it.
    # The word itself draws both sides together, so they are compared once more without it.
    whole = unit(np.array([page.vector, meant]))
    rest = unit(whole - np.outer(whole @ word, word))
    return float(whole[0] @ whole[1] + rest[0] @ rest[1]) / 2


def runs(terms: Terms, length: int) -> list[Terms]:
    """Every run of this many terms in a row."""
    return [terms[start : start + length] for start in range(len(terms) - length + 1)]


def _literal(page: Page, keyword: Keyword, floor: float) -> list[Match]:
    """The matches of a keyword whose terms the page all has."""
    found = [
        Match(keyword.typed, [phrase.key], round(phrase.credit(len(keyword.terms)), 4), keyword.kind)
        for phrase in page.phrases
        if phrase.weight >= floor and keyword.terms[0] in phrase.terms and _is_within(keyword, phrase.terms)
    ]
    if not found and keyword.kind is Kind.BROAD:
        phrases = dict.fromkeys(page.holders[term] for term in keyword.terms)
        weakest = round(SPREAD * min(phrase.weight for phrase in phrases), 4)
        found = [Match(keyword.typed, [phrase.key for phrase in phrases], weakest, keyword.kind)]
    return [match for match in found if match.relevance >= floor]


def _is_within(keyword: Keyword, terms: Terms) -> bool:
    if keyword.kind is Kind.EXACT:
        return keyword.terms == terms
    if keyword.kind is Kind.PHRASE:
        return keyword.terms in runs(terms, len(keyword.terms))
    return all(term in terms for term in keyword.terms)


def _one_a_phrase(matches: Iterable[Match]) -> list[Match]:
    """Each phrase counts once, and so do all spread matches together, so that more variants gain nothing."""
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: -match.relevance):
        best.setdefault(match.phrases[0] if len(match.phrases) == 1 else "", match)
    return [*best.values()]


def _related(page: Page, targeting: Targeting, floor: float) -> list[Match]:
    """Its reasons are the broad keyword and the keyphrases that are nearest to the other side."""
    if page.vector is None or (found := similarity(page, targeting)) < floor:
        return []
    cosines = page.phrase_vectors @ targeting.theme
    nearest = [
        row for row in np.argsort(-cosines)[:_MOST_REASONS] if cosines[row] >= min(floor, cosines.max())
    ]
    closeness = targeting.vectors @ (page.vector + page.phrase_vectors[nearest[0]])
    broad = (row for row, keyword in enumerate(targeting.keywords) if keyword.kind is Kind.BROAD)
    keyword = targeting.keywords[max(broad, key=closeness.__getitem__)]
    phrases = [page.phrases[row].key for row in nearest]
    return [Match(keyword.typed, phrases, round(INDIRECT * found, 4), Kind.RELATED)]


def _by_category(page: Page, targeting: Targeting) -> list[Match]:
    if not (shared := [it for it in targeting.ad.categories if it in page.categories]):
        return []
    best = max(shared, key=page.categories.__getitem__)
    name = page.extractor.taxonomy[best].path
    return [Match(name, [], round(INDIRECT * page.categories[best], 4), Kind.CATEGORY)]
