"""The library's front door."""

import dataclasses
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import repeat
from typing import Any

from kp_core.analysis import phrases
from kp_core.analysis.batch import UNTAGGED, analyze
from kp_core.documents import MAX_CHARACTERS, Document
from kp_core.engine import Engine
from kp_core.errors import OptionError
from kp_core.model import Model
from kp_core.options import Options
from kp_core.results import Extraction, Keyphrase, Status
from kp_core.text.cleaning import clean, clean_parts
from kp_core.text.edits import BREAK

ALGORITHM = 2
"""Raise this when the same text, model and options give other phrases: it makes stored results stale."""

_BATCH_CHARACTERS = 64_000  # Small enough for a batch's arrays to stay in the processor's cache.

ModelSource = Model | str | os.PathLike[str]


class Extractor:
    """Finds the keyphrases of texts. Safe to share between threads, and across a fork.

    `model` is a model folder, or a list with one for each language; by default the bundled English one.
    The other keywords are the fields of `Options`.
    """

    def __init__(
        self, model: ModelSource | Sequence[ModelSource | None] | None = None, **options: Any
    ) -> None:
        self.options = Options(**options)
        sources = (
            [model] if model is None or isinstance(model, Model | str | os.PathLike) else [*model] or [None]
        )
        self.models = [_load(source) for source in sources]
        self._engines = {model.language: Engine(model, self.options) for model in self.models}
        if len(self._engines) < len(self.models):
            raise OptionError("Two of the models are for the same language. Give one for each")
        self._first = self._engines[self.models[0].language]
        _load_kernels(self.models[0])

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the same model folders."""
        return partial(Extractor, **vars(self.options)), (self.models,)

    def extract(self, text: str | None, title: str | None = "") -> list[Keyphrase]:
        """The keyphrases of one text, best first. `analyze` tells why a text has none."""
        return self._extract([text], [title], _length(text) + _length(title))[0]

    def extract_many(
        self, texts: Iterable[str | None], titles: Iterable[str | None] | None = None
    ) -> list[list[Keyphrase]]:
        """`extract` for each text, batched."""
        if isinstance(texts, str):
            raise TypeError("extract_many takes a list of texts; for one text, call extract")
        texts = [*texts]
        titles = [*(repeat("", len(texts)) if titles is None else titles)]
        sizes = [_length(text) + _length(title) for text, title in zip(texts, titles, strict=True)]
        return [
            found
            for rows in _batches(sizes)
            for found in self._extract(texts[rows], titles[rows], sizes[rows.start])
        ]

    def analyze(self, documents: Iterable[Document], *, offsets: bool = False) -> list[Extraction]:
        """The status, keyphrases and facets of each document, and on request where the keyphrases are."""
        documents = [*documents]
        sizes = [document.size for document in documents]
        return [found for rows in _batches(sizes) for found in self._analyze(documents[rows], offsets)]

    def key(self, phrase: str) -> str:
        """The key that a typed phrase would have as a keyphrase: "Heat Pumps" gives "heat pump"."""
        return self.keys([phrase])[0]

    def keys(self, typed: Sequence[str]) -> list[str]:
        """`key` for each phrase, batched."""
        return phrases.keys(typed, self._first.model.lexicon, self._first.lists)

    def terms(self, text: str) -> list[str]:
        """Every word of a text in order, without markup, in lower case and singular: a form for matching."""
        return self.terms_many([text])[0]

    def terms_many(self, texts: Sequence[str]) -> list[list[str]]:
        """`terms` for each text, batched."""
        return phrases.terms(texts, self._first.model.lexicon, self._first.lists)

    def replace(self, **options: Any) -> "Extractor":
        """An extractor with the same models and some other options."""
        return Extractor(self.models, **(vars(self.options) | options))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything but the text that decides a result."""
        options = dataclasses.asdict(self.options) | self._first.settings._asdict()
        options |= {name: sorted(set(options[name])) for name in ("blocked", "keep")}
        content = json.dumps([ALGORITHM, [model.id for model in self.models], options], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    def _extract(
        self, texts: list[str | None], titles: list[str | None], first_size: int
    ) -> list[list[Keyphrase]]:
        """`_analyze` without the statuses and facets. A text past the limit is first, and alone."""
        if len(self._engines) > 1 or first_size > MAX_CHARACTERS:
            return [found.keyphrases for found in self._analyze([*map(Document.of, texts, titles)], False)]
        plain, title_lengths = [], []
        for row, text in enumerate(texts):
            title = clean(title) if (title := titles[row]) else ""
            plain.append(f"{title}{BREAK}{clean(text or '')}")
            title_lengths.append(len(title))
        return self._first.keyphrases(plain, title_lengths)

    def _analyze(self, documents: list[Document], offsets: bool) -> list[Extraction]:
        results: dict[int, Extraction] = {}
        groups: dict[Engine, dict[int, list[str]]] = {engine: {} for engine in self._engines.values()}
        for row, document in enumerate(documents):
            admitted = self._admit(document)
            if isinstance(admitted, tuple):
                groups[admitted[0]][row] = admitted[1]
            else:
                results[row] = Extraction(admitted, [], [], self._first.model.id, [] if offsets else None)
        for engine, group in groups.items():
            if group:
                found = engine.read([documents[row] for row in group], [*group.values()], offsets)
                results.update(zip(group, found, strict=True))
        return [results[row] for row in range(len(documents))]

    def _admit(self, document: Document) -> Status | tuple[Engine, list[str]]:
        """The engine for a document and its plain parts, or why it is not read."""
        if document.parts is None:
            return Status.NOT_TEXT
        if document.size > MAX_CHARACTERS:
            return Status.TOO_LONG
        parts = clean_parts(document)
        if not any(map(str.strip, parts)):
            return Status.EMPTY
        if language := document.language_code:
            engine = self._engines.get(language)
            return (engine, parts) if engine else Status.UNSUPPORTED_LANGUAGE
        return self._first if len(self._engines) == 1 else self._detect(parts), parts

    def _detect(self, parts: list[str]) -> Engine:
        """The engine whose lexicon knows most of the words."""
        sample = [BREAK.join(part[:2000] for part in parts)]
        return max(
            self._engines.values(),
            key=lambda engine: analyze(sample, engine.model.lexicon, UNTAGGED).familiarity[0],
        )


def _load(source: ModelSource | None) -> Model:
    return Model.bundled() if source is None else source if isinstance(source, Model) else Model.load(source)


@lru_cache(maxsize=1)
def _load_kernels(model: Model) -> None:
    """Run each kernel once, so that no request waits for one and processes forked later share them."""
    Engine(model, Options()).keyphrases(["kernel"], [0])
    Engine(model, Options(keep=["kernel"])).read([Document.of("kernel")], [["", "kernel"]], offsets=True)


def _length(text: str | None) -> int:
    if not isinstance(text, str) and text is not None:
        raise TypeError(f"A text must be a str or None, not {type(text).__name__}")
    return len(text or "")


def _batches(sizes: Sequence[int]) -> Iterator[slice]:
    """Runs of texts that are small together. A large text is a batch by itself."""
    first = total = 0
    for row, size in enumerate(sizes):
        if total + size > _BATCH_CHARACTERS and row > first:
            yield slice(first, row)
            first, total = row, 0
        total += size + len(BREAK)
    if sizes:
        yield slice(first, len(sizes))
