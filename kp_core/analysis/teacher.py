"""spaCy: the teacher of the fast tagger, and an analyzer in its own right."""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

import spacy
from spacy.tokens import Doc, Token

from kp_core.analysis import tags
from kp_core.analysis.tags import Label
from kp_core.errors import ModelError

PIPELINE_LANGUAGES = "ca da de el en es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk zh".split()  # noqa: SIM905
"""Those that spaCy publishes a pipeline for."""
_PASSAGE = re.compile(r"\S(?:(?!\n\s*\n).){0,3000}(?:(?<=\s)|$|(?=\s))|\S{1,3000}", re.DOTALL)
"""A paragraph, or as much of one as the parser has memory for."""
_TAGS = {
    "NOUN": tags.NOUN,
    "PROPN": tags.NAME,
    "ADJ": tags.ADJECTIVE,
    "VERB": tags.VERB,
    "AUX": tags.VERB,
    "NUM": tags.NUMBER,
    "DET": tags.DETERMINER,
    "PRON": tags.DETERMINER,
}


class Teacher:
    """A spaCy pipeline. Raises ModelError if it is not installed."""

    def __init__(self, pipeline: str) -> None:
        try:
            self._nlp = spacy.load(pipeline, exclude=["ner"])
        except OSError as error:
            raise ModelError(
                f"The spaCy pipeline {pipeline} is not installed. Run: python -m spacy download {pipeline}"
            ) from error
        self._lock = Lock()
        self.name = pipeline
        self.language = self._nlp.lang or ""
        self.licence = str(self._nlp.meta.get("license") or "unknown")

    def label(self, texts: Sequence[str]) -> list[list[Label]]:
        """The labels of each text's words, in reading order. A hyphenated compound counts as one word."""
        passages = [(row, found) for row, text in enumerate(texts) for found in _PASSAGE.finditer(text)]
        passages.sort(key=lambda passage: len(passage[1][0]))  # A transformer pads to the longest in a batch.
        lines = (re.sub(r"[\s\ud800-\udfff]", " ", found[0]) for _, found in passages)
        labels: list[list[Label]] = [[] for _ in texts]
        with self._lock, self._nlp.memory_zone():  # The pipeline forgets new words afterwards.
            for (row, found), doc in zip(passages, self._nlp.pipe(lines, batch_size=16), strict=True):
                labels[row] += _labels(doc, found.start())
        return [*map(sorted, labels)]


@cache
def load_teacher(pipeline: str) -> Teacher:
    """A pipeline, loaded once for the process."""
    return Teacher(pipeline)


def default_pipeline(language: str) -> str:
    """The name of the best pipeline that is installed for a language, or else of spaCy's small one."""
    if language not in PIPELINE_LANGUAGES:
        raise ModelError(
            f"spaCy knows no language {language!r}, or has no pipeline for it. Give one of "
            f"{', '.join(PIPELINE_LANGUAGES)}, or name a pipeline of your own with --pipeline"
        )
    names = [f"{language}_core_{'web' if language == 'en' else 'news'}_{size}" for size in ("lg", "md", "sm")]
    return next(filter(spacy.util.is_package, names), names[-1])


@cache
def stop_words() -> dict[str, set[str]]:
    """spaCy's stop words, by language."""
    found = {}
    for path in sorted(Path(spacy.__file__).parent.glob("lang/*/stop_words.py")):
        if path.parent.name not in ("ja", "ko", "th", "vi", "zh"):  # These import tokenizers of their own.
            module: Any = import_module(f"spacy.lang.{path.parent.name}.stop_words")
            found[path.parent.name] = {word.lower() for word in module.STOP_WORDS}
    return found | {"ko": set()}


def _labels(doc: Doc, offset: int) -> Iterator[Label]:
    """spaCy splits a compound at its hyphens. It gets the tag of its head, and no lemma."""
    first = 0
    while first < len(doc):
        last = first
        while last + 2 < len(doc) and doc[last + 1].text == "-" and " " not in doc[last : last + 3].text:
            last += 2
        word = doc[first : last + 1]
        if not (root := word.root).is_space:
            lemma, features = root.lemma_ if last == first else "", sys.intern(str(root.morph))
            relation = sys.intern(root.dep_)
            yield Label(
                offset + word.start_char, _tag(root), lemma, features, relation, offset + root.head.idx
            )
        first = last + 1


def _tag(token: Token) -> int:
    if token.pos_ == "VERB" and token.dep_ in ("amod", "compound") and token.head.i > token.i:
        return tags.PARTICIPLE
    is_bare = token.dep_ in ("amod", "acl") and token.head.i == token.i - 1 and not token.n_rights
    if is_bare and token.lang_ != "en" and "Part" in token.morph.get("VerbForm", []):  # "Nations unies"
        return tags.PARTICIPLE
    return _TAGS.get(token.pos_, tags.OTHER)
