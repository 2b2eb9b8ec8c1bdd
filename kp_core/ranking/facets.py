"""Facets: the concepts that a document shares with others. Its best keyphrases are too specific for that."""

import math

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.compiled import Array, Record, leaf, step
from kp_core.ranking.evidence import Evidence, is_kept
from kp_core.ranking.features import UNSEEN_REPEATED
from kp_core.ranking.inputs import Corpus
from kp_core.ranking.mentions import is_weak

FACETS = 10
FACET_FLOOR = 0.01
"""A value that scores less than this share of the document's best is no facet."""
_COMPOUND_COMMONNESS = 0.3
"""A compound that the lexicon has is taken to be at least this common."""


@step
def facet_scores(evidence: Evidence, corpus: Corpus) -> Array:
    """How well each candidate would group the document with others; zero unless it is on the shortlist."""
    scores = np.zeros(len(evidence.candidates), np.float64)
    for at in range(len(evidence.shortlist)):
        row = evidence.shortlist[at]
        if _is_concept(evidence.candidates[row], evidence):
            scores[row] = _score(evidence.candidates[row], evidence, corpus)
    return scores


@leaf
def _is_concept(candidate: Record, evidence: Evidence) -> bool:
    """Short, not a piece of a name or a compound, and with nothing vague added, as in "new heat pump"."""
    first, head = evidence.tokens[candidate.at], evidence.tokens[candidate.at + candidate.size - 1]
    if is_kept(candidate, evidence.tokens):
        return True
    is_whole_name = candidate.capitalised > 0 and candidate.wholes > 0 and not candidate.is_linked
    is_long = candidate.size > 3 + candidate.is_linked and not is_whole_name
    if is_long or candidate.fragments == candidate.count:
        return False
    if candidate.size == 1:
        return candidate.ends > 0 and (not head.traits & lx.GENERIC or candidate.wholes >= 8)
    is_loose = candidate.is_linked and not candidate.capitalised
    if is_weak(first) or head.traits & (lx.FILLER | lx.DATE) or is_loose:
        return candidate.repeated >= 20  # Unless documents dwell on it: "first aid", "light year".
    is_attested = candidate.commonness > 0 or candidate.rules & lx.COMPOUND != 0
    return is_attested or candidate.wholes > 0 or candidate.count > max(candidate.absorbed, 1)


@leaf
def _score(candidate: Record, evidence: Evidence, corpus: Corpus) -> float:
    """Often and early in the document; topical, dwelt on, and neither rare nor everywhere in the corpus.

    The weights were chosen for coverage and subject agreement on Wikipedia; see docs/quality.md.
    """
    count, specificity, words = candidate.count + candidate.aliased, 0.0, 0
    is_compound = candidate.rules & lx.COMPOUND != 0
    commonness = max(candidate.commonness, _COMPOUND_COMMONNESS * is_compound)
    if candidate.absorbed > 1 and not is_compound:  # The text may never say "pump" without "heat".
        count = count - candidate.absorbed * (1.0 if candidate.size == 1 else 0.5) - 0.5
    for at in range(candidate.at, candidate.at + candidate.size):
        if evidence.graph.node_of[at] >= 0:
            specificity += corpus.salience[evidence.graph.nodes[evidence.graph.node_of[at]].word, 1]
            words += 1
    is_meant = is_compound or count > words or candidate.wholes > (not candidate.capitalised)
    is_new_term = not candidate.commonness and is_meant
    is_chance = not commonness and not is_new_term  # Words that merely happen to stand together.
    head = evidence.tokens[candidate.at + candidate.size - 1]
    is_generic = head.traits & lx.GENERIC != 0 and (words == 1 or candidate.repeated < 15)
    return (
        max(1 + count, 0.5)
        * math.sqrt(specificity / words)
        * (1.0 + candidate.first) ** -0.17
        * math.exp(
            0.01 * (UNSEEN_REPEATED if is_new_term else candidate.repeated)
            + (-1.0 * (words - 1) if is_chance else 0.4 * (words > 1))
            - 0.7 * (words > 2 and not commonness and not candidate.capitalised)
            - 0.3 * candidate.capitalised / candidate.count
            + 0.3 * candidate.wholes / candidate.count
            - 1.0 * is_generic
            - 0.5 * (candidate.speakers > 0)
            - commonness
            - 4 * max(0.35 - commonness, 0.0)
            - 3 * max(commonness - 0.55, 0.0)
        )
    )
