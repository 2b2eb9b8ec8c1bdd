"""The library's front door."""

import gc
import hashlib
import json
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, chain, compress, repeat
from operator import is_
from typing import Any

import numpy as np

from kp_core.analysis.typed import AS_COMMON, AS_NAME, AS_TERMS, AS_WORDS, AS_WRITTEN
from kp_core.categories import Taxonomy
from kp_core.categories.categorizer import Categorizer
from kp_core.categories.vectors import DIMENSIONS, phrase_vectors
from kp_core.compiled import Array
from kp_core.documents import MAX_CHARACTERS, Document
from kp_core.engine import Engine
from kp_core.errors import OptionError
from kp_core.languages import profile_of
from kp_core.model import FacetWeights, Model, Scorer
from kp_core.options import Options
from kp_core.results import Category, Extraction, Keyphrase, Status, make_all
from kp_core.text.cleaning import clean_all, clean_documents
from kp_core.text.edits import BREAK
from kp_core.warming import load_kernels

ALGORITHM = 3
"""Raise this when the same text, model and options give other phrases: it makes stored results stale."""

_BATCH_CHARACTERS = 250_000  # Enough to repay bringing each stage's tables into the processor's cache.
_SAMPLE_CHARACTERS = 500

ModelSource = Model | str | os.PathLike[str]


class Extractor:
    """Finds the keyphrases of texts. Safe to share between threads, and across a fork.

    `model` is a model folder, or a list with one for each language; by default the bundled English one.
    `scorer` is for trying out a newly fitted one. The other keywords are the fields of `Options`.
    """

    def __init__(
        self,
        model: ModelSource | Sequence[ModelSource | None] | None = None,
        *,
        scorer: Scorer | None = None,
        **options: Any,
    ) -> None:
        self.options = Options(**options)
        sources = (
            [model] if model is None or isinstance(model, Model | str | os.PathLike) else [*model] or [None]
        )
        self.scorer = scorer or Scorer.bundled()
        self.models = [_load(source) for source in sources]
        load_kernels(self.models[0])
        self._categorizer = Categorizer(self.taxonomy, self.models, self.options.category_floor)
        self._engines = {
            model.language: Engine(model, self.scorer, self.options, self._categorizer)
            for model in self.models
        }
        if len(self._engines) < len(self.models):
            raise OptionError("Two of the models are for the same language. Give one for each")
        self._first = self._engines[self.models[0].language]

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the same model folders."""
        return partial(
            Extractor, scorer=None if self.scorer is Scorer.bundled() else self.scorer, **vars(self.options)
        ), (self.models,)

    def extract(self, text: str | None, title: str | None = "") -> list[Keyphrase]:
        """The keyphrases of one text, best first. `analyze` tells why a text has none."""
        return self.extract_many([text], [title])[0]

    def extract_many(
        self, texts: Iterable[str | None], titles: Iterable[str | None] | None = None
    ) -> list[list[Keyphrase]]:
        """`extract` for each text, batched."""
        if isinstance(texts, str):
            raise TypeError("extract_many takes a list of texts; for one text, call extract")
        texts = [*texts]
        titles = [""] * len(texts) if titles is None else [*titles]
        for kind in {*map(type, texts), *map(type, titles)}:
            if not issubclass(kind, str | None):
                raise TypeError(f"A text must be a str or None, not {kind.__name__}")
        fields = (((text or "",), title or "", "") for text, title in zip(texts, titles, strict=True))
        return [found.keyphrases for found in self._run(make_all(Document, fields), False, False)]

    def analyze(self, documents: Iterable[Document], *, offsets: bool = False) -> list[Extraction]:
        """The status, keyphrases and facets of each document, and on request where the keyphrases are."""
        return self._run([*documents], True, offsets)

    def key(self, phrase: str) -> str:
        """The key that a typed phrase would have as a keyphrase: "Heat Pumps" gives "heat pump"."""
        return self.keys([phrase])[0]

    def keys(self, typed: Sequence[str]) -> list[str]:
        """`key` for each phrase, batched."""
        return self._first.typist.spell(typed)

    def possible_keys(self, phrase: str) -> list[str]:
        """Every key that documents with a typed phrase may have, the likeliest first. Search for all of them.

        Only a document can tell whether "teams" is a name, which keeps its plural, or more than one team.
        Each model adds the keys that the phrase has in its language.
        """
        typists = [engine.typist for engine in self._engines.values()]
        styles = (AS_WRITTEN, AS_COMMON, AS_NAME)
        keys = [*dict.fromkeys(typist.spell([phrase], style)[0] for typist in typists for style in styles)]
        return [*filter(None, keys)] or keys

    def possible_facets(self, typed: str) -> list[str]:
        """Every facet value that a typed label, value or variant may stand for, the likeliest first."""
        return [*dict.fromkeys([*self.facets_named([typed])[typed], *self.possible_keys(typed)])]

    def facets_named(self, names: Sequence[str]) -> dict[str, list[str]]:
        """The facet values that each name in a curation stands for."""
        found = zip(*(engine.finder.values(names) for engine in self._engines.values()), strict=True)
        return {name: [*dict.fromkeys(chain(*each))] for name, each in zip(names, found, strict=True)}

    def terms(self, text: str) -> list[str]:
        """Every word of a text in order, without markup, in lower case and singular: a form for matching."""
        return self.terms_many([text])[0]

    def terms_many(self, texts: Sequence[str], *, joined: bool = True) -> list[list[str]]:
        """`terms` for each text, batched. Unless `joined`, "fire house" stays two words."""
        return [line.split() for line in self._first.typist.spell(texts, AS_TERMS if joined else AS_WORDS)]

    def vectors(self, texts: Sequence[str]) -> Array:
        """int8 [texts, 128]: what each typed phrase means, with a length of 127, or zeros if that is unknown.

        The dot product with another, or with `Extraction.vector`, is 127² times their cosine.
        """
        analyzer = self._first.model.analyzer
        return phrase_vectors(clean_all(texts), analyzer.lexicon, analyzer.topic_vectors)

    def categories(self, vectors: Array) -> list[list[Category]]:
        """The categories of each of some `vectors`, as a document with that vector would get them."""
        return self._categorizer.categories(np.array(vectors, np.int8).reshape(-1, DIMENSIONS))

    @property
    def taxonomy(self) -> Taxonomy:
        """The categories that documents get."""
        return self.options.taxonomy or Taxonomy.iab()

    @property
    def languages(self) -> list[str]:
        """The code of each model's language. Typed phrases are read in the first."""
        return [*self._engines]

    @property
    def small_words(self) -> frozenset[str]:
        """The terms of the first language that a search or a keyword can leave out, such as "for"."""
        profile = profile_of(self.languages[0])
        return frozenset(
            f"{profile.small_words} {profile.links} {profile.weak_links} {profile.articles}".split()
        )

    def only(self, language: str) -> "Extractor":
        """The extractor with just one of its `languages`, to read typed phrases in. It loads nothing anew."""
        engine, view = self._engines[language], object.__new__(Extractor)
        view.options, view.scorer, view._categorizer = self.options, self.scorer, self._categorizer
        view.models, view._engines, view._first = [engine.model], {language: engine}, engine
        return view

    def replace(self, **options: Any) -> "Extractor":
        """An extractor with the same models and some other options."""
        return Extractor(self.models, scorer=self.scorer, **(vars(self.options) | options))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything but the text that decides a result."""
        options = vars(self.options) | self._first.settings._asdict()
        options |= {name: sorted(set(options[name])) for name in ("blocked", "keep")}
        options["curation"] = self.options.curation.rules()
        options["taxonomy"] = [self.taxonomy.id, Taxonomy.sensitive().id]
        options["synonyms"] = dict(self.options.synonyms)
        models = [(model.id, model.analyzer_id) for model in self.models]
        content = json.dumps(
            [ALGORITHM, self.scorer.id, FacetWeights.bundled().id, models, options], sort_keys=True
        )
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    def _run(self, documents: list[Document], facets: bool, offsets: bool) -> list[Extraction]:
        """The one route from documents to their results, a batch at a time."""
        ends = [0, *accumulate([document.size + len(BREAK) for document in documents])]
        results: list[Extraction] = []
        was_collecting = gc.isenabled()
        gc.disable()  # Results hold no cycles, and there are enough of them to set off many collections.
        try:
            while (first := len(results)) < len(documents):
                last = max(bisect_right(ends, ends[first] + _BATCH_CHARACTERS) - 1, first + 1)
                results += self._extract(documents[first:last], facets, offsets)
        finally:
            if was_collecting:
                gc.enable()
        return results

    def _extract(self, documents: list[Document], facets: bool, offsets: bool) -> Iterable[Extraction]:
        if documents[0].size > MAX_CHARACTERS:  # Such a document is a batch by itself.
            return [self._refusal(Status.TOO_LONG, offsets)]
        plain = clean_documents(documents)
        chosen = [*map(self._choose, documents, plain)]
        detected = (
            self._detect([*compress(plain, map(is_, chosen, repeat(None)))]) if None in chosen else iter(())
        )
        readers = [reader or next(detected) for reader in chosen]
        results: dict[Engine | Status, Iterator[Extraction]] = {}
        for reader in set(readers):
            if isinstance(reader, Status):
                results[reader] = map(self._refusal, repeat(reader), repeat(offsets))
            else:
                own = [*map(is_, readers, repeat(reader))]
                results[reader] = iter(
                    reader.extract([*compress(documents, own)], [*compress(plain, own)], facets, offsets)
                )
        return map(next, map(results.__getitem__, readers))

    def _choose(self, document: Document, plain: list[str]) -> Engine | Status | None:
        """The engine for a document's language, or why no engine reads it. None if its words must tell."""
        if document.parts is None:
            return Status.NOT_TEXT
        if document.language and document.language_code and any(map(str.strip, plain)):
            return self._engines.get(document.language_code, Status.UNSUPPORTED_LANGUAGE)
        return self._first if len(self._engines) == 1 else None

    def _detect(self, plain: list[list[str]]) -> Iterator[Engine]:
        """The engine that knows each document's words best, by the start of its title and of each part."""
        engines = [*self._engines.values()]
        samples = [BREAK.join(part[:_SAMPLE_CHARACTERS] for part in parts) for parts in plain]
        best = np.argmax([engine.familiarities(samples) for engine in engines], axis=0)
        return map(engines.__getitem__, best.tolist())

    def _refusal(self, status: Status, offsets: bool) -> Extraction:
        return Extraction(status, [], [], [], self._first.model.id, [] if offsets else None)


def _load(source: ModelSource | None) -> Model:
    return Model.bundled() if source is None else source if isinstance(source, Model) else Model.load(source)
