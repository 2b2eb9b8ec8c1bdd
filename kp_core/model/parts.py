"""The two parts of a model, as arrays: what reads a language, and what was learnt from a corpus."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from kp_core.analysis.lexicon import ALPHABET_SIZE, ENTRY, STRING_LENGTH, SYNTAX_NAMES, WORD, Lexicon
from kp_core.analysis.tagger import ROWS
from kp_core.categories.sensitivity import SENSITIVE_WORD, TOPICS
from kp_core.compiled import Array
from kp_core.languages import profile_of
from kp_core.ranking.inputs import MEMBERSHIP, TERM, Corpus
from kp_core.ranking.meaning import DIMENSIONS
from kp_core.tables import frozen

Layout = Mapping[str, tuple[Any, tuple[int, ...]]]
"""The type of each array, and its shape after the first axis."""

ANALYZER: Layout = {
    "words": (WORD, ()),
    "entries": (ENTRY, ()),
    "strings": (np.uint32, (STRING_LENGTH,)),
    "alphabet": (np.bool_, ()),
    "tagger": (np.uint64, ()),
    "vectors": (np.int8, (DIMENSIONS,)),
    "topic_vectors": (np.int8, (DIMENSIONS,)),
    "sensitive_words": (SENSITIVE_WORD, ()),
}
CORPUS: Layout = {
    "terms": (TERM, ()),
    "salience": (np.float32, (2,)),
    "memberships": (MEMBERSHIP, ()),
    "starts": (np.int32, ()),
    "topic_sizes": (np.float64, ()),
}
BOILERPLATE: Layout = {"boilerplate": (np.int64, ())}
"""Only in a model whose corpus had some."""
NO_VECTORS = frozen(np.zeros((1, DIMENSIONS), np.int8))
NO_SENSITIVE_WORDS = frozen(np.zeros(1, SENSITIVE_WORD))


class Analyzer(NamedTuple):
    """What a model knows of its language, whatever the corpus."""

    lexicon: Lexicon
    tagger: Array
    vectors: Array = NO_VECTORS
    topic_vectors: Array = NO_VECTORS
    """A row for each of `vectors`, in the space that categories and ads share across languages."""
    sensitive_words: Array = NO_SENSITIVE_WORDS

    def arrays(self) -> dict[str, Array]:
        """By the names in ANALYZER."""
        parts = self.lexicon._asdict() | self._asdict()
        return {name: parts[name] for name in ANALYZER}


def analyzer_of(arrays: Mapping[str, Array], language: str, syntax: int) -> Analyzer:
    """Raises ValueError if the arrays point outside each other, since compiled code checks no bounds."""
    profile = profile_of(language)
    lexicon = Lexicon._make([*(arrays[name] for name in Lexicon._fields[:-1]), profile.grammar(syntax)])
    _require(
        _within(lexicon.words["ending"], lexicon.strings),
        _within(lexicon.words["vector"], arrays["vectors"]),
        len(arrays["topic_vectors"]) == len(arrays["vectors"]),
        _within(arrays["sensitive_words"]["topic"], np.empty(TOPICS)),
        arrays["sensitive_words"]["grade"].max() <= 3,
        _within(lexicon.entries["spelling"], lexicon.strings),
        len(lexicon.strings) >= len(profile.endings),
        len(lexicon.alphabet) == ALPHABET_SIZE,
        len(arrays["tagger"]) == ROWS,
        all(map(_has_free_slot, [lexicon.words, lexicon.entries, arrays["sensitive_words"]])),
    )
    return Analyzer(lexicon, *(arrays[name] for name in Analyzer._fields[1:]))


def syntax_of(info: Mapping[str, Any]) -> int:
    """The flags of the syntax that a model's report names."""
    return sum(SYNTAX_NAMES[name] for name in info.get("grammar", ()))


def corpus_of(arrays: Mapping[str, Array], documents: int) -> Corpus:
    """Raises ValueError if the arrays point outside each other."""
    corpus = Corpus._make([*(arrays[name] for name in CORPUS), documents])
    _require(
        _within(corpus.terms["word"], corpus.salience),
        corpus.starts.min() >= 0 and corpus.starts.max() <= len(corpus.memberships),
        _within(corpus.memberships["topic"], corpus.topic_sizes),
        len(corpus.starts) == len(corpus.salience) + 1,
        _has_free_slot(corpus.terms),
    )
    return corpus


def _within(rows: Array, array: Array) -> bool:
    return bool(rows.min() >= 0 and rows.max() < len(array))


def _has_free_slot(table: Array) -> bool:
    return not table["key"].all()


def _require(*conditions: bool) -> None:
    if not all(conditions):
        raise ValueError("its arrays do not fit together")
