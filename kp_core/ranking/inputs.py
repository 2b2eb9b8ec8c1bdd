"""What ranking needs besides tokens, in the form that compiled code takes."""

from typing import NamedTuple

import numpy as np

from kp_core.compiled import Array
from kp_core.options import METHODS, Options

TERM = np.dtype(
    [
        ("key", "u8"),
        ("commonness", "f4"),  # log(1 + its documents) / log(1 + all documents): one minus a scaled IDF.
        ("word", "u2"),  # Its row in the topic model, where row 0 stands for all unseen words.
        ("repeated", "u2"),  # The percentage of its documents that mention it twice or more.
    ]
)
"""A word or phrase of the corpus, by its `phrase_stem`."""

MEMBERSHIP = np.dtype([("topic", "i4"), ("count", "f4"), ("weight", "f4")])
"""A word in a topic: its expected `count`, and exp(E[log p(w|t)]), the `weight` that inference uses."""


class Corpus(NamedTuple):
    """What a model learnt from its corpus."""

    terms: Array
    """Table of TERM."""
    salience: Array
    """float32 [words, 2]: corpus specificity CS and topic specificity TS, each with a mean of 1."""
    memberships: Array
    """MEMBERSHIP. Those of word `w` are `memberships[starts[w]:starts[w + 1]]`; all others count zero."""
    starts: Array
    topic_sizes: Array
    """float64 [topics]: the sum of each topic's counts, with the prior of each word."""
    documents: int


SALIENCE, SINGLE_TPR, TPR, TEXTRANK, TFIDF = range(len(METHODS))


class Settings(NamedTuple):
    """`Options` as numbers, and what a call wants besides keyphrases."""

    method: int
    fitted: bool
    alpha: float
    damping: float
    window: int
    directed: bool
    topic_given_word: bool
    top: int
    with_facets: bool = False
    with_spans: bool = False

    @classmethod
    def of(cls, options: Options) -> "Settings":
        """Convert options."""
        return cls(
            METHODS.index(options.method),
            options.scoring == "fitted",
            float(options.alpha),
            float(options.damping),
            int(options.window),
            bool(options.directed),
            options.tpr_restart == "topic-given-word",
            int(options.top),
        )
