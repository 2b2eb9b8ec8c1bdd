"""The categories, sensitive topics and vector of each text of a batch."""

import logging
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from kp_core.analysis.batch import NO_TAGGER, TYPED, Batch, analyze
from kp_core.analysis.language import LEAST_SHARE
from kp_core.categories.classifier import Tree, classify
from kp_core.categories.sensitivity import find_sensitive
from kp_core.categories.taxonomy import Taxonomy
from kp_core.categories.vectors import DIMENSIONS, UNIT, phrase_vectors
from kp_core.compiled import Array
from kp_core.errors import OptionError
from kp_core.model import Analyzer, Model
from kp_core.results import Category, make_all

_HARMLESS = (
    "Books and Literature", "Careers", "Entertainment", "Fine Art", "Food & Drink", "Genres",
    "Healthy Living", "Hobbies & Interests", "Home & Garden", "Medical Health", "Personal Finance", "Science",
    "Shopping", "Sports", "Style & Fashion", "Technology & Computing", "Video Gaming",
)  # fmt: skip
"""Subjects that often use grim words in other senses. In travel or motoring, a crash is a crash."""
_HARMLESS_COSINE = 0.6
"""A description under one of those is not harmless if it is this close to that of a sensitive topic."""

_log = logging.getLogger("kp_core")


class Categorizer:
    """For one taxonomy. `models` are those in whose languages a user's own may be written."""

    def __init__(self, taxonomy: Taxonomy, models: Sequence[Model], floor: float) -> None:
        self._tree = _tree(taxonomy, () if taxonomy.is_iab else (*models,))
        self._taxonomy, self._floor = taxonomy, float(floor)

    def categories(self, vectors: Array) -> list[list[Category]]:
        """Those of each vector, best first."""
        parents, spans, _, priors, described = self._tree
        return _by_text(self._taxonomy, *classify(vectors, parents, spans, priors, described, self._floor))

    def describe(
        self, batch: Batch, title_lengths: Array, vectors: Array, analyzer: Analyzer
    ) -> tuple[list[list[Category]], list[list[Category] | None], list[bytes]]:
        """The last three fields of each text's `Extraction`. A text without a vector is unchecked."""
        title_ends = batch.offsets[:-1] + title_lengths
        vectors[batch.native_shares < LEAST_SHARE] = 0
        found = find_sensitive(
            batch.tokens, batch.bounds, title_ends, vectors, analyzer.sensitive_words, *_contrast()
        )
        sensitive: list[list[Category] | None] = [*_by_text(Taxonomy.sensitive(), *found)]
        as_bytes = vectors.view(f"V{DIMENSIONS}")[:, 0].tolist()
        for text in np.flatnonzero(~vectors.any(axis=1)).tolist():
            sensitive[text], as_bytes[text] = None, b""
        return self.categories(vectors), sensitive, as_bytes


def _by_text(taxonomy: Taxonomy, topics: Array, scores: Array, bounds: Array) -> list[list[Category]]:
    lineages = map(taxonomy.lineages.__getitem__, topics.tolist())
    rows = [
        (own[-1][0], own[-1][1], score, own) for own, score in zip(lineages, scores.tolist(), strict=True)
    ]
    found = make_all(Category, rows)
    return [found[first:last] for first, last in pairwise(bounds.tolist())]


@lru_cache(maxsize=16)
def _tree(taxonomy: Taxonomy, models: tuple[Model, ...] = ()) -> Tree:
    """Read by the model that knows most of its words. All models' vectors are in one space."""

    def known_words(analyzer: Analyzer) -> int:
        tokens = analyze(taxonomy.texts, analyzer.lexicon, NO_TAGGER, modes=TYPED).tokens
        return int(np.count_nonzero(tokens["vector"]))

    reader = max((model.analyzer for model in (Model.bundled(), *models)), key=known_words)
    vectors = phrase_vectors(taxonomy.texts, reader.lexicon, reader.topic_vectors)
    tree = Tree.of(taxonomy, vectors)
    if not len(tree.owners):
        raise OptionError("The model knows no word of the taxonomy. Give its categories example phrases")
    if len(tree.owners) < len(vectors):
        paths = [topic.path for topic in taxonomy for _ in taxonomy.descriptions[topic.id]]
        unknown = [path for path, vector in zip(paths, vectors, strict=True) if not vector.any()]
        _log.warning("Give example phrases to these categories, whose words are unknown: %s", unknown[:20])
    return tree


@cache
def _contrast() -> tuple[Array, Array]:
    """The vectors of the sensitive topics' descriptions, and of the harmless categories'."""
    sensitive, general = _tree(Taxonomy.sensitive()).vectors, _tree(Taxonomy.iab())
    harmless = general.vectors[
        [Taxonomy.iab().lineages[owner][0].name in _HARMLESS for owner in general.owners]
    ]
    products = harmless.astype(np.int32) @ sensitive.T.astype(np.int32)
    return sensitive, harmless[products.max(axis=1) < _HARMLESS_COSINE * UNIT**2]
