"""The features that tell whether a value is fit to show in this corpus: "Darfur" is, and "official" is not.

A value is unfit if its words name no subject, or if its texts have nothing else in common, as with the name
of a news agency. To add a feature, add it to `describe` and fit the model again.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_expit

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.categories.vectors import WORD_UNIT
from kp_core.compiled import Array
from kp_core.model.facet_weights import BIAS
from kp_core.model.parts import Analyzer
from kp_core.ranking.meaning import UNIT
from kp_core.training.facets.survey import Survey, unit

_COMMON = 5
"""Values in so many texts show what is usual in a corpus."""
_DOUBT = 4
"""A measure of a value's texts is drawn towards the usual as if it had so many more of them."""
_EVERYWHERE = 0.02
_RARE_WEIGHT = 0.8
"""A word that is too rare to have a vector is taken to be nearly as telling as any."""
_RELATIVE = ("repeated", "position_first", "position_in_title", "meaning_mean")
_ABSOLUTE = ("covered", "wholes", "ends", "plurals", "determined", "speakers", "titled")


class Spread(NamedTuple):
    """How each value is spread over a corpus. `cohesion` and `specificity` are as in VALUE."""

    cohesion: Array
    specificity: Array
    commonness: Array
    everywhere: Array
    """How many times its share of the texts doubles one in fifty."""
    scattered: Array
    """Near 1 if it has many texts, and they are no more alike than any others."""


def spread(holders: csr_array, survey: Survey, usual: csr_array) -> Spread:
    """For values with these texts, among values with the `usual` ones."""
    texts, usual_texts, total = np.diff(holders.indptr), np.diff(usual.indptr), holders.shape[1]
    relative, ratios = [], []
    for subjects in survey.subjects:
        own, others = (np.maximum(_likeness(it, subjects), 0) for it in (holders, usual))
        relative.append(_standard(np.log(own + 0.02), texts, np.log(others + 0.02), usual_texts))
        typical = np.average(others, weights=_weights(usual_texts))
        ratios += [own / typical] if typical else []
    scattered = np.exp(-4 * np.mean(ratios or [texts], axis=0)) * texts / (texts + 5 * _DOUBT)
    everywhere = np.log2(np.maximum(texts / total / _EVERYWHERE, 1))
    return Spread(relative[0], relative[1], np.log1p(texts) / np.log1p(total), everywhere, scattered)


def spread_features(found: Spread, is_place: Array, is_common_word: Array) -> dict[str, Array]:
    """Those that depend on which texts have a value. A country is fit however varied its news is."""
    return {f"spread_{name}": values for name, values in found._asdict().items()} | {
        "spread_scattered_place": found.scattered * is_place,
        "spread_cohesion_common_word": found.cohesion * is_common_word,
    }


def describe(
    survey: Survey, found: Spread, keys: Array, targets: Array, analyzer: Analyzer
) -> dict[str, Array]:
    """Each feature of each row of a survey, whose forms have these keys and stand for these rows."""
    sizes = np.array([*map(len, survey.phrases)])
    tokens, starts = np.concatenate(survey.phrases), np.cumsum(sizes) - sizes
    follows_head = np.add.reduceat(tokens["flags"] & tk.FOLLOWS_HEAD != 0, starts, dtype=int)
    heads = starts + np.where(follows_head, 0, sizes - 1)
    first, head, texts = tokens[starts], tokens[heads], survey.documents
    is_name, is_word = survey.is_name, sizes == 1
    is_common, is_common_word = ~is_name, is_word & ~is_name
    topicality = np.where(tokens["topicality"], np.minimum(tokens["topicality"] / 150, 1), 1)
    weights = np.linalg.norm(analyzer.topic_vectors[tokens["vector"]], axis=1) / WORD_UNIT
    weights[tokens["vector"] == 0] = _RARE_WEIGHT
    rules = np.array(
        [*map(dict(analyzer.lexicon.entries[["key", "rules"]].tolist()).get, keys.tolist(), [0] * len(keys))]
    )
    row_of = {key: row for row, key in enumerate(keys.tolist())}
    parts = np.array([row_of.get(key, 0) for key in tokens["key"].tolist()])

    def has(trait: int, word: Array = head) -> Array:
        return np.asarray(word["traits"] & trait != 0)

    is_place = is_name & (np.bincount(targets, has(lx.PLACE) & is_name, len(keys)) > 0)
    part_texts = np.where(parts, texts[parts], texts.max())
    features = spread_features(found, is_place, is_common_word)
    features |= {f"use_{it}": _standard(survey.mean(it), texts, survey.mean(it), texts) for it in _RELATIVE}
    features |= {f"use_{it}": survey.mean(it) for it in _ABSOLUTE}
    features |= {
        "form_name": is_name,
        "form_one_word": is_word,
        "form_common_word": is_common_word,
        "form_short_word": is_word & (head["letters"] <= 2),
        "form_long": sizes > 2,
        "form_modifier_first": np.isin(first["tag"], tags.MODIFIERS) & is_common,
        "form_name_first": is_common & ~is_word & (first["capitals"] >= tk.NAME_LIKE),
        "words_topicality": np.maximum.reduceat(topicality, starts),
        "words_frequency": np.minimum.reduceat(tokens["frequency"], starts) / 10 * is_word,
        "words_weak_first": has(lx.VAGUE | lx.GENERIC | lx.FILLER, first) & ~is_word,
        "words_scattered": np.add.reduceat(found.scattered[parts], starts) / sizes * ~is_word,
        "words_loose": np.log1p(np.minimum.reduceat(part_texts, starts) / np.maximum(texts, 1))
        * is_common
        * ~is_word,
        "head_topicality": topicality[heads] * is_common_word,
        "words_weight": np.maximum.reduceat(weights, starts) * is_common * ~is_word,
        "head_weight": weights[heads] * is_common,
        "head_generic": has(lx.GENERIC) & is_common_word,
        "form_place": is_place,
        "head_person": has(lx.PERSON) & is_common,
        "head_role": has(lx.ROLE),
        "head_product": has(lx.PRODUCT) & is_common,
        "head_unit": has(lx.UNIT) & is_common,
        "head_frequency_in_name": head["frequency"] / 10 * (is_name & is_word),
        "head_common_in_name": has(lx.COMMON) & is_name & is_word,
        "head_verb": (head["tag_set"] >> tags.VERB & 1) * is_common_word,
        "head_adjective": (head["tag_set"] >> tags.ADJECTIVE & 1) * is_word,
        "lexicon_compound": rules & lx.COMPOUND != 0,
        "lexicon_name": rules & lx.NAME != 0,
    }
    vectors = unit(np.add.reduceat(analyzer.topic_vectors[tokens["vector"]], starts, dtype=np.float32))
    vectors[is_name] = 0
    centres = unit(survey.holders @ survey.subjects[0])
    features["words_usual_sense"] = (centres * vectors).sum(axis=1) * texts / (texts + _DOUBT)
    features["words_of_whole_corpus"] = vectors @ survey.vectors.mean(axis=0) / UNIT
    return features | {f"words_vector_{axis}": values for axis, values in enumerate(vectors.T)}


def judge(features: Mapping[str, Array], weights: Mapping[str, float]) -> Array:
    """The log of the chance that each value is fit to show."""
    logits = sum(weights.get(name, 0.0) * values for name, values in features.items())
    return np.asarray(log_expit(logits + weights.get(BIAS, 0.0)))


def _likeness(holders: csr_array, subjects: Array) -> Array:
    """The mean cosine between two different texts of each value."""
    texts, own = np.diff(holders.indptr), holders @ (subjects**2).sum(axis=1)
    return np.asarray((((holders @ subjects) ** 2).sum(axis=1) - own) / np.maximum(texts * (texts - 1.0), 1))


def _weights(texts: Array) -> Array:
    return np.asarray(texts * (texts >= _COMMON) + 1e-9)


def _standard(values: Array, texts: Array, usual: Array, usual_texts: Array) -> Array:
    """In standard deviations from what is usual, and the nearer to zero the fewer texts show it."""
    mean = np.average(usual, weights=_weights(usual_texts))
    deviation = np.sqrt(np.average((usual - mean) ** 2, weights=_weights(usual_texts)))
    return np.asarray(
        (values - mean) / max(deviation, 0.01) * np.maximum(texts - 1, 0) / (texts - 1 + _DOUBT)
    )
