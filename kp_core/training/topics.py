"""The tables that categories are read from: a topic vector for each word, and the sensitive words.

Two sentence encoders give each word a vector, which are joined and compressed. That vector is then drawn
towards the descriptions of the IAB categories that it is close to, and its length says how close the closest
is. So "quarterback" decides what a text is about, and "experts" hardly counts. Last, a word takes on
some of the subject of the texts that use it, which is how a singer's name comes to mean music.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from kp_core.analysis.batch import NO_TAGGER, analyze
from kp_core.analysis.lexicon import PLACE, Lexicon
from kp_core.analysis.tokens import NAME_LIKE
from kp_core.categories import Taxonomy
from kp_core.categories.sensitivity import SENSITIVE_WORD
from kp_core.categories.vectors import DIMENSIONS, UNIT, WORD_UNIT, phrase_vectors, text_vectors
from kp_core.compiled import Array
from kp_core.tables import build, frozen, text_hash
from kp_core.training.vectors import normalised

SECOND_ENCODER = "sentence-transformers/all-mpnet-base-v2"

_SMOOTHING = 1e-4
_WHITENING = 0.25
"""Each principal component is divided by its variance to this power, so that no common theme rules."""
_TEMPERATURE, _NONE_COSINE = 0.08, 0.5
_PULL = 0.7
_PLACE_WEIGHT = 0.5
"""Where something happens says little of what it is."""
_NAME_CONTEXT, _WORD_CONTEXT = 1.0, 0.3
_FEW_TEXTS = 4


def topic_vectors(encoded: Array, lexicon: Lexicon, texts: Sequence[str]) -> Array:
    """int8 [words, DIMENSIONS], given the encoders' vector for each row but the first, which is for none.

    `texts` are short and plain, and show what names stand for.
    """
    words = lexicon.words[np.argsort(lexicon.words["frequency"], kind="stable")]
    by_row: Array = np.zeros(len(encoded) + 1, words.dtype)
    by_row[words["vector"]] = words  # Of the words that share a row, the commonest holds.
    frequencies, is_name = 10 ** (by_row["frequency"][1:] / 10 - 9), by_row["capitals"][1:] >= NAME_LIKE
    is_place = is_name & (by_row["traits"][1:] & PLACE != 0)
    vectors = _sharpen(_compress(encoded, frequencies / (_SMOOTHING + frequencies)), lexicon)
    vectors[is_place] *= _PLACE_WEIGHT
    shares = np.select([is_place, is_name], [0, _NAME_CONTEXT], _WORD_CONTEXT)
    return as_table(vectors + shares[:, None] * contexts(texts, lexicon, as_table(vectors)))


def english_sensitive_words() -> Iterator[tuple[str, int, int]]:
    """The word or pair of words, topic and grade of each entry of the model-written list."""
    rows = {topic.id: row for row, topic in enumerate(Taxonomy.sensitive())}
    for line in Path(__file__).with_name("sensitive_words.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            topic, grade, *words = line.split()
            yield from ((word.replace("_", " "), rows[topic], int(grade)) for word in words)


def sensitive_table(entries: Iterable[tuple[str, int, int]]) -> Array:
    """A model's `sensitive_words`. Of two entries for one word, the later holds."""
    rows = {word: (text_hash(word), topic, grade) for word, topic, grade in entries}
    return build(np.array([*rows.values()], SENSITIVE_WORD), slots_per_row=8)  # Most searches find nothing.


def _compress(encoded: Array, weights: Array) -> Array:
    """Unit vectors of the first principal components, where a word weighs as it does in a typical text."""
    weights = (weights / weights.sum()).astype(np.float32)
    centred = encoded - weights @ encoded
    variances, axes = np.linalg.eigh(((centred.T * weights) @ centred).astype(np.float64))
    axes = (axes * np.sign(axes[0]))[:, ::-1][:, :DIMENSIONS] / variances[::-1][:DIMENSIONS] ** _WHITENING
    return normalised(centred @ axes.astype(np.float32))


def _sharpen(vectors: Array, lexicon: Lexicon) -> Array:
    """Draw unit vectors towards the descriptions near them. The cosine of the nearest becomes the length."""
    texts = [*Taxonomy.iab().texts, *Taxonomy.sensitive().texts]
    described = phrase_vectors(texts, lexicon, as_table(vectors)) / np.float32(UNIT)
    cosines = vectors @ described.T
    odds = np.exp(cosines / _TEMPERATURE)
    nearby = odds @ described / (odds.sum(axis=1, keepdims=True) + np.exp(_NONE_COSINE / _TEMPERATURE))
    return normalised(vectors + _PULL * nearby) * cosines.max(axis=1, keepdims=True)


def contexts(texts: Sequence[str], lexicon: Lexicon, table: Array) -> Array:
    """For each word, the mean vector of the texts that have it; shorter if they are few or unlike."""
    batch = analyze(texts, lexicon, NO_TAGGER)
    vectors = text_vectors(batch, batch.offsets[:-1], table) / np.float32(UNIT)
    cells = batch.tokens["vector"], np.repeat(range(len(texts)), np.diff(batch.bounds))
    holders = csr_array((np.ones(len(batch.tokens)), cells), (len(table), len(texts))).sign()[1:]
    return holders @ (vectors - vectors.mean(axis=0) / 2) / (holders.sum(axis=1)[:, None] + _FEW_TEXTS)


def as_table(vectors: Array) -> Array:
    """A model's `topic_vectors`, given a vector of length up to 1 for each row but the first."""
    rows = np.round(vectors * WORD_UNIT).clip(-127, 127)
    return frozen(np.vstack([np.zeros(DIMENSIONS), rows]).astype(np.int8))
