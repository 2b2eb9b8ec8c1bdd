"""What a corpus does with each value: which texts use it, how, and in which spelling."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.batch import Batch
from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array, kernel
from kp_core.ranking.facet_features import NAMES
from kp_core.ranking.graph import build_graph
from kp_core.ranking.inputs import Corpus
from kp_core.ranking.topics import topic_mix
from kp_core.ranking.uses import AS_ADJECTIVE, UNKNOWN
from kp_core.training.facets.reading import Reading

_MOST_FORMS = 30_000
_SPELLINGS = 60
"""A value's spelling is settled once about so many texts have shown it."""
_SHARES = (
    "covered",
    "wholes",
    "ends",
    "adjectives",
    "capitalised",
    "lowercase",
    "plurals",
    "determined",
    "speakers",
    "titled",
)
_COPIED = ("position_first", "position_in_title", "meaning_mean")
_NO_PHRASE = np.zeros(1, tk.TOKEN)
_DOUBTFUL = 0.05
"""The weight of a spelling from a headline or the start of a sentence, whose capitals say little."""


@dataclass
class Survey:
    """Up to `aliases`, each array and list has a row for each value."""

    holders: csr_array
    """[values, texts]: one where a text uses a value."""
    sums: dict[str, Array]
    """Measures of each use, summed over a value's texts."""
    spellings: list[Counter[str]]
    keys: list[Counter[str]]
    phrases: list[Array]
    """The tokens of one mention."""
    aliases: Counter[tuple[int, int]]
    """In how many texts the first key stands for the second."""
    vectors: Array
    """Of each text,"""
    mixes: Array
    """and its LDA topics."""

    @cached_property
    def documents(self) -> Array:
        """How many texts use each value."""
        return np.diff(self.holders.indptr)

    @cached_property
    def is_adjective(self) -> Array:
        """Whether each row is a word as an adjective, which is a value only if it stands for another."""
        return self.mean("adjectives") > 0.5

    @cached_property
    def is_name(self) -> Array:
        """Whether each value is capitalised at both ends: not "southern Sudan", but "bin Laden"."""
        is_name = self.mean("capitalised") > 3 * self.mean("lowercase")
        for row in np.flatnonzero(self.documents).tolist():
            first, last = self.phrases[row][[0, -1]]
            if not self.sums["capitalised"][row] + self.sums["lowercase"][row]:  # Only headlines have it.
                is_name[row] = min(first["capitals"], last["capitals"]) >= tk.NAME_LIKE
            elif is_name[row] and self.spelling(row).partition(" ")[0].islower():
                is_name[row] = (self.phrases[row]["flags"][1:2] & tk.BOUND).any()
        return is_name

    @cached_property
    def subjects(self) -> tuple[Array, Array]:
        """The direction in which each text differs from the mean one: by its vector, and by its topics."""
        roots = np.sqrt(self.mixes)
        return unit(self.vectors - self.vectors.mean(axis=0)), unit(roots - roots.mean(axis=0))

    def key(self, row: int) -> str:
        """A value's commonest key; empty if no text uses it."""
        return max(self.keys[row], key=self.keys[row].__getitem__, default="")

    def spelling(self, row: int) -> str:
        """How a value is mostly written."""
        return max(self.spellings[row], key=self.spellings[row].__getitem__, default="")

    def mean(self, name: str) -> Array:
        """A measure's mean over each value's texts."""
        return np.asarray(self.sums[name] / np.maximum(self.documents, 1))


def unit(rows: Array) -> Array:
    """Each row with a length of 1, unless it is zero."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)


def shared_forms(readings: Iterable[Reading], least_texts: int) -> Array:
    """The keys of the concepts and adjectives that so many texts have, commonest first."""
    found = []
    for reading in readings:
        tokens = reading.batch.tokens
        places = np.flatnonzero(tokens["tag"] == tags.ADJECTIVE)
        texts = np.searchsorted(reading.batch.bounds, places, "right").astype(np.uint64)
        adjectives = tokens["key"][places]
        adjectives = adjectives[np.unique(adjectives ^ texts, return_index=True)[1]]
        is_meant = (reading.uses["wholes"] > 0) | (reading.uses["size"] > 1)
        found += [reading.uses["key"][is_meant], adjectives + AS_ADJECTIVE]
    keys, counts = np.unique(np.concatenate(found), return_counts=True)
    return keys[np.argsort(-counts, kind="stable")[: min(_MOST_FORMS, int((counts >= least_texts).sum()))]]


def take_survey(readings: Iterable[Reading], values: int, lexicon: Lexicon, corpus: Corpus) -> Survey:
    """Sum up the uses of the known values, of which there are so many with the row for unknown ones."""
    spellings, keys = ([Counter[str]() for _ in range(values)] for _ in range(2))
    phrases, aliases = [_NO_PHRASE] * values, Counter[tuple[int, int]]()
    sums, parts, shown = dict[str, Array](), [], np.zeros(values)
    vectors, mixes = [], []
    for reading in readings:
        vectors.append(reading.vectors)
        mixes.append(_topic_mixes(reading.batch, corpus))
        known = np.flatnonzero(reading.uses["value"] != UNKNOWN)
        uses, tokens, texts = reading.uses[known], reading.batch.tokens, reading.texts[known]
        shape = len(reading.batch.native_shares), values
        parts.append(csr_array((np.ones(len(uses), np.float32), (texts, uses["value"])), shape))
        for name, measure in _measures(uses, reading.features[known]):
            sums[name] = sums.get(name, 0) + np.bincount(uses["value"], measure, values)
        aliases.update(map(tuple, reading.aliases.tolist()))
        wanted = known[shown[uses["value"]] < _SPELLINGS]
        uses = reading.uses[wanted]
        weights = np.where(tokens["flags"][uses["at"]] & (tk.OPENS | tk.HEADLINE), _DOUBTFUL, 1.0)
        shown += np.bincount(uses["value"], weights, values)
        rows = zip(
            uses[["value", "at", "size"]].tolist(),
            weights.tolist(),
            *reading.spell(wanted, lexicon),
            strict=True,
        )
        for (value, at, size), weight, text, key in rows:
            spellings[value][text] += weight
            keys[value][key] += weight
            if phrases[value] is _NO_PHRASE or (weight == 1 and phrases[value][0]["flags"] & tk.HEADLINE):
                phrases[value] = tokens[at : at + size].copy()
    return Survey(
        csr_array(vstack(parts).T),
        sums,
        spellings,
        keys,
        phrases,
        aliases,
        np.vstack(vectors),
        np.vstack(mixes),
    )


def _measures(uses: Array, features: Array) -> Iterator[tuple[str, Array]]:
    yield "repeated", uses["count"] > 1
    yield "count", np.log2(uses["count"])
    yield from ((name, uses[name] / uses["count"]) for name in _SHARES)
    yield from ((name, features[:, NAMES.index(name)]) for name in _COPIED)


@kernel
def _topic_mixes(batch: Batch, corpus: Corpus) -> Array:
    """float32 [texts, topics]: p(t|d)."""
    mixes = np.empty((len(batch.native_shares), len(corpus.topic_sizes)), np.float32)
    for text in range(len(mixes)):
        tokens = batch.tokens[batch.bounds[text] : batch.bounds[text + 1]]
        mix = topic_mix(build_graph(tokens, corpus.terms).nodes, corpus)
        for topic in range(len(mix)):
            mixes[text, topic] = mix[topic]
    return mixes
