"""The queries that propose pages for an ad. Each is a *stratum*: pages that are counted together."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import kp_core
from worker.cluster.layout import WORDS, Layout
from worker.queries.ads.keywords import Keyword, Kind
from worker.queries.ads.page import MOST_PHRASES
from worker.queries.ads.targeting import Targeting

Query = dict[str, Any]

_WORDS_A_SEARCH = 20  # Each word takes up to some 50 clauses, of the 1,024 that a search may have.
_GAP = 100  # Positions between the values of a text field.
_BY_RANK = ((1, 0.45), (3, 0.33))
_ANY_RANK = 0.2
_BY_REPEAT = ((2, 0.28), (3, 0.3))
"""The cluster cannot look up the weight of a phrase that it knows only a word of. Until the page is read,
usual figures stand in: for the first phrase, the first three or any, and for a second and third phrase."""
_MOST_HINTS = 50

_PLURALS = (
    *(("(?<![sxz])$", "s"), ("(?<=[sxzho])$", "es"), ("(?<![aeiou])y$", "ies"), ("fe?$", "ves")),
    *(("man$", "men"), ("child$", "children"), ("person$", "people"), ("oo(?=(t|th|se)$)", "ee")),
    *(("is$", "es"), ("ouse$", "ice"), ("um$", "a"), ("us$", "i")),
)


class Stratum(NamedTuple):
    """Its query scores the pages that are likely to fit best highest."""

    query: Callable[[Layout], Query]
    keywords: frozenset[str] = frozenset()
    """It counts the pages whose best match is literal and by one of these; with none, all other pages."""


class _Spelt(NamedTuple):
    """How a keyword may stand in a page's keys."""

    keyword: Keyword
    keys: list[str]
    forms: list[list[str]]
    """For each term, the words that may stand for it."""


def whole_index() -> Stratum:
    return Stratum(_enriched)


def literal_strata(readings: Sequence[tuple[Targeting, "kp_core.Extractor"]]) -> Iterator[Stratum]:
    """The pages whose keyphrases have a keyword's words, in as many searches as the keywords need."""
    spelt: dict[str, list[_Spelt]] = {}
    for targeting, extractor in readings:
        for keyword in targeting.keywords:
            own, found = spelt.setdefault(keyword.typed, []), _spell(keyword, extractor)
            own += [found] if keyword.terms and found not in own else []
    group: list[_Spelt] = []
    for own in spelt.values():
        if group and sum(len(it.keyword.terms) for it in (*group, *own)) > _WORDS_A_SEARCH:
            yield _literal(group)
            group = []
        group += own
    if group:
        yield _literal(group)


def indirect_strata(targeting: Targeting, extractor: "kp_core.Extractor", recipe: str) -> list[Stratum]:
    """The pages in the categories where matches that are not literal are likely, and all the others.

    So a sample is spent mostly where the matches are. `recipe` starts the stamps that are not stale.
    """
    [own] = extractor.categories(np.round(127 * targeting.theme[None]))
    near = {topic.id: category.score for category in own for topic in category.lineage}
    likely = [*targeting.ad.categories] or [category.lineage[0].id for category in own]
    words = " ".join([*{term for keyword in targeting.keywords for term in keyword.terms}][:_MOST_HINTS])

    def query(occurrence: str, layout: Layout) -> Query:
        field = layout.path("categories")
        hints = [_guess({"term": {field: it}}, 5 * score) for it, score in near.items()]
        hints.append({"match": {layout.names(WORDS)[0]: words}})
        place: Query = {"bool": {occurrence: [{"terms": {field: likely}}]}}
        if targeting.ad.categories and occurrence == "must_not":  # Only a stale page may yet be in them.
            place["bool"]["must_not"].append({"prefix": {layout.path("stamp"): recipe}})
        return {"bool": {"filter": [_enriched(layout), place], "should": hints}}

    return [Stratum(partial(query, occurrence)) for occurrence in ("filter", "must_not")]


def _enriched(layout: Layout) -> Query:
    return {"bool": {"should": [{"exists": {"field": path}} for path in layout.paths("phrases")]}}


def _literal(group: Sequence[_Spelt]) -> Stratum:
    return Stratum(
        lambda layout: {"bool": {"should": [_clause(layout, it) for it in group]}},
        frozenset(it.keyword.typed for it in group),
    )


def _clause(layout: Layout, spelt: _Spelt) -> Query:
    """Finds the pages that a keyword may fit, and scores each with a stored weight or a guess."""
    field, weights = layout.names(WORDS)[0], layout.score_queries(spelt.keys)
    if spelt.keyword.kind is Kind.EXACT:
        return {"dis_max": {"queries": weights}}
    needed: list[Query]
    if spelt.keyword.kind is Kind.PHRASE:
        needed = [{"bool": {"should": [{"match_phrase": {field: key}} for key in spelt.keys]}}]
    else:
        needed = [{"match": {field: " ".join(forms)}} for forms in spelt.forms]
    word = {"span_term": {field: max(spelt.keyword.terms, key=len)}}
    weights += [_guess({"span_first": {"match": word, "end": _GAP * rank}}, it) for rank, it in _BY_RANK]
    best = {"dis_max": {"queries": [*weights, _guess({"match_all": {}}, _ANY_RANK)]}}
    repeats = [
        _guess({"span_near": {"clauses": [word] * times, "slop": _GAP * MOST_PHRASES, "in_order": True}}, it)
        for times, it in _BY_REPEAT
    ]
    return {"bool": {"filter": needed, "should": [best, *repeats]}}


def _guess(query: Query, score: float) -> Query:
    return {"constant_score": {"filter": query, "boost": score}}


def _spell(keyword: Keyword, extractor: "kp_core.Extractor") -> _Spelt:
    """A key keeps the plural of a name or before its head, and a name keeps its British spelling."""
    terms, typed = keyword.terms, keyword.words.lower().split()
    keys = extractor.keys([keyword.words, keyword.words.title(), " ".join(terms)])
    keys += [
        " ".join((*terms[:at], form, *terms[at + 1 :]))
        for at, it in enumerate(terms)
        for form in _plurals(it)
    ]
    read = [*zip(typed, extractor.terms_many(typed), strict=True)]
    forms = [[term, *_plurals(term), *(word for word, own in read if own == [term])] for term in terms]
    return _Spelt(keyword, sorted({*keys} - {""}), forms)


def _plurals(term: str) -> list[str]:
    """What may stand for a term in a key. A wrong guess finds nothing, so it does no harm."""
    forms = [re.sub(ending, plural, term) for ending, plural in _PLURALS if re.search(ending, term)]
    return forms + [f"{form}'s" for form in forms if re.search("en$|people$", form)]
