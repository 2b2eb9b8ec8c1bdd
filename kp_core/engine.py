"""One model at work: plain texts in, phrases out."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from kp_core.analysis.batch import CHECKED, NO_TAGGER, UNCHECKED, Batch, analyze
from kp_core.analysis.language import LEAST_SHARE, familiarities
from kp_core.analysis.lexicon import SEGMENTED
from kp_core.analysis.typed import Typist
from kp_core.categories.categorizer import Categorizer
from kp_core.categories.vectors import DIMENSIONS, text_vectors
from kp_core.compiled import Array
from kp_core.documents import Document
from kp_core.facets.curating import Finder, curate
from kp_core.languages import profile_of, segmenter_of
from kp_core.model import FacetWeights, Model, Scorer
from kp_core.options import Options
from kp_core.ranking.inputs import Settings
from kp_core.ranking.pipeline import Ranking, Tables, rank
from kp_core.results import Extraction, Keyphrase, Status, make_all
from kp_core.spans import trace_spans
from kp_core.text.boilerplate import blank
from kp_core.text.edits import BREAK

_CHARACTER_FREQUENCY = 30
"""What a Chinese or Japanese character adds to a text's familiarity: a word's frequency, over its length."""
_NO_VECTORS = np.zeros((0, DIMENSIONS), np.int8)


class Engine:
    """A model and a scorer, with the options to use them by."""

    def __init__(
        self, model: Model, scorer: Scorer, options: Options, categorizer: Categorizer | None = None
    ) -> None:
        self.model = model
        self.settings = Settings.of(options)
        lexicon, tagger, vectors, *_ = model.analyzer
        lists = Typist(lexicon, tagger).compile_lists(options.blocked, options.synonyms, options.keep)
        self.typist = Typist(lexicon, tagger, lists)
        self._vocabulary = curate(model.vocabulary, self.typist, options)
        self.finder = Finder(self._vocabulary, self.typist)
        self._labels = self.finder.by_value(options.curation.labels)
        facets = self._vocabulary.tables, FacetWeights.bundled().table
        self.tables = Tables(lexicon, vectors, model.corpus, scorer.weights, lists.spellings, *facets)
        self._categorizer = categorizer
        self._teacher = None
        if lexicon.grammar.syntax & SEGMENTED:
            segmenter_of(model.language)  # Fail now if it is not installed, and share it across a fork.
        elif options.analyzer == "spacy":
            from kp_core.analysis.teacher import load_teacher

            self._teacher = load_teacher(model.info["pipeline"])

    def analyze(self, texts: Sequence[str], modes: int | Sequence[int] = CHECKED) -> Batch:
        """The tagged tokens of some plain texts."""
        labels = self._teacher.label(texts) if self._teacher else None
        return analyze(texts, *self.typist, modes, labels)

    def familiarities(self, texts: Sequence[str]) -> Array:
        """How well each plain text fits the model's language. They only compare between models."""
        if script := profile_of(self.model.language).script:
            return np.array([_CHARACTER_FREQUENCY * script.count(text) for text in texts])
        return familiarities(*analyze(texts, self.typist.lexicon, NO_TAGGER)[2:4])

    def extract(
        self, documents: Sequence[Document], plain: Sequence[Sequence[str]], facets: bool, offsets: bool
    ) -> list[Extraction]:
        """The results of some documents, given the plain title and parts of each."""
        if len(boilerplate := self.model.boilerplate):
            plain = [[part and blank(part, boilerplate) for part in parts] for parts in plain]
        modes = [
            UNCHECKED if document.language and document.language_code else CHECKED for document in documents
        ]
        batch = self.analyze([*map(BREAK.join, plain)], modes)
        settings = Settings(*self.settings[:-2], facets, offsets)
        title_lengths = np.array([len(parts[0]) for parts in plain])
        vectors = _NO_VECTORS
        if facets:
            vectors = text_vectors(
                batch, batch.offsets[:-1] + title_lengths, self.model.analyzer.topic_vectors
            )
        ranking = rank(batch, title_lengths, vectors, self.tables, settings)
        keyphrases = make_all(Keyphrase, zip(ranking.texts, ranking.keys, ranking.scores, strict=True))
        found = _by_text(keyphrases, ranking.keyphrase_bounds)
        statuses = [
            Status.OK if own else _why_none(plain[text], batch.native_shares[text])
            for text, own in enumerate(found)
        ]
        spans: Iterable[Any] = repeat(None)
        if offsets:
            mentions = _by_text(ranking.spans, ranking.span_bounds)
            spans = map(trace_spans, documents, plain, batch.offsets.tolist(), mentions, found)
        values, labels = self._facets(ranking) if facets else (repeat(()), repeat(()))
        about: Iterable[Iterable[Any]] = repeat(()), repeat(None), repeat(b"")
        if facets and self._categorizer:
            about = self._categorizer.describe(batch, title_lengths, vectors, self.model.analyzer)
        return make_all(
            Extraction, zip(statuses, found, values, labels, repeat(self.model.id), spans, *about)
        )

    def _facets(self, ranking: Ranking) -> tuple[Iterable[Any], Iterable[Any]]:
        """The values of each text, and their labels."""
        values, labels = self._vocabulary.spell(ranking.facets, ranking.unknown_facets, self.tables.lexicon)
        if self._labels:
            labels = [*map(self._labels.get, values, labels)]
        return _by_text(values, ranking.facet_bounds), _by_text(labels, ranking.facet_bounds)


def _why_none(plain: Sequence[str], native_share: float) -> Status:
    if not any(map(str.strip, plain)):
        return Status.EMPTY
    return Status.NO_PHRASES if native_share >= LEAST_SHARE else Status.UNSUPPORTED_LANGUAGE


def _by_text(values: Any, bounds: list[int]) -> list[Any]:
    return [values[first:last] for first, last in pairwise(bounds)]
