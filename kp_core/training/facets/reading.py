"""Reading a corpus as extraction will, to see how it uses each value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kp_core.analysis.batch import Batch, analyze
from kp_core.analysis.characters import decode
from kp_core.analysis.keys import reads_as_name, room_for, write_key, write_text
from kp_core.analysis.language import LEAST_SHARE
from kp_core.analysis.lexicon import Lexicon
from kp_core.analysis.lists import NO_LISTS
from kp_core.categories.vectors import text_vectors
from kp_core.compiled import Array, kernel
from kp_core.model.facet_weights import FacetWeights
from kp_core.model.parts import Analyzer
from kp_core.options import Options
from kp_core.ranking.evidence import gather
from kp_core.ranking.facet_features import NAMES, describe
from kp_core.ranking.facets import choose
from kp_core.ranking.inputs import Corpus, Settings
from kp_core.ranking.uses import UNKNOWN, USE, Values, find_uses
from kp_core.text.edits import BREAK

_STEP = 100
_SETTINGS = Settings.of(Options(method="tfidf"))
"""Facets take nothing from the walk, so this method, which has none, saves its time."""


class Reading(NamedTuple):
    """Some texts, and a row for each use of a value in them."""

    batch: Batch
    vectors: Array
    """Of each text."""
    texts: Array
    """The place of each use's text in the batch."""
    uses: Array
    """USE, with `at` counted from the batch's first token."""
    features: Array
    is_chosen: Array
    """Whether each use is one of its text's facets."""
    aliases: Array
    """uint64 [pairs, 2]: the keys of each surname or acronym, and of what it stands for in its text."""

    def spell(self, rows: Array, lexicon: Lexicon) -> tuple[list[str], list[str]]:
        """The best mention of some uses as it is written, and its key."""
        lines = _spell(self.batch, self.uses[rows], lexicon, NO_LISTS.spellings)
        strings = decode(lines).split("\n")
        return strings[:-1:2], strings[1::2]


def read(
    texts: Sequence[str], analyzer: Analyzer, corpus: Corpus, values: Values, weights: FacetWeights
) -> Iterator[Reading]:
    """Plain texts, each of which starts with its title and a BREAK, some at a time."""
    for first in range(0, len(texts), _STEP):
        part = texts[first : first + _STEP]
        batch = analyze(part, analyzer.lexicon, analyzer.tagger)
        title_ends = batch.offsets[:-1] + [text.find(BREAK) for text in part]
        vectors = text_vectors(batch, title_ends, analyzer.topic_vectors)
        tables = analyzer.lexicon.entries, analyzer.vectors, corpus, values, weights.table
        yield Reading(batch, vectors, *_read(batch, title_ends, vectors, *tables, _SETTINGS))


@kernel
def _read(
    batch: Batch,
    title_ends: Array,
    text_vectors: Array,
    entries: Array,
    vectors: Array,
    corpus: Corpus,
    values: Values,
    weights: Array,
    settings: Settings,
) -> tuple[Array, Array, Array, Array, Array]:
    most = 6 * len(batch.tokens)  # Only the part that gets written takes memory.
    texts, all_uses = np.empty(most, np.int64), np.empty(most, USE)
    all_features, aliases = np.empty((most, len(NAMES)), np.float32), np.empty((most, 2), np.uint64)
    is_chosen, count, pairs = np.zeros(most, np.bool_), 0, 0
    for text in range(len(title_ends)):
        if batch.native_shares[text] < LEAST_SHARE:
            continue
        tokens = batch.tokens[batch.bounds[text] : batch.bounds[text + 1]]
        evidence = gather(batch.chars, tokens, title_ends[text], entries, vectors, corpus, settings)
        uses = find_uses(evidence, values)
        features = describe(evidence, uses, values, corpus.salience, text_vectors[text])
        for row in choose(uses, features, values.facts, weights):
            is_chosen[count + row] = True
        for row in range(len(uses)):
            use = uses[row]
            if use.value == UNKNOWN:
                use.at, use.size = (
                    evidence.candidates[use.candidate].at,
                    evidence.candidates[use.candidate].size,
                )
            use.at += batch.bounds[text]
            texts[count], all_uses[count] = text, use
            for column in range(len(NAMES)):
                all_features[count, column] = features[row, column]
            count += 1
        keys = np.empty(len(evidence.candidates), np.uint64)
        for phrase in evidence.mentions.phrases:
            if phrase.candidate >= 0:
                keys[phrase.candidate] = phrase.key
        for row in range(len(keys)):
            full = evidence.candidates[row].alias
            if full >= 0:
                aliases[pairs, 0], aliases[pairs, 1], pairs = keys[row], keys[full], pairs + 1
    return texts[:count], all_uses[:count], all_features[:count], is_chosen[:count], aliases[:pairs]


@kernel
def _spell(batch: Batch, uses: Array, lexicon: Lexicon, spellings: Array) -> Array:
    room = end = 0
    for use in uses:
        room += room_for(batch.tokens[use.at : use.at + use.size], spellings)
    lines = np.empty(room, np.uint32)
    for use in uses:
        phrase = batch.tokens[use.at : use.at + use.size]
        is_name = not use.lowercase and reads_as_name(phrase, lexicon.entries)
        end = write_text(batch.chars, phrase, lines, end)
        end = write_key(batch.chars, phrase, is_name, lexicon, spellings, lines, end)
    return lines[:end]
