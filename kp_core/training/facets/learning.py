"""From a corpus to its facet vocabulary: a study's draft, less what would spoil the sidebar."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from kp_core.analysis.batch import analyze
from kp_core.compiled import Array
from kp_core.facets.labels import casing_table
from kp_core.facets.vocabulary import Vocabulary
from kp_core.model import Analyzer, FacetWeights
from kp_core.ranking.inputs import Corpus
from kp_core.ranking.uses import UNKNOWN, Values
from kp_core.tables import frozen
from kp_core.training.facets.spellings import odd_casings
from kp_core.training.facets.study import SHARED_BY, Sample, Study
from kp_core.training.facets.survey import unit
from kp_core.training.facets.twins import Entry, weaker_twins
from kp_core.training.progress import Progress

_SIDEBAR = 70
"""Readers first see about 50 values. The rest is a margin, since counts move as values are hidden."""
_WORD_FITNESS, _OTHER_FITNESS = 0.55, 0.35
"""The chance of being fit that a common noun needs there, and a name or a phrase, whose loss is greater."""
_LOOSE_FITNESS = 0.7
"""The same for a phrase that ends in a word which says nothing in this corpus: "development files"."""
_PIECE_ENDS = 0.1
"""Some words are only a piece if they end a phrase in a smaller share of their mentions."""
_COMMON_ANYWHERE = 0.3
"""A value with this commonness in a general corpus is likely to be shared in others."""
_ROUNDS = 4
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

    Each time, the doubtful values and the weaker twins that reach its top are hidden, and others take their
    places in each text.
    """
    facts, values = np.array(draft.tables.facts), draft.strings[:, 0]
    centres, is_name = unit(draft.tables.centres), study.by_value("form_name")
    for rounds_left in reversed(range(_ROUNDS)):
        holders = _holders(study, draft.tables._replace(facts=frozen(facts.copy())), weights)
        counts = np.diff(holders.indptr)
        is_fit = np.exp(facts["fitness"]) >= _least_fitness(study, values, facts["is_hidden"])
        is_top = counts >= max(np.sort(counts[is_fit])[-_SIDEBAR:][0], SHARED_BY)
        facts["is_hidden"] |= is_top & ~is_fit
        sidebar = [
            Entry(
                row, values[row], is_name[row], facts["fitness"][row], {*holders[[row]].indices}, centres[row]
            )
            for row in np.flatnonzero(is_top & is_fit).tolist()
        ]
        facts["is_hidden"][[*weaker_twins(sidebar)]] = True
        facts["is_shared"] &= counts >= SHARED_BY - rounds_left  # It may yet gain what others lose.
    labels, counts = draft.strings[:, 1], counts * ~facts["is_hidden"]
    commonest = np.argsort(-counts, kind="stable")[: min(_REPORTED, np.count_nonzero(counts))]
    report = {
        "facets": labels[commonest].tolist(),
        "uninformative": labels[facts["is_hidden"]][:_REPORTED].tolist(),
    }
    return replace(draft, tables=draft.tables._replace(facts=frozen(facts))), report


def _holders(study: Study, tables: Values, weights: FacetWeights) -> csr_array:
    """[values, texts]: true where a known value is a facet of a text."""
    parts = []
    for reading in study.sample.read(tables, weights):
        rows = np.flatnonzero(reading.is_chosen & (reading.uses["value"] != UNKNOWN))
        places = reading.texts[rows], reading.uses["value"][rows]
        parts.append(csr_array((np.ones(len(rows), bool), places), (len(reading.vectors), len(tables.facts))))
    return csr_array(vstack(parts).T)


def _least_fitness(study: Study, values: Array, is_hidden: Array) -> Array:
    """What each value needs at the top of the sidebar. Nothing is enough for a piece of a longer phrase, such
    as "large language", or for one made of hidden names, such as "Python API" among Python's packages.
    """
    is_name, is_word = study.by_value("form_name"), study.by_value("form_one_word")
    hidden, hidden_names = {*values[is_hidden]}, {*values[is_hidden & is_name]}
    words = [value.split(" ") for value in values]
    has_empty_head = np.array([own[-1] in hidden for own in words])
    has_empty_names = np.array([all(it in hidden_names or it.isdigit() for it in own) for own in words])
    is_piece = ~is_name & (study.by_value("use_ends") < _PIECE_ENDS)
    is_new_phrase = ~is_word & ~study.by_value("lexicon_compound") & ~study.by_value("lexicon_name")
    kinds = [
        is_new_phrase & (is_piece | has_empty_names),
        is_new_phrase & has_empty_head & ~is_name,
        is_word & ~is_name,
    ]
    return np.select(kinds, [np.inf, _LOOSE_FITNESS, _WORD_FITNESS], _OTHER_FITNESS)


def generalise(study: Study, draft: Vocabulary, weights: FacetWeights) -> Vocabulary:
    """The vocabulary of a general sample, made to serve any corpus.

    There, any common word may be among the commonest, and a value that is scattered here may be the subject.
    """
    facts, centres = np.array(draft.tables.facts), np.array(draft.tables.centres)
    least = np.where(study.by_value("form_common_word"), np.clip(1.3 * facts["commonness"], 0.3, 0.65), 0.2)
    facts["is_hidden"] = np.exp(facts["fitness"]) < least
    facts["is_shared"] &= facts["commonness"] >= _COMMON_ANYWHERE
    facts["cohesion"] = np.maximum(facts["cohesion"], 0)
    centres[facts["is_hidden"]] = 0
    tables = draft.tables._replace(facts=frozen(facts), centres=frozen(centres))
    return settle(study, replace(draft, tables=tables), weights)[0]
