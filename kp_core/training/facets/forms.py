"""The forms of a survey: what the rules for variants ask of them, and the groups that they are put in."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from kp_core.compiled import Array
from kp_core.ranking.meaning import UNIT
from kp_core.ranking.uses import AS_ADJECTIVE
from kp_core.training.facets.survey import Survey, unit

Pairs = Iterator[tuple[int, int]]
"""Rows of the survey: a variant, and the form that it stands for."""

_ENOUGH = 8
"""With fewer texts than this, a form's subject is too uncertain to speak against a pair."""


class Forms:
    """Each is a row of the survey, and starts in a group of its own. Row zero is no form."""

    def __init__(self, keys: Array, survey: Survey, vectors: Array) -> None:
        """`keys` has each row's, and `vectors` are the words'."""
        self.survey, self.keys, self.texts = survey, keys.tolist(), survey.documents.tolist()
        self.row_of = {key: row for row, key in enumerate(self.keys) if self.texts[row]}
        self.words = [survey.key(row).split() for row in range(len(keys))]
        self.nouns = [row for row in self.row_of.values() if not survey.is_adjective[row]]
        is_whole = survey.is_name & (survey.mean("wholes") >= 0.3)
        self.names = {tuple(self.words[row]): row for row in self.nouns if is_whole[row]}
        """By their words: those that are not mostly pieces of longer names."""
        by_words, by_topics = survey.subjects
        self._centres = unit(survey.holders @ np.hstack([by_words, by_topics / 2]))
        self._vectors, self._parents = vectors, [*range(len(keys))]

    def root(self, row: int) -> int:
        """The form that names a row's group."""
        while self._parents[row] != row:
            row = self._parents[row]
        return row

    def join(self, pairs: Pairs) -> None:
        """Put the first of each pair in the group of the second."""
        for variant, target in pairs:
            self._parents[self.root(variant)] = self.root(target)

    def unite(self, pairs: Pairs) -> None:
        """Make one group of each pair, named by `precedence`."""
        for pair in pairs:
            variant, target = sorted(map(self.root, pair), key=self.precedence)
            self._parents[variant] = target

    def precedence(self, row: int) -> tuple[int, int]:
        """Higher for the form that more texts use. One that is spelt out counts double."""
        return self.texts[row] * min(len(self.words[row]), 2), -row

    def texts_by_group(self, rows: Iterable[int]) -> Counter[int]:
        """How many texts some forms have, by their roots."""
        texts = Counter[int]()
        for row in rows:
            texts[self.root(row)] += self.texts[row]
        return texts

    def likeness(self, one: int, other: int) -> float:
        """The cosine between what two forms' texts are about."""
        return float(self._centres[one] @ self._centres[other])

    def may_be_alike(self, one: int, other: int, least: float) -> bool:
        """Whether two forms have this much likeness, or too few texts to tell."""
        return min(self.texts[one], self.texts[other]) < _ENOUGH or self.likeness(one, other) >= least

    def cosine(self, one: int, other: int) -> float:
        """Between the vectors of two forms' last words."""
        left, right = (self._vectors[self.survey.phrases[row][-1]["vector"]] / UNIT for row in (one, other))
        return float(left @ right)

    def has(self, row: int, traits: int, word: int = -1) -> bool:
        """Whether a form's last word, or another, has any of some traits."""
        return bool(self.survey.phrases[row][word]["traits"] & traits)

    def is_acronym(self, row: int) -> bool:
        """Whether a form is one word that is mostly capitals."""
        written = self.survey.spelling(row)
        return len(self.words[row]) == 1 and sum(map(str.isupper, written)) > max(len(written) / 2 - 1, 1)

    def adjective_of(self, row: int) -> int:
        """The row that a name has when it is an adjective; zero for none."""
        key = (self.keys[row] + int(AS_ADJECTIVE)) % 2**64
        return self.row_of.get(key, 0) if self.survey.is_name[row] else 0

    def aliases(self) -> Iterator[tuple[int, int, int]]:
        """Each short form and what it stood for within a text, with the number of such texts."""
        for (short, full), count in self.survey.aliases.items():
            if short in self.row_of and full in self.row_of:
                yield self.row_of[short], self.row_of[full], count
