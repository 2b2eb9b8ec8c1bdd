"""Distilling the teacher's tags into the fast tagger's weights."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from random import Random

import numpy as np

from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.batch import NO_TAGGER, analyze, tags_by_offset
from kp_core.analysis.lexicon import Lexicon
from kp_core.analysis.tagger import FEATURES, ROWS, clause_state, feature_rows, look_ahead
from kp_core.analysis.tags import Label, Labels
from kp_core.compiled import Array, kernel
from kp_core.languages.profile import Profile, Sentence
from kp_core.tables import frozen
from kp_core.training.lessons import Lesson
from kp_core.training.styles import restyled

_EPOCHS = 3
_RATE = 0.25
_SCALE = 20  # Weights are stored as whole numbers of this many to the unit.
_SENTENCES = 5000


def distil(
    lessons: Sequence[Lesson], lexicon: Lexicon, profile: Profile, seed: int, more: Iterable[Sentence] = ()
) -> Array:
    """Fit a softmax over the tagger's features by AdaGrad, on the lessons, their restyled sentences and any
    `more`. Returns what `tag` takes."""
    random = np.random.default_rng(seed)
    forms, counts = np.unique(
        np.concatenate([lesson.tokens["form"] for lesson in lessons]), return_counts=True
    )
    material = chain(
        ((lesson.texts, lesson.labels) for lesson in lessons),
        _as_texts(chain(restyled(lessons, profile, Random(seed)), more)),
    )
    examples = (_examples(texts, labels, lexicon, forms[counts > 3], random) for texts, labels in material)
    features, targets = map(np.concatenate, zip(*examples, strict=True))
    weights, squares = np.zeros((ROWS, tags.COUNT), np.float32), np.full(ROWS, 1.0, np.float32)
    for _ in range(_EPOCHS if len(targets) > 200_000 else 3 * _EPOCHS):
        _descend(features, targets, random.permutation(len(targets)), weights, squares)
    return frozen(np.clip(np.round(weights * _SCALE) + 128, 0, 255).astype(np.uint8).view(np.uint64).ravel())


def agreement(lessons: Sequence[Lesson], lexicon: Lexicon, weights: Array) -> float:
    """The share of tokens that the tagger and the teacher both call noun, both modifier, or both neither."""
    same = []
    for lesson in lessons:
        ours, theirs = (
            analyze(lesson.texts, lexicon, weights, labels=labels).tokens for labels in (None, lesson.labels)
        )
        kinds = [
            np.isin(each["tag"], tags.NOUNS) + 2 * np.isin(each["tag"], tags.MODIFIERS)
            for each in (ours, theirs)
        ]
        same.append((kinds[0] == kinds[1])[ours["end"] > ours["start"]])
    return float(np.concatenate(same).mean())


def _as_texts(sentences: Iterator[Sentence]) -> Iterator[tuple[Sequence[str], Sequence[Labels]]]:
    while batch := [*islice(sentences, _SENTENCES)]:
        pieces = [[word if word[0] in "'’," else f" {word}" for word, _ in sentence] for sentence in batch]
        labels = [
            [
                Label(end - len(word), tag)
                for end, (word, tag) in zip(accumulate(map(len, own)), sentence, strict=True)
            ]
            for own, sentence in zip(pieces, batch, strict=True)
        ]
        yield [*map("".join, pieces)], labels


def _examples(
    texts: Sequence[str],
    labels: Sequence[Labels],
    lexicon: Lexicon,
    common: Array,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    """Features and tags. A third of the rare words pose as unknown, since new text is full of those."""
    tokens = analyze(texts, lexicon, NO_TAGGER).tokens
    hidden = (
        np.isin(tokens["shape"], tk.WORDS) & (random.random(len(tokens)) < 1 / 3) & (tokens["frequency"] < 35)
    )
    hidden[hidden] = (
        common[np.searchsorted(common, tokens["form"][hidden]) % len(common)] != tokens["form"][hidden]
    )
    tokens["form"][hidden], tokens["tag"][hidden] = random.integers(1, 1 << 62, hidden.sum()), tags.UNTAGGED
    for name in ("tag_set", "likely", "traits", "capitals"):
        tokens[name][hidden] = 0
    features, targets = _features(tokens, tags_by_offset(texts, labels)[tokens["start"]], lexicon.entries)
    return features.copy(), targets.copy()


@kernel
def _features(tokens: Array, taught: Array, entries: Array) -> tuple[Array, Array]:
    rows, targets = np.empty((len(tokens), FEATURES), np.int32), np.empty(len(tokens), np.uint8)
    look_ahead(tokens)
    count = behind = 0
    for at in range(1, len(tokens) - 1):
        behind = clause_state(tokens[at - 1], behind)
        if tokens[at].tag == tags.UNTAGGED:
            for feature, row in enumerate(feature_rows(tokens, at, behind, entries)):
                rows[count, feature] = row
            tokens[at].tag = targets[count] = min(taught[at], tags.OTHER)
            count += taught[at] != tags.UNTAGGED
    return rows[:count], targets[:count]


@kernel
def _descend(features: Array, targets: Array, order: Array, weights: Array, squares: Array) -> None:
    errors = np.empty(tags.COUNT, np.float64)
    for example in order:
        total = size = 0.0
        for label in range(tags.COUNT):
            score = 0.0
            for row in features[example]:
                score += weights[row, label]
            errors[label] = math.exp(score)
            total += errors[label]
        for label in range(tags.COUNT):
            errors[label] = errors[label] / total - (label == targets[example])
            size += errors[label] ** 2
        for row in features[example] if size > 1e-6 else features[example, :0]:
            squares[row] += size
            rate = _RATE / math.sqrt(squares[row])
            for label in range(tags.COUNT):
                weights[row, label] -= rate * errors[label]
