"""From a corpus to its facet vocabulary: a study's draft, less what would spoil the sidebar."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kp_core.analysis.batch import analyze
from kp_core.compiled import Array
from kp_core.facets.labels import casing_table
from kp_core.facets.vocabulary import Vocabulary
from kp_core.model import Analyzer, FacetWeights
from kp_core.ranking.inputs import Corpus
from kp_core.ranking.uses import UNKNOWN
from kp_core.tables import frozen
from kp_core.training.facets.spellings import odd_casings
from kp_core.training.facets.study import SHARED_BY, Sample, Study
from kp_core.training.progress import Progress

_SIDEBAR = 55
"""So many of the commonest values are what readers see first."""
_WORD_FITNESS, _OTHER_FITNESS = 0.6, 0.35
"""The chance of being fit that a common noun needs there, and a name or a phrase, whose loss is greater."""
_COMMON_ANYWHERE = 0.3
"""A value with this commonness in a general corpus is likely to be shared in others."""
_ROUNDS = 3
_REPORTED = 30
_STEP = 100


def learn_vocabulary(
    texts: Sequence[str], analyzer: Analyzer, corpus: Corpus, known: Vocabulary, progress: Progress
) -> tuple[Vocabulary, dict[str, Any]]:
    """The vocabulary of some texts, and its facts for `Model.info`. `known` lends variants and casings."""
    progress("Learning facets", 0, 2)
    study, weights = Study(Sample(texts, analyzer, corpus), variant_groups(known)), FacetWeights.bundled()
    draft = study.vocabulary(weights, casings_of(texts, analyzer, known.casings))
    progress("Learning facets", 1, 2)
    return settle(study, draft, weights)


def variant_groups(vocabulary: Vocabulary) -> list[list[int]]:
    """The keys of each value that has several forms."""
    groups = defaultdict(list)
    for key, value, _ in vocabulary.forms.tolist():
        groups[value].append(key)
    return [group for group in groups.values() if len(group) > 1]


def casings_of(texts: Sequence[str], analyzer: Analyzer, earlier: Array) -> Array:
    """A table of CASING for the words of some texts, over an earlier one."""
    lexicon, tagger, *_ = analyzer
    batches = (
        analyze(texts[first : first + _STEP], lexicon, tagger) for first in range(0, len(texts), _STEP)
    )
    return casing_table(odd_casings(batches), earlier)


def settle(study: Study, draft: Vocabulary, weights: FacetWeights) -> tuple[Vocabulary, dict[str, Any]]:
    """Choose the sample's facets a few times over, and see what sidebar they make.

    Each time, the doubtful values that reach its top are hidden, and others take their places in each text.
    """
    facts = np.array(draft.tables.facts)
    is_fit = np.exp(facts["fitness"]) >= np.where(study.is_common_word, _WORD_FITNESS, _OTHER_FITNESS)
    for rounds_left in reversed(range(_ROUNDS)):
        counts = np.zeros(len(facts), int)
        for reading in study.sample.read(draft.tables._replace(facts=frozen(facts.copy())), weights):
            counts += np.bincount(reading.uses["value"][reading.is_chosen], minlength=len(facts))
        counts[UNKNOWN] = 0
        least = max(np.sort(counts[is_fit])[-_SIDEBAR:][0], SHARED_BY)
        facts["is_hidden"] |= ~is_fit & (counts >= least)
        facts["is_shared"] &= counts >= SHARED_BY - rounds_left  # It may yet gain what others lose.
    labels, counts = draft.strings[:, 1], counts * ~facts["is_hidden"]
    commonest = np.argsort(-counts, kind="stable")[: min(_REPORTED, np.count_nonzero(counts))]
    report = {
        "facets": labels[commonest].tolist(),
        "uninformative": labels[facts["is_hidden"]][:_REPORTED].tolist(),
    }
    return replace(draft, tables=draft.tables._replace(facts=frozen(facts))), report


def generalise(study: Study, draft: Vocabulary, weights: FacetWeights) -> Vocabulary:
    """The vocabulary of a general sample, made to serve any corpus.

    There, any common word may be among the commonest, and a value that is scattered here may be the subject.
    """
    facts, centres = np.array(draft.tables.facts), np.array(draft.tables.centres)
    least = np.where(study.is_common_word, np.clip(1.3 * facts["commonness"], 0.3, 0.65), 0.2)
    facts["is_hidden"] = np.exp(facts["fitness"]) < least
    facts["is_shared"] &= facts["commonness"] >= _COMMON_ANYWHERE
    facts["cohesion"] = np.maximum(facts["cohesion"], 0)
    centres[facts["is_hidden"]] = 0
    tables = draft.tables._replace(facts=frozen(facts), centres=frozen(centres))
    return settle(study, replace(draft, tables=tables), weights)[0]
