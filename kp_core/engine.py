"""One model at work: plain texts in, phrases out."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from kp_core.analysis.batch import CHECKED, TYPED, UNCHECKED, Batch, analyze
from kp_core.analysis.language import LEAST_SHARE
from kp_core.analysis.lexicon import KNOWN
from kp_core.analysis.typed import Typist
from kp_core.categories import Taxonomy
from kp_core.categories.classifier import Classifier
from kp_core.categories.vectors import text_vectors
from kp_core.compiled import Array
from kp_core.documents import Document
from kp_core.facets.labels import guess_labels
from kp_core.model import Model, Scorer
from kp_core.options import Options
from kp_core.ranking.inputs import Settings
from kp_core.ranking.pipeline import Tables, rank
from kp_core.results import Extraction, Keyphrase, Status
from kp_core.spans import trace_spans
from kp_core.text.boilerplate import blank
from kp_core.text.edits import BREAK


class Engine:
    """A model and a scorer, with the options to use them by."""

    def __init__(self, model: Model, scorer: Scorer, options: Options) -> None:
        self.model = model
        self.settings = Settings.of(options)
        lexicon, tagger, vectors = model.analyzer
        lists = Typist(lexicon, tagger).compile_lists(options.blocked, options.synonyms, options.keep)
        self.typist = Typist(lexicon, tagger, lists)
        self.tables = Tables(lexicon, vectors, model.corpus, scorer.weights, lists.spellings)
        self.taxonomy = options.taxonomy or Taxonomy.iab()
        self._teacher = None
        if options.analyzer == "spacy":
            from kp_core.analysis.teacher import load_teacher

            self._teacher = load_teacher(model.info["pipeline"])

    def analyze(self, texts: Sequence[str], modes: int | Sequence[int] = CHECKED) -> Batch:
        """The tagged tokens of some plain texts."""
        labels = self._teacher.label(texts) if self._teacher else None
        return analyze(texts, *self.typist, modes, labels)

    def vectors(self, texts: Sequence[str]) -> Array:
        """The vector of each typed phrase."""
        return text_vectors(analyze(texts, *self.typist[:2], modes=TYPED), self.tables.vectors)

    def familiarity(self, text: str) -> float:
        """How well a plain text fits the model's language. It only compares between models."""
        batch = analyze([text], *self.typist)
        return float(batch.native_shares[0] + (batch.tokens["traits"] & KNOWN != 0).mean())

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
        ranking = rank(batch, np.array([len(parts[0]) for parts in plain]), self.tables, settings)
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
        values = _by_text(ranking.facets, ranking.facet_bounds)
        labels = _by_text(guess_labels(ranking.facets, self.tables.lexicon), ranking.facet_bounds)
        about = self._subjects(batch) if facets else (repeat(()), repeat(None), repeat(b""))
        return make_all(
            Extraction, zip(statuses, found, values, labels, repeat(self.model.id), spans, *about)
        )

    def _subjects(self, batch: Batch) -> tuple[Iterable[Any], ...]:
        vectors = text_vectors(batch, self.tables.vectors)
        vectors[batch.native_shares < LEAST_SHARE] = 0
        known = np.any(vectors, axis=1).tolist()
        sensitive = _classifier(Taxonomy.sensitive()).classify(vectors, 0.45)
        return (
            _classifier(self.taxonomy).classify(vectors, 0.25),
            [own if is_known else None for own, is_known in zip(sensitive, known, strict=True)],
            [own.tobytes() if is_known else b"" for own, is_known in zip(vectors, known, strict=True)],
        )


@lru_cache(maxsize=8)
def _classifier(taxonomy: Taxonomy) -> Classifier:
    return Classifier(taxonomy, Engine(Model.bundled(), Scorer.bundled(), Options()).vectors)


def _why_none(plain: Sequence[str], native_share: float) -> Status:
    if not any(map(str.strip, plain)):
        return Status.EMPTY
    return Status.NO_PHRASES if native_share >= LEAST_SHARE else Status.UNSUPPORTED_LANGUAGE


def make_all(kind: type, rows: Iterable[tuple[Any, ...]]) -> list[Any]:
    """Named tuples, three times as fast as by calling their class."""
    return [*map(tuple.__new__, repeat(kind), rows)]


def _by_text(values: Any, bounds: list[int]) -> list[Any]:
    return [values[first:last] for first, last in pairwise(bounds)]
