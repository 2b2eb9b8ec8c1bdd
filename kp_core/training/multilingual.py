"""What the words of another language mean, in the terms of the bundled English model.

The multilingual encoder gives a word and its translation much the same vector. So a word takes its vectors,
its sensitive topic and some traits from the English words nearest to it, and the same categories and ads
serve every language.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import wordfreq
from scipy.sparse import csr_array

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis.tokens import NAME_LIKE
from kp_core.categories.sensitivity import STRENGTHS, TOPICS
from kp_core.categories.vectors import WORD_UNIT
from kp_core.compiled import Array, Record
from kp_core.model import Model
from kp_core.ranking.meaning import UNIT
from kp_core.tables import frozen, text_hash
from kp_core.training import topics
from kp_core.training.analogy import Analogy
from kp_core.training.draft import Draft, Word
from kp_core.training.encoder import Encoder
from kp_core.training.lessons import Lesson
from kp_core.training.progress import Progress, in_steps
from kp_core.training.vectors import normalised
from kp_core.training.vocabulary import share_with_plurals

MOST_WORDS = 30_000
ENGLISH_WORDS = 15_000
_STEP = 2000
_PAIR_FREQUENCY = 33
_NEIGHBOURS = 10
_TEMPERATURE = 0.04
_NONE_COSINE = 0.65
"""A word whose nearest English one is just this close gets half of its meaning."""
_FREQUENCY_GAP, _RARER_PENALTY = 5, 0.015
"""A translation is about as common as its word. One that is rarer by more than this gap of `frequency` loses
so much of its cosine for each further step: the encoder puts the rare words that it hardly knows anywhere."""
_TRANSLATION = 0.75
"""The least cosine between a word and an English one that means the same."""
_LEAST_STRENGTHS = (0.08, 0.27, 0.7)
"""How sensitive a word's neighbours must be, on average, for each grade."""
_KNOWN_CONTEXT, _UNKNOWN_CONTEXT = 0.1, 0.5
"""How much of the subject of its texts a word takes on, if the encoder knows it well and if not at all."""


class Meanings(NamedTuple):
    """The last fields of an `Analyzer`."""

    vectors: Array
    topic_vectors: Array
    sensitive_words: Array


class _English(NamedTuple):
    """The words to translate into."""

    words: list[str]
    records: Array
    """Their rows of the bundled lexicon."""
    encoded: Array
    strengths: Array
    """float32 [words, TOPICS]: how sensitive each is."""


def add_meanings(draft: Draft, lessons: Sequence[Lesson], encoder: Encoder, progress: Progress) -> Meanings:
    """Give the commonest words of the draft a row of the tables, and the traits of their translations."""
    words = _commonest(draft)
    parts = in_steps(_in_context(words, draft, lessons), "Encoding words", progress, _STEP)
    encoded, english = _centred(np.vstack([*map(encoder.encode, parts)])), _english(encoder)
    rows, cosines = _nearest(encoded, np.array([draft.get(text).frequency for text in words]), english)
    odds = np.exp(cosines / _TEMPERATURE)
    weights = odds / (odds.sum(axis=1, keepdims=True) + np.exp(_NONE_COSINE / _TEMPERATURE))
    is_name = np.array([_is_name(draft.get(text)) for text in words])
    # The encoder puts a word that it does not know among names, and a name among words that are spelt alike.
    is_alike = (english.records["capitals"][rows] >= NAME_LIKE) == is_name[:, None]
    weights *= is_alike | (np.array(english.words)[rows] == np.array(words)[:, None])
    bounds = range(0, rows.size + 1, _NEIGHBOURS)
    means = csr_array((weights.ravel(), rows.ravel(), bounds), (len(words), len(english.words)))
    for row, text in enumerate(words):
        draft.words[text].vector = row + 1
        if cosines[row, 0] >= _TRANSLATION and weights[row, 0]:
            _take_traits(
                draft.words[text], english.records[rows[row, 0]], lx.FILLER not in draft.profile.classes
            )
    share_with_plurals(draft)
    bundled, theirs = Model.bundled().analyzer, english.records["vector"]
    subjects = means @ bundled.topic_vectors[theirs] / WORD_UNIT
    texts = [text for lesson in lessons for text in lesson.texts]
    shares = np.interp(weights.sum(axis=1), (0, 1), (_UNKNOWN_CONTEXT, _KNOWN_CONTEXT))
    subjects += shares[:, None] * topics.contexts(texts, draft.compile(), topics.as_table(subjects))
    vectors = np.round(UNIT * normalised(means @ bundled.vectors[theirs] + 1e-9))
    return Meanings(
        frozen(np.pad(vectors, [(1, 0), (0, 0)]).astype(np.int8)),
        topics.as_table(subjects),
        _sensitive_words(words, means @ english.strengths),
    )


@cache
def _english(encoder: Encoder) -> _English:
    """The common singulars that have a vector, and the sensitive words."""
    sensitive = {word: (topic, grade) for word, topic, grade in topics.english_sensitive_words()}
    table = Model.bundled().analyzer.lexicon.words
    slots = {key: slot for slot, key in enumerate(table["key"].tolist())}  # That of key zero is empty.

    def record(text: str) -> Record:
        return table[slots.get(text_hash(text.split()[-1]), slots[0])]

    common = wordfreq.top_n_list("en", ENGLISH_WORDS)
    words = [
        *dict.fromkeys([*(it for it in common if record(it)["vector"] and not record(it)["cut"]), *sensitive])
    ]
    records, strengths = np.array([*map(record, words)]), np.zeros((len(words), TOPICS), np.float32)
    records["frequency"][[" " in text for text in words]] = _PAIR_FREQUENCY
    for row, text in enumerate(words):
        topic, grade = sensitive.get(text, (0, 0))
        strengths[row, topic] = STRENGTHS[grade]
    return _English(words, records, _centred(encoder.encode(words)), strengths)


def _commonest(draft: Draft) -> list[str]:
    """The words to encode, by how common all their forms are in the language and in the corpus."""
    total = sum(word.uses for word in draft.words.values())
    shares: defaultdict[str, float] = defaultdict(float)
    for text, word in draft.words.items():
        is_word = len(text) > 1 or draft.syntax & lx.SEGMENTED
        if is_word and word.traits & (lx.KNOWN | lx.FUNCTION) == lx.KNOWN:
            shares[word.singular or text] += 10 ** (word.frequency / 10 - 9) + word.uses / total
    return nlargest(MOST_WORDS, shares, key=shares.__getitem__)


def _in_context(words: Sequence[str], draft: Draft, lessons: Sequence[Lesson]) -> list[str]:
    """Each word as it is mostly written, after the function word that mostly precedes it or words like it.

    The encoder learnt from sentences, and needs that hint of the language: it knows "die Waffe" as a weapon,
    but takes "Waffe" for a name, and "tot" for the Catalan word.
    """
    if draft.syntax & lx.SEGMENTED:
        return [*words]
    before: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for lesson in lessons:
        pairs = zip(pairwise(map(str.lower, lesson.words)), lesson.tokens["tag"].tolist(), strict=False)
        for (small, text), tag in pairs:
            if draft.get(small).traits & lx.FUNCTION:
                before[text][small] += 3 if tag == tags.DETERMINER else 1
    usual = {text: own.most_common(1)[0][0] for text, own in before.items()}
    analogy, phrases = Analogy(usual), []
    for text in words:
        chances = analogy.chances(text)
        small = usual.get(text) or max(chances, key=chances.__getitem__, default="")
        written = text.capitalize() if _has_capital(text, draft) else text
        phrases.append(
            written if _is_name(draft.get(text)) else f"{small} {written}".replace("' ", "'").strip()
        )
    return phrases


def _is_name(word: Word) -> bool:
    return 2 * word.tags[tags.NAME] > word.uses


def _has_capital(text: str, draft: Draft) -> bool:
    """Whether a word is mostly written with one. Where nouns are, so is any that is no adjective."""
    word = draft.get(text)
    may_be_noun = draft.syntax & lx.CAPITALISES_NOUNS != 0 and (text, lx.FEMININE) not in draft.forms
    return word.capitals >= NAME_LIKE if word.inside else may_be_noun


def _centred(vectors: Array) -> Array:
    return normalised(vectors - vectors.mean(axis=0))


def _nearest(encoded: Array, frequencies: Array, english: _English) -> tuple[Array, Array]:
    """For each word, the rows of the nearest English ones and the cosine with each, nearest first."""
    rows, cosines = [], []
    gaps = np.arange(256)[:, None] - english.records["frequency"].astype(int) - _FREQUENCY_GAP
    penalties = (_RARER_PENALTY * gaps.clip(0)).astype(np.float32)
    for part in (slice(first, first + _STEP) for first in range(0, len(encoded), _STEP)):
        products = encoded[part] @ english.encoded.T - penalties[frequencies[part]]
        best = np.argpartition(-products, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        order = np.argsort(-np.take_along_axis(products, best, axis=1), axis=1)
        rows.append(np.take_along_axis(best, order, axis=1))
        cosines.append(np.take_along_axis(products, rows[-1], axis=1))
    return np.vstack(rows), np.vstack(cosines)


def _take_traits(word: Word, translation: Record, with_fillers: bool) -> None:
    """A rare word is no filler, even if it comes closest to one."""
    is_as_common = word.frequency >= int(translation["frequency"]) - _FREQUENCY_GAP
    traits = lx.PERSON | lx.PLACE | (lx.FILLER * with_fillers | lx.GENERIC if is_as_common else 0)
    word.traits |= int(translation["traits"]) & traits
    word.topicality = int(translation["topicality"])


def _sensitive_words(words: Sequence[str], strengths: Array) -> Array:
    grades = np.searchsorted(_LEAST_STRENGTHS, strengths.sum(axis=1))
    entries = zip(words, strengths.argmax(axis=1).tolist(), grades.tolist(), strict=True)
    return topics.sensitive_table(entry for entry in entries if entry[2])
