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
_AS_ANY, _AS_SHARED = range(2)
"""The rows of the scores: for any place among the facets, and for one that needs a shared value."""

_STEPS, _MOST_LOGIT = 64, 12
_CHANCES = 1 / (1 + np.exp(-np.linspace(-_MOST_LOGIT, _MOST_LOGIT, 2 * _MOST_LOGIT * _STEPS + 1)))
_CHANCES, _LOG_CHANCES = _CHANCES.astype(np.float32), np.log(_CHANCES).astype(np.float32)
"""By the logit, in steps: looking up is far quicker than `exp` and `log`."""


@step
def choose(uses: Array, features: Array, facts: Array, weights: Array) -> Array:
    """The rows of the uses that are the text's facets, best first."""
    logits, scores = np.empty((len(weights), len(uses)), np.float32), np.empty((2, len(uses)), np.float32)
    chosen = np.empty(FACETS, np.int64)
    _weigh(features, weights, logits)
    _score(uses, logits, facts, scores)
    return chosen[: _choose(uses, facts, scores, chosen)]


@leaf
def _weigh(features: Array, weights: Array, logits: Array) -> None:
    """Column by column, so that no addition waits for the one before it."""
    for model in range(len(weights)):
        for row in range(len(features)):
            logits[model, row] = weights[model, features.shape[1]]
        for column in range(features.shape[1]):
            weight = weights[model, column]
            for row in range(len(features) if weight else 0):
                logits[model, row] += weight * features[row, column]


@leaf
def _score(uses: Array, logits: Array, facts: Array, scores: Array) -> None:
    """The log of a product of the chances. The more a text is about a value, the less its agreement counts,
    and none holds back a name that it features: the page of a country must list the texts about it.
    """
    for row in range(len(uses)):
        use, value, place = uses[row], facts[uses[row].value], _place(logits[ABOUT, row])
        about, agreement = _CHANCES[place], _LOG_CHANCES[_place(logits[AGREEMENT, row])]
        mentions = use.capitalised - use.covered - use.adjectives
        is_featured = (mentions >= _FEATURED_MENTIONS) & (about >= _FEATURED)
        is_judged = (use.value != UNKNOWN) & (not value.is_curated)
        agreement = max(agreement, _USUAL_AGREEMENT if is_featured else _NEVER)
        agreement = agreement if is_judged else _USUAL_AGREEMENT
        score = _LOG_CHANCES[place] + 0.5 * value.fitness + _AGREEMENT_POWER * (1 - about * about) * agreement
        score = score if use.covered < use.count else _NEVER
        scores[_AS_ANY, row] = score if value.fitness > _LEAST_FITNESS else _NEVER
        scores[_AS_SHARED, row] = score if value.is_shared else _NEVER


@inline
def _place(logit: float) -> np.uint64:
    """In the tables of chances."""
    return np.uint64((min(max(logit, -_MOST_LOGIT), _MOST_LOGIT) + _MOST_LOGIT) * _STEPS + 0.5)


@leaf
def _choose(uses: Array, facts: Array, scores: Array, chosen: Array) -> int:
    """Take the best in turn, but the shared ones that are lacking when none is left or room runs short."""
    count = shared = 0
    while count < FACETS:
        best = _best(scores[_AS_ANY], _FLOOR)
        if shared < SHARED and (best < 0 or FACETS - count <= SHARED - shared):
            weaker = _best(scores[_AS_SHARED], _SHARED_FLOOR)
            best = weaker if weaker >= 0 else best
        if best < 0:
            break
        scores[_AS_ANY, best] = scores[_AS_SHARED, best] = _NEVER
        if not _repeats(uses[best], uses, chosen[:count]):
            chosen[count], count, shared = best, count + 1, shared + facts[uses[best].value].is_shared
    return count


@inline
def _best(scores: Array, floor: float) -> int:
    """The row of the best use above a floor; -1 for none."""
    best, most = -1, np.float32(floor)
    for row in range(len(scores)):
        best, most = row if scores[row] > most else best, max(most, scores[row])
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
