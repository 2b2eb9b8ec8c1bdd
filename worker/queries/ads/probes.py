"""How a page finds its ads among very many: all that an ad asks for is indexed as terms, which pages look up.

A keyword is `=heat pump` if exact, `"heat pump` if a phrase, and `~heat pump` if broad, in sorted order. A
broad keyword of three words or more is `+` and its two longest, since a page has too many triples of words
to list. The other kinds of probe start with one of the characters below.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

import kp_core
from worker.queries.ads import anchors
from worker.queries.ads.inventory import Ad
from worker.queries.ads.keywords import MOST_WORDS, Keyword, Kind
from worker.queries.ads.page import Page, WeightedPhrase
from worker.queries.ads.relevance import SPREAD, runs
from worker.queries.ads.store import PROBES
from worker.queries.ads.targeting import read_targeting

ANCHOR = "@"
ALLOWS = "!"
"""Before a sensitive topic."""
EXCLUDES = "-"
"""Before a category."""
WITHIN = ">"
"""Before a category that an ad is confined to, and by itself if there is any."""
DRAWN_BY = "*"
"""Before a category of an ad that has no keywords."""

_ROUNDING = 1e-4
"""Relevance is rounded to this, so a credit this far under the floor may still reach it."""

Query = dict[str, Any]
Bounds = dict[str, float]
"""For each probe, the most that a keyword with that probe can earn."""
OldNames = Mapping[str, set[str]]


def of_keyword(keyword: Keyword) -> str:
    if keyword.kind is not Kind.BROAD:
        return ("=" if keyword.kind is Kind.EXACT else '"') + " ".join(keyword.terms)
    longest = sorted(keyword.terms, key=lambda term: (-len(term), term))[:2]
    return ("~" if len(keyword.terms) <= 2 else "+") + " ".join(sorted(longest))


def of_ads(ads: Sequence[Ad], extractor: "kp_core.Extractor") -> list[set[str]]:
    """All the probes of each ad, with its keywords read in each of the extractor's languages."""
    own_mark = mark(extractor)
    found = [{own_mark, *_of_topics(ad)} for ad in ads]
    for language in extractor.languages if ads else ():
        read = read_targeting(ads, extractor.only(language))
        nearest = anchors.of_ads(np.array([targeting.theme for targeting in read]))
        for probes, targeting, rows in zip(found, read, nearest, strict=True):
            probes.update(map(of_keyword, targeting.keywords), (f"{ANCHOR}{row}" for row in rows))
    return found


def _of_topics(ad: Ad) -> list[str]:
    return [
        *(ALLOWS + it for it in ad.allow_sensitive),
        *(EXCLUDES + it for it in ad.excluded_categories),
        *(WITHIN + it for it in (["", *ad.categories] if ad.categories else ())),
        *(DRAWN_BY + it for it in ad.categories if not ad.keywords),
    ]


def mark(extractor: "kp_core.Extractor") -> str:
    """Stands among an ad's probes, and changes with anything that decides them."""
    from kp_core.extractor import ALGORITHM  # It imports numba, which most commands do without.

    models, options = sorted(model.analyzer_id for model in extractor.models), extractor.options
    deciding = [ALGORITHM, anchors.version(), models, sorted(options.synonyms.items()), sorted(options.keep)]
    return f"#{hashlib.sha256(ascii(deciding).encode()).hexdigest()[:12]}"


def any_of(probes: Sequence[str]) -> Query:
    return {"terms": {PROBES: probes}}


def best_of(scores: Mapping[str, float], decimals: int) -> list[Query]:
    """Clauses for a `dis_max`, which then gives an ad the score of its best probe."""
    alike = defaultdict[float, list[str]](list)
    for probe, score in scores.items():
        alike[round(score, decimals)].append(probe)
    return [{"constant_score": {"filter": any_of(own), "boost": score}} for score, own in alike.items()]


def upper_bound_query(page: Page, floor: float, old_names: OldNames) -> Query | None:
    """Finds every ad that matches the page literally, and scores each with at least its relevance."""
    phrases = [phrase for phrase in page.phrases if phrase.weight >= floor]
    slots = []
    for bounds in (*map(_within, phrases), _spread(phrases)):
        scores: Bounds = {}
        for probe, most in sorted(bounds.items(), key=lambda it: it[1]):
            if most + _ROUNDING >= floor:
                scores |= dict.fromkeys([probe, *old_names.get(probe, ())], most)
        if scores:
            slots.append({"dis_max": {"queries": best_of(scores, 4)}})
    return {"bool": {"should": slots}} if slots else None


def _within(phrase: WeightedPhrase) -> Bounds:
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


def _spread(phrases: Sequence[WeightedPhrase]) -> Bounds:
    weights = {term: phrase.weight for phrase in reversed(phrases) for term in phrase.terms}
    together = {pair for phrase in phrases for pair in combinations(sorted(set(phrase.terms)), 2)}
    bounds: Bounds = {}
    for pair in combinations(sorted(weights), 2):
        most = SPREAD * min(weights[term] for term in pair)
        bounds |= {f"{kind}{' '.join(pair)}": most for kind in ("+" if pair in together else "+~")}
    return bounds
