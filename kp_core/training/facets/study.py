"""From a corpus to a draft of its facet vocabulary."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kp_core.analysis import tags
from kp_core.analysis.lexicon import DECLINES
from kp_core.compiled import Array
from kp_core.facets.labels import guess_labels
from kp_core.facets.vocabulary import Vocabulary
from kp_core.model import Analyzer, FacetWeights
from kp_core.ranking.inputs import Corpus
from kp_core.ranking.meaning import DIMENSIONS, UNIT
from kp_core.ranking.uses import FORM, UNKNOWN, VALUE, Values
from kp_core.tables import build, frozen, text_hash
from kp_core.training.facets import fitness
from kp_core.training.facets.forms import Forms
from kp_core.training.facets.reading import Reading, read
from kp_core.training.facets.spellings import label_of
from kp_core.training.facets.survey import shared_forms, take_survey, unit
from kp_core.training.facets.variants import find_variants

SHARED_BY = 5
"""A value is shared when it is a facet of so many texts."""
_STANDS_ALONE = 0.25
"""A value does, if it is a whole phrase in this share of its mentions."""


@dataclass(frozen=True)
class Sample:
    """Plain texts, with what reads them."""

    texts: Sequence[str]
    analyzer: Analyzer
    corpus: Corpus

    def read(self, values: Values, weights: FacetWeights | None = None) -> Iterator[Reading]:
        """How the texts use the values."""
        return read(self.texts, self.analyzer, self.corpus, values, weights or FacetWeights.bundled())


class Study:
    """The forms of a sample, and what it tells of them. Arrays have a row for each, after row zero.

    `known` are groups of keys that usually mean the same. A general vocabulary is one for other corpora.
    """

    def __init__(self, sample: Sample, known: Sequence[Sequence[int]], *, is_general: bool = False) -> None:
        self.sample, self._known, self._is_general = sample, known, is_general
        keys = shared_forms(sample.read(Vocabulary.empty().tables), SHARED_BY if is_general else 2)
        self._keys, size = np.concatenate([np.zeros(1, np.uint64), keys]), len(keys) + 1
        forms = np.zeros(len(keys), FORM)
        forms["key"], forms["value"] = keys, range(1, size)
        facts = np.zeros(size, VALUE)
        facts["stands_alone"] = True
        each = Values(build(forms), frozen(facts), frozen(np.zeros((size, DIMENSIONS), np.int8)))
        self.survey = take_survey(sample.read(each), size, sample.analyzer.lexicon, sample.corpus)
        self._targets = find_variants(
            Forms(self._keys, self.survey, sample.analyzer.vectors), known, is_general=is_general
        )
        gather = csr_array((np.ones(size, np.float32), (self._targets, np.arange(size))), (size, size))
        self.holders = (gather @ self.survey.holders).minimum(1)
        """The texts of each value, by any of its forms. A variant's row is empty."""
        self.texts = np.diff(self.holders.indptr)
        self.is_value = (self.texts > 0) & ~self.survey.is_adjective
        rows = np.flatnonzero(self.is_value)
        self._rows = rows[np.argsort(-self.texts[rows], kind="stable")]
        self.spread = fitness.spread(self.holders, self.survey, self.holders[self.is_value])

    @cached_property
    def features(self) -> dict[str, Array]:
        """Those that fitness is judged by."""
        return fitness.describe(self.survey, self.spread, self._keys, self._targets, self.sample.analyzer)

    def by_value(self, feature: str) -> Array:
        """One of the `features`, for each row of the vocabulary."""
        return np.append(False, self.features[feature][self._rows])

    def vocabulary(self, weights: FacetWeights, casings: Array) -> Vocabulary:
        """Every value, the commonest first. None is hidden yet."""
        rows = self._rows
        facts = np.zeros(len(rows) + 1, VALUE)
        known = facts[1:]
        known["fitness"] = fitness.judge(self.features, weights.fitness)[rows]
        for name in ("cohesion", "specificity", "commonness"):
            known[name] = getattr(self.spread, name)[rows]
        known["stands_alone"] = self.survey.mean("wholes")[rows] >= _STANDS_ALONE
        known["is_shared"] = self.texts[rows] >= SHARED_BY
        centres = [
            self.survey.vectors.mean(axis=0),
            UNIT * unit(self.holders[rows] @ self.survey.subjects[0]),
        ]
        values = [*map(self.survey.key, rows.tolist())]
        guesses = guess_labels(values, self.sample.analyzer.lexicon, casings)
        is_people = (
            np.bincount(self._targets, self.survey.is_adjective, len(self._keys))
            * self.survey.mean("plurals")
            > 0.2
        )
        # Where nouns decline, a value's commonest spelling is often in a case that cannot stand alone.
        is_strict = self._is_general or self.sample.analyzer.lexicon.grammar.syntax & DECLINES != 0
        names = [
            (
                value,
                label_of(value, self.survey.spellings[row], is_general=is_strict, is_people=is_people[row])
                or guess,
            )
            for row, value, guess in zip(rows, values, guesses, strict=True)
        ]
        forms = self._forms(rows, values)
        return Vocabulary.of(
            forms, facts, np.vstack(centres).round().astype(np.int8), [("", ""), *names], casings
        )

    def _forms(self, rows: Array, values: list[str]) -> Array:
        """Each value as it is spelt, the known variants that the sample lacks, and the sample's forms."""
        places = np.zeros(len(self._keys), np.int32)
        places[rows] = range(1, len(rows) + 1)
        found = np.zeros(len(self._keys), FORM)
        found["key"], found["value"] = self._keys, places[self._targets]
        found["needs_capital"] = self.survey.is_name & (self._targets != np.arange(len(places)))
        forms = [(text_hash(value.replace("-", " ")), place, False) for place, value in enumerate(values, 1)]
        forms += self._particle_surnames(rows)
        forms += [] if self._is_general else self._short_forms(places)
        row_of = {key: row for row, key in enumerate(self._keys.tolist())}
        for group in [] if self._is_general else self._known:
            if nouns := [row_of[key] for key in group if key in row_of and places[row_of[key]]]:
                row = max(nouns, key=self.texts.__getitem__)
                forms += [(key, places[row], self.survey.is_name[row]) for key in group if key not in row_of]
        return np.concatenate([np.array(forms, FORM), found[found["value"] != UNKNOWN]])

    def _short_forms(self, places: Array) -> list[tuple[int, int, bool]]:
        """The surnames and acronyms that the sample has only beside one full form."""
        row_of = {key: row for row, key in enumerate(self._keys.tolist())}
        fulls: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for (short, full), count in self.survey.aliases.items():
            if self.survey.documents[row_of.get(short, 0)] < 2:
                fulls[short][places[self._targets[row_of.get(full, 0)]]] += count
        return [
            (short, place, True)
            for short, own in fulls.items()
            for place, count in own.items()
            if len(own) == 1 and count > 1 and place != UNKNOWN
        ]

    def _particle_surnames(self, rows: Array) -> list[tuple[int, int, bool]]:
        """A surname such as "bin Laden" is rare enough to stand for the one name that ends in it."""
        owners = defaultdict(list)
        for place, row in enumerate(rows.tolist(), 1):
            words, phrase = self.survey.spelling(row).split(), self.survey.phrases[row]
            is_person = self.survey.is_name[row] and (phrase["tag"] == tags.NAME).all()
            if is_person and len(words) == 3 and words[1].islower():
                owners[text_hash(" ".join(words[1:]).lower())].append(place)
        return [(key, place, True) for key, (place, *others) in owners.items() if not others]
