"""Fitting the facet model's three logistic regressions. Only the recipe uses this."""

import json
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from kp_core.compiled import Array
from kp_core.evaluation.keyphrases import stem
from kp_core.facets.vocabulary import Vocabulary
from kp_core.model.facet_weights import BIAS
from kp_core.ranking.facet_features import NAMES
from kp_core.ranking.uses import UNKNOWN
from kp_core.training.facets import fitness
from kp_core.training.facets.study import SHARED_BY, Sample, Study

LABELS = Path(__file__).with_name("model_labels.json")
"""Values of the recipe's corpora, which a language model has sorted into fit to show, doubtful and unfit.
Some are unfit only in one corpus, where they say nothing: "algorithm" among papers on computing."""
_CHANCES = {"fit": 1.0, "doubtful": 0.5, "unfit": 0.0}
_LEAST_TEXTS = 4
_DECOY_TEXTS, _DECOY_WEIGHT = 15, 0.3


class Examples(NamedTuple):
    """Those of one corpus."""

    features: Mapping[str, Array]
    chances: Array
    weights: Array


class Uses(NamedTuple):
    """Each use of a value in a sample that could be a facet."""

    texts: Array
    values: Array
    keys: list[str]
    features: dict[str, Array]
    fitness: Array

    @classmethod
    def of(cls, sample: Sample, vocabulary: Vocabulary) -> "Uses":
        """Read a sample."""
        texts, values, features, unknown, first = [], [], [], [], 0
        for reading in sample.read(vocabulary.tables):
            rows = np.flatnonzero(reading.uses["covered"] < reading.uses["count"])
            texts.append(first + reading.texts[rows])
            values.append(reading.uses["value"][rows])
            features.append(reading.features[rows])
            unknown += reading.spell(rows[values[-1] == UNKNOWN], sample.analyzer.lexicon)[1]
            first += len(reading.vectors)
        rows = np.concatenate(values)
        keys, _ = vocabulary.spell(rows, unknown, sample.analyzer.lexicon)
        columns = dict(zip(NAMES, np.vstack(features).T, strict=True))
        return cls(
            np.concatenate(texts), rows, keys, columns, np.exp(vocabulary.tables.facts["fitness"][rows])
        )


def fitness_examples(studies: Mapping[str, Study], seed: int = 0) -> list[Examples]:
    """The labelled values of each corpus, and as unfit decoys its fit ones again, in random texts."""
    lists = json.loads(LABELS.read_bytes())
    labels = {value: chance for kind, chance in _CHANCES.items() for value in lists[kind]}
    chosen = {corpus: _rows_of(labels, study) for corpus, study in studies.items()}
    corpora = Counter(value for own in chosen.values() for value in own)
    random, examples = np.random.default_rng(seed), []
    for corpus, study in studies.items():
        own = labels | dict.fromkeys(lists.get(f"unfit in {corpus}", ()), 0.0)
        rows = np.array([*chosen[corpus].values()])
        chances = np.array([own[value] for value in chosen[corpus]])
        weights = np.array([corpora[value] ** -0.5 for value in chosen[corpus]])
        examples.append(Examples({name: it[rows] for name, it in study.features.items()}, chances, weights))
        rows = rows[
            (chances == 1) & (study.texts[rows] >= _DECOY_TEXTS) & ~study.features["form_place"][rows]
        ]
        total = study.holders.shape[1]
        holders = csr_array(random.random((len(rows), total)) < study.texts[rows, None] / total).astype(
            np.float32
        )
        spread = fitness.spread(holders, study.survey, study.holders[study.is_value])
        decoys = {name: it[rows] for name, it in study.features.items()}
        decoys |= fitness.spread_features(spread, decoys["form_place"], decoys["form_common_word"])
        decoys["words_usual_sense"] = np.zeros(len(rows))
        examples.append(Examples(decoys, np.zeros(len(rows)), np.full(len(rows), _DECOY_WEIGHT)))
    return examples


def _rows_of(values: Container[str], study: Study) -> dict[str, int]:
    rows = np.flatnonzero(study.is_value & (study.texts >= _LEAST_TEXTS)).tolist()
    return {study.survey.key(row): row for row in rows if study.survey.key(row) in values}


def about_examples(uses: Uses, keyphrases: Sequence[Sequence[str]], share: float) -> Examples:
    """A text is about the values in its keyphrases. An unknown one that does not recur must be one."""
    wanted = [" | ".join(["", *map(stem, own), ""]) for own in keyphrases]
    counts = Counter(uses.keys)
    chances = [
        (f" {stem(key)} " if value != UNKNOWN or counts[key] > 2 else f"| {stem(key)} |") in wanted[text]
        for text, value, key in zip(uses.texts, uses.values, uses.keys, strict=True)
    ]
    is_unique = (uses.values == UNKNOWN) & np.array(
        [counts[key] == 1 and key.count(" ") > 1 for key in uses.keys]
    )
    features = {name: it for name, it in uses.features.items() if not name.startswith("value")}
    return Examples(
        features, np.array(chances) * np.where(is_unique, 0.3, 1), uses.fitness * share / len(chances)
    )


def agreement_examples(
    uses: Uses, subjects: Sequence[Sequence[str]], about: Mapping[str, float], share: float
) -> Examples:
    """For each use of a shared value, the share of its other texts with a subject in common.

    Texts count by how far they are about the value. Only the even ones and their subjects are looked at.
    """
    rows = np.flatnonzero(
        (uses.values != UNKNOWN)
        & (np.bincount(uses.values)[uses.values] >= SHARED_BY)
        & (uses.texts % 2 == 0)
    )
    features = {name: it[rows] for name, it in uses.features.items() if not name.startswith("unknown")}
    weights, values = np.exp(fitness.judge(features, about)), uses.values[rows]
    kinds: dict[frozenset[str], int] = {}
    kind = np.array([kinds.setdefault(frozenset(own), len(kinds)) for own in subjects])[uses.texts[rows]]
    overlaps = np.array([[not one.isdisjoint(other) for other in kinds] for one in kinds], np.float32)
    holders = csr_array((weights, (values, kind)), (values.max() + 1, len(kinds)))
    others = holders.sum(axis=1)[values] - weights
    chances = np.clip(((holders @ overlaps)[values, kind] - weights) / np.maximum(others, 1e-6), 0, 1)
    weights = weights * np.sqrt(uses.fitness[rows]) * (others > 1e-6)
    return Examples(features, chances, weights * share / weights.sum())


def fit(corpora: Sequence[Examples], *, own_biases: bool = False) -> dict[str, float]:
    """Minimise log loss. With `own_biases`, no feature has to explain how generous a corpus's labels are,
    and the result has the bias of the first.
    """
    names = [*corpora[0].features]
    source = np.repeat(range(len(corpora)), [len(it.chances) for it in corpora]) * own_biases
    features = np.vstack([np.column_stack([it.features[name] for name in names]) for it in corpora])
    inputs = np.column_stack([features, np.eye(source.max() + 1)[source]]).astype(np.float64)
    chances, weights = (
        np.concatenate([getattr(it, part) for it in corpora]) for part in ("chances", "weights")
    )
    decay = np.array([1.0] * len(names) + [0.01] * (source.max() + 1))

    def loss(own: Array) -> tuple[Any, Array]:
        logits = inputs @ own
        value = weights @ (np.logaddexp(0, logits) - chances * logits) + decay @ own**2 / 2
        return value, (weights * (expit(logits) - chances)) @ inputs + decay * own

    found = minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip([*names, BIAS], found.round(3).tolist(), strict=False))
