"""How a page finds its ads among very many: each keyword is indexed as one term, which pages look up.

`=heat pump` is exact, `"heat pump` a phrase, and `~heat pump` broad, in sorted order. A broad keyword of
three words or more is `+` and its two longest, since a page has too many triples of words to list.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from worker.queries.ads.keywords import MOST_WORDS, Keyword, Kind
from worker.queries.ads.relevance import SPREAD, Page, Phrase, runs

FIELD = "probes"
ROUNDING = 1e-4
"""Relevance is rounded to this, so a credit this far under the floor may still reach it."""

Bounds = dict[str, float]
"""For each probe, the most that a keyword with that probe can earn."""
OldNames = Mapping[str, set[str]]


def probe(keyword: Keyword) -> str:
    if keyword.kind is not Kind.BROAD:
        return ("=" if keyword.kind is Kind.EXACT else '"') + " ".join(keyword.terms)
    longest = sorted(keyword.terms, key=lambda term: (-len(term), term))[:2]
    return ("~" if len(keyword.terms) <= 2 else "+") + " ".join(sorted(longest))


def mark() -> str:
    """Stands among an ad's probes, to say which release's terms they are made of."""
    from kp_core.extractor import ALGORITHM  # It imports numba, which most commands do without.

    return f"#{ALGORITHM}"


def upper_bound_query(page: Page, old_names: OldNames) -> dict[str, Any] | None:
    """Finds every ad that fits the page, and scores each with at least its relevance."""
    within = [_within(phrase) for phrase in page.phrases]
    slots = [_best_of(bounds, page.floor, old_names) for bounds in (*within, _spread(page))]
    return {"bool": {"should": clauses}} if (clauses := [*filter(None, slots)]) else None


def _within(phrase: Phrase) -> Bounds:
    bounds = {"=" + " ".join(phrase.terms): phrase.weight}
    for length in range(1, min(len(phrase.terms), MOST_WORDS) + 1):
        bounds |= {'"' + " ".join(run): phrase.credit(length) for run in runs(phrase.terms, length)}
    distinct = sorted(set(phrase.terms))
    bounds |= {f"~{term}": phrase.credit(1) for term in distinct}
    for first, second in combinations(distinct, 2):
        bounds[f"~{first} {second}"] = phrase.credit(2)
        if len(distinct) > 2:
            bounds[f"+{first} {second}"] = phrase.weight
    return bounds


def _spread(page: Page) -> Bounds:
    together = {pair for phrase in page.phrases for pair in combinations(sorted(set(phrase.terms)), 2)}
    bounds: Bounds = {}
    for pair in combinations(sorted(page.holders), 2):
        most = SPREAD * min(page.holders[term].weight for term in pair)
        bounds |= {f"{mark}{' '.join(pair)}": most for mark in ("+" if pair in together else "+~")}
    return bounds


def _best_of(bounds: Bounds, floor: float, old_names: OldNames) -> dict[str, Any] | None:
    alike = defaultdict[float, list[str]](list)
    for name, most in bounds.items():
        if most + ROUNDING >= floor:
            alike[round(most, 4)] += [name, *old_names.get(name, ())]
    clauses = [
        {"constant_score": {"filter": {"terms": {FIELD: names}}, "boost": most}}
        for most, names in alike.items()
    ]
    return {"dis_max": {"queries": clauses}} if clauses else None
