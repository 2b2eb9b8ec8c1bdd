"""Choosing a text's facets: the values that it shares with others. Its keyphrases are too specific for that.

Three fitted chances decide: that the text is about a value; that the value is fit to show; and that a reader
who follows it finds texts on the same subject, which is its agreement. `training/facets` fits them.
"""

import math

import numpy as np

from kp_core.compiled import Array, Record, inline, leaf, step
from kp_core.ranking.uses import UNKNOWN

ABOUT, AGREEMENT = range(2)
"""The rows of the weights, which have a column for each feature and then a bias."""

FACETS = 10
SHARED = 3
"""A text should have so many values that others share, and takes weaker ones to get there."""

_AGREEMENT_POWER = 5.0
_USUAL_AGREEMENT = math.log(0.6)
"""For a value that the corpus says nothing of."""
_FEATURED_MENTIONS, _FEATURED = 2, 0.3
"""A text features a name with so many mentions inside sentences, and this chance of being about it."""
_FLOOR, _SHARED_FLOOR = -5.0, -10.0
_LEAST_FITNESS = math.log(0.05)
"""Less fit values only ever make up the number of shared ones."""
_NEVER = -1e9


@step
def choose(uses: Array, features: Array, facts: Array, weights: Array) -> Array:
    """The rows of the uses that are the text's facets, best first."""
    scores, chosen = np.empty(len(uses), np.float32), np.empty(FACETS, np.int64)
    _score(uses, features, facts, weights, scores)
    return chosen[: _choose(uses, facts, scores, chosen)]


@leaf
def _score(uses: Array, features: Array, facts: Array, weights: Array, scores: Array) -> None:
    """The log of a product of the chances. The more a text is about a value, the less its agreement counts,
    and none holds back a name that it features: the page of a country must list the texts about it.
    """
    for row in range(len(uses)):
        use, value = uses[row], facts[uses[row].value]
        if use.covered == use.count:
            scores[row] = _NEVER
            continue
        about, agreement = _chance(features[row], weights[ABOUT]), _USUAL_AGREEMENT
        if use.value != UNKNOWN and not value.is_curated:
            agreement = math.log(_chance(features[row], weights[AGREEMENT]))
            if use.capitalised - use.covered - use.adjectives >= _FEATURED_MENTIONS and about >= _FEATURED:
                agreement = max(agreement, _USUAL_AGREEMENT)
        scores[row] = (
            math.log(about) + 0.5 * value.fitness + _AGREEMENT_POWER * (1 - about * about) * agreement
        )


@inline
def _chance(features: Array, weights: Array) -> float:
    logit = weights[len(features)]
    for column in range(len(features)):
        logit += features[column] * weights[column]
    return 1.0 / (1.0 + math.exp(-logit))


@leaf
def _choose(uses: Array, facts: Array, scores: Array, chosen: Array) -> int:
    """Take the best in turn, but the shared ones that are lacking when none is left or room runs short."""
    count = shared = 0
    while count < FACETS:
        best = _best(uses, facts, scores, False)
        if shared < SHARED and (best < 0 or FACETS - count <= SHARED - shared):
            weaker = _best(uses, facts, scores, True)
            best = weaker if weaker >= 0 else best
        if best < 0:
            break
        scores[best] = _NEVER
        if not _repeats(uses[best], uses, chosen[:count]):
            chosen[count], count, shared = best, count + 1, shared + facts[uses[best].value].is_shared
    return count


@inline
def _best(uses: Array, facts: Array, scores: Array, wants_shared: bool) -> int:
    """The row of the best use that is left; -1 for none."""
    best, most = -1, _SHARED_FLOOR if wants_shared else _FLOOR
    for row in range(len(uses)):
        if scores[row] > most:
            value = facts[uses[row].value]
            if value.is_shared if wants_shared else value.fitness > _LEAST_FITNESS:
                best, most = row, scores[row]
    return best


@inline
def _repeats(use: Record, uses: Array, chosen: Array) -> bool:
    """Whether a phrase is another cut of the same words as a chosen one, and no better known."""
    for at in range(len(chosen)):
        other = uses[chosen[at]]
        overlaps = max(use.at, other.at) < min(use.at + use.size, other.at + other.size)
        if overlaps and use.count <= other.count:
            is_unknown, are_phrases = use.value == UNKNOWN, min(use.size, other.size) > 1
            if (is_unknown or other.value != UNKNOWN) if are_phrases else (is_unknown and use.count == 1):
                return True
    return False
