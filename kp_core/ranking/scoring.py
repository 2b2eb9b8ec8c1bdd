"""Phrase scores: by the fitted scorer, or as the papers sum the ranks of words."""

import math

import numpy as np

from kp_core.analysis import tokens as tk
from kp_core.compiled import Array, leaf, step
from kp_core.ranking.evidence import Evidence, is_kept
from kp_core.ranking.features import ROWS, describe

HIDDEN = 8
BIASES, OUTPUTS = ROWS, ROWS + 1
"""A scorer is float32 [ROWS + 2, HIDDEN]: one hidden layer's weights for each feature, then these two rows.
Unit 0 is linear and does most of the work; the others are rectified."""
_STRIDE = 8
_KEPT_LOGIT = math.log(5)
"""A phrase on the user's `keep` list has five times the odds, since the user says that it matters."""
_PASSING_LOGIT = -2.0
"""The scorer learnt from English, where words side by side are mostly a term. Other languages attach
adjectives and complements freely, so a phrase that a text has only once has less chance, unless it is a name.
One that the corpus also has loses half as much."""
_SHORT_TEXT = 200
"""In a text of fewer tokens, it says less that a phrase is not repeated."""


@step
def summed_scores(evidence: Evidence) -> Array:
    """For each candidate that is ever a whole run of modifiers and nouns, the sum of its words' ranks."""
    scores = np.zeros(len(evidence.candidates), np.float64)
    for row in range(len(scores)):
        candidate = evidence.candidates[row]
        if candidate.runs and not candidate.is_linked:
            for at in range(candidate.at, candidate.at + candidate.size):
                node = evidence.graph.node_of[at]
                scores[row] += evidence.ranks[node] if node >= 0 else 0.0
    return scores


@step
def fitted_scores(evidence: Evidence, scorer: Array) -> Array:
    """For each candidate, the chance that a reader would choose it; zero unless it is on the shortlist."""
    rows = evidence.shortlist
    features = describe(evidence)
    logits, hidden = np.zeros(features.shape[1], np.float32), np.empty(features.shape[1], np.float32)
    _set_priors(evidence, logits)
    _forward(features, scorer, hidden, logits)
    scores = np.zeros(len(evidence.candidates), np.float64)
    for at in range(len(rows)):
        scores[rows[at]] = 1.0 / (1.0 + math.exp(-float(logits[at])))
    return scores


@leaf
def _set_priors(evidence: Evidence, logits: Array) -> None:
    for at in range(len(evidence.shortlist)):
        candidate = evidence.candidates[evidence.shortlist[at]]
        if is_kept(candidate, evidence.tokens):
            logits[at] = _KEPT_LOGIT
        elif evidence.tokens[candidate.at].flags & (tk.OWN_SYNTAX | tk.SEGMENT) == tk.OWN_SYNTAX:
            is_passing = (
                candidate.size > 1 and candidate.count + candidate.aliased == 1 and candidate.lowercase
            )
            weight = min(len(evidence.tokens) / _SHORT_TEXT, 1.0) * (0.5 if candidate.commonness else 1.0)
            logits[at] = _PASSING_LOGIT * weight if is_passing else 0.0


@leaf
def _forward(features: Array, scorer: Array, hidden: Array, logits: Array) -> None:
    """The loop over candidates is the one that vectorises; the loop over features is unrolled inside it."""
    for unit in range(HIDDEN):
        least = np.float32(0.0 if unit else -np.inf)
        for at in range(len(hidden)):
            hidden[at] = scorer[BIASES, unit]
        for first in range(0, ROWS, _STRIDE):
            for at in range(len(hidden)):
                total = np.float32(0.0)
                for feature in range(_STRIDE):
                    row = np.uint64(first + feature)
                    total += features[row, at] * scorer[row, unit]
                hidden[at] += total
        for at in range(len(hidden)):
            logits[at] += max(hidden[at], least) * scorer[OUTPUTS, unit]
