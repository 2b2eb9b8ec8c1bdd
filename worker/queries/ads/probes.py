"""How a page finds its ads among very many: all that an ad asks for is indexed as terms, which pages look up.

A keyword is `=heat pump` if exact, `"heat pump` if a phrase, and `~heat pump` if broad, in sorted order. A
broad keyword of three words or more is `&` and its four longest. It is also `+` and its two longest, which
finds far more ads in vain, for a page that has too many sets of four words to list. The other kinds of probe
start with one of the characters below.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations
from typing import Any

import numpy as np

import kp_core
from worker.queries.ads import anchors
from worker.queries.ads.inventory import Ad
from worker.queries.ads.keywords import MOST_WORDS, Keyword, Kind, Terms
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
_MOST_SETS = 5000
"""Of four words, for one page. That allows about 20 words whose phrases are strong enough to match apart."""

Query = dict[str, Any]
Bounds = dict[str, float]
"""For each probe, the most that a keyword with that probe can earn."""
OldNames = Mapping[str, set[str]]


def of_keyword(keyword: Keyword, most_words: int) -> str:
    """Its probe among those of up to 2 words, or up to 4."""
    if keyword.kind is not Kind.BROAD:
        return ("=" if keyword.kind is Kind.EXACT else '"') + " ".join(keyword.terms)
    longest = sorted(keyword.terms, key=lambda term: (-len(term), term))[:most_words]
    return ("~" if len(keyword.terms) <= 2 else "+" if most_words == 2 else "&") + " ".join(sorted(longest))


def of_keywords(keywords: Sequence[Keyword]) -> list[set[str]]:
    """Two sets of probes, either of which finds all the keywords."""
    return [{of_keyword(keyword, most_words) for keyword in keywords} for most_words in (2, 4)]


def of_ads(ads: Sequence[Ad], extractor: "kp_core.Extractor") -> list[set[str]]:
    """All the probes of each ad, with its keywords read in each of the extractor's languages."""
    own_mark = mark(extractor)
    found = [{own_mark, *_of_topics(ad)} for ad in ads]
    for language in extractor.languages if ads else ():
        read = read_targeting(ads, extractor.only(language))
        nearest = anchors.of_ads(np.array([targeting.theme for targeting in read]))
        for probes, targeting, rows in zip(found, read, nearest, strict=True):
            probes.update(*of_keywords(targeting.keywords), (f"{ANCHOR}{row}" for row in rows))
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
    weights = {term: SPREAD * phrase.weight for phrase in reversed(phrases) for term in phrase.terms}
    apart = {term: weight for term, weight in weights.items() if weight + _ROUNDING >= floor}
    by_pairs = sum(math.comb(len(it), 4) for it in (apart, *(it.terms for it in phrases))) > _MOST_SETS
    slots = []
    for bounds in (*(_within(it, by_pairs) for it in phrases), _spread(phrases, apart, by_pairs)):
        scores: Bounds = {}
        for probe, most in sorted(bounds.items(), key=lambda it: it[1]):
            if most + _ROUNDING >= floor:
                scores |= dict.fromkeys([probe, *old_names.get(probe, ())], most)
        if scores:
            slots.append({"dis_max": {"queries": best_of(scores, 4)}})
    return {"bool": {"should": slots}} if slots else None


def _within(phrase: WeightedPhrase, by_pairs: bool) -> Bounds:
    bounds = {"=" + " ".join(phrase.terms): phrase.weight}
    for length in range(1, min(len(phrase.terms), MOST_WORDS) + 1):
        bounds |= {'"' + " ".join(run): phrase.credit(length) for run in runs(phrase.terms, length)}
    distinct = sorted(set(phrase.terms))
    bounds |= {f"~{term}": phrase.credit(1) for term in distinct}
    bounds |= {f"~{' '.join(pair)}": phrase.credit(2) for pair in combinations(distinct, 2)}
    if len(distinct) > 2:
        bounds |= {probe: phrase.weight for probe, _ in _of_long_keywords(distinct, by_pairs)}
    return bounds


def _spread(phrases: Sequence[WeightedPhrase], weights: Mapping[str, float], by_pairs: bool) -> Bounds:
    """For broad keywords whose words are in different phrases. `weights` is what each word can then earn."""
    together = {pair for phrase in phrases for pair in combinations(sorted(set(phrase.terms)), 2)}
    terms = sorted(weights)
    pairs = ((f"~{' '.join(pair)}", pair) for pair in combinations(terms, 2) if pair not in together)
    found = chain(pairs, _of_long_keywords(terms, by_pairs))
    return {probe: min(map(weights.__getitem__, own)) for probe, own in found}


def _of_long_keywords(terms: Sequence[str], by_pairs: bool) -> Iterator[tuple[str, Terms]]:
    """The probes, each with its words, of the keywords of three or more of some sorted terms."""
    sign, sizes = ("+", [2]) if by_pairs else ("&", [3, 4])
    return ((sign + " ".join(own), own) for size in sizes for own in combinations(terms, size))
