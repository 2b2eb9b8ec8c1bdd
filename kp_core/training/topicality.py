"""How much a word says about the subject of a text: "turbine" much, and "part" or "various" nothing."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from kp_core.analysis import tags
from kp_core.compiled import Array
from kp_core.ranking.meaning import WEIGHTS
from kp_core.training.draft import Draft
from kp_core.training.lessons import Lesson

_PASSAGE_WORDS = 20
_SCALE = 500
_PRIOR, _PRIOR_PASSAGES = 0.3, 3
"""A word is taken to be topical until its passages show otherwise."""


def add_topicality(draft: Draft, lessons: Sequence[Lesson], vectors: Array) -> None:
    """A word's `topicality` is how far the nouns and modifiers around it lean towards its own vector."""
    rows = np.array(
        [
            draft.get(word.lower()).vector
            for lesson in lessons
            for word, tag in zip(lesson.words, lesson.tokens["tag"].tolist(), strict=True)
            if tag in tags.NOMINALS
        ]
    )
    passages = np.arange(len(rows)) // _PASSAGE_WORDS
    holds = csr_array((np.ones(len(rows)), (passages, rows)), shape=(passages[-1] + 1, len(vectors))).minimum(
        1
    )
    counts, weights = holds.sum(axis=0), np.ones(len(vectors))
    for word in draft.words.values():
        weights[word.vector] = weights[word.vector] if word.singular else WEIGHTS[word.frequency]
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    sums = holds @ (units * weights[:, None])
    sums -= sums.mean(axis=0)
    leanings = ((holds.T @ sums) * units).sum(axis=1) - counts * weights  # Less the word's own share.
    topicality = (leanings / np.sqrt((sums**2).sum(axis=1).mean()) + _PRIOR * _PRIOR_PASSAGES) / (
        counts + _PRIOR_PASSAGES
    )
    for word in draft.words.values():
        word.topicality = int(np.clip(_SCALE * topicality[word.vector], 1, 255)) if word.vector else 0
