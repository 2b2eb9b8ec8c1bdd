"""Choosing the best candidates, so that near-duplicates do not crowd the list."""

import numpy as np

from kp_core.compiled import Array, Record, leaf, step
from kp_core.ranking.evidence import Evidence, is_kept

_PART = 0.85
"""What a phrase keeps of its score for being a part of a chosen one, however often it stands alone."""


@step
def select(evidence: Evidence, scores: Array, top: int, floor: float, crowding: float) -> Array:
    """The rows of up to `top` candidates with a score above `floor` times the best, best first.

    A candidate that repeats a chosen one loses up to the share `crowding` of its score, in place, unless
    the user keeps it. Ties go to the earlier candidate.
    """
    heap, chosen = np.empty(len(scores), np.int64), np.empty(min(top, len(scores)), np.int64)
    compared = np.zeros(len(scores), np.int32)
    return chosen[: _select(evidence, scores, floor, crowding, heap, compared, chosen)]


@leaf
def _select(
    evidence: Evidence,
    scores: Array,
    floor: float,
    crowding: float,
    heap: Array,
    compared: Array,
    chosen: Array,
) -> int:
    """Scores only fall, so a candidate is compared with the chosen ones only when it comes to the top."""
    candidates, node_of = evidence.candidates, evidence.graph.node_of
    size, count, least = 0, 0, 0.0
    for row in range(len(scores)):
        least = max(least, floor * scores[row])
    for row in range(len(scores)):
        heap[size] = row
        size += scores[row] > least
    for parent in range(size // 2 - 1, -1, -1):
        _sift(heap, size, parent, scores)
    while size and count < len(chosen) and scores[heap[0]] > least:
        row = heap[0]
        if compared[row] == count or not crowding or is_kept(candidates[row], evidence.tokens):
            chosen[count], heap[0] = row, heap[size - 1]
            count, size = count + 1, size - 1
        else:
            for other in range(compared[row], count):
                overlap = _overlap(candidates[row], candidates[chosen[other]], node_of)
                is_part = overlap > 0 and candidates[row].size < candidates[chosen[other]].size
                scores[row] *= (1.0 - crowding * overlap * overlap * overlap) * (_PART if is_part else 1.0)
            compared[row] = count
        _sift(heap, size, 0, scores)
    return count


@leaf
def _overlap(one: Record, other: Record, node_of: Array) -> float:
    """How far two candidates say the same, from 0 to 1.

    Unless one has all the words of the other, it is 0. Otherwise it is the share of the shorter one's
    mentions that the longer one accounts for.
    """
    short, long = (one, other) if one.size <= other.size else (other, one)
    if one.count == other.count and max(one.at, other.at) < min(one.at + one.size, other.at + other.size):
        return 1.0  # Two cuts of the same words.
    for at in range(short.at, short.at + short.size):
        node, found = node_of[at], False
        for inside in range(long.at, long.at + long.size):
            found |= node_of[inside] == node
        if node >= 0 and not found:
            return 0.0
    return 1.0 if short.size == long.size else min(long.count / short.count, 1.0)


@leaf
def _sift(heap: Array, size: int, parent: int, scores: Array) -> None:
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size and _beats(heap[child + 1], heap[child], scores):
            child += 1
        if not _beats(heap[child], heap[parent], scores):
            break
        heap[parent], heap[child], parent = heap[child], heap[parent], child


@leaf
def _beats(row: int, other: int, scores: Array) -> bool:
    return scores[row] > scores[other] or (scores[row] == scores[other] and row < other)
