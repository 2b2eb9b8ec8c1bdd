"""Counting a corpus: which words and phrases each document holds."""

from dataclasses import dataclass, field

import numpy as np

from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.batch import Batch
from kp_core.analysis.characters import decode
from kp_core.analysis.language import LEAST_SHARE
from kp_core.compiled import Array, kernel
from kp_core.ranking.candidates import find_candidates
from kp_core.ranking.graph import build_graph
from kp_core.ranking.inputs import TERM
from kp_core.ranking.mentions import find_mentions
from kp_core.tables import build

_MOST_TERMS = 150_000
_DOUBT = 3  # Each term is taken to be in this many more documents, that do not repeat it.
_HOLDING = np.dtype([("key", "u8"), ("repeated", "?")])
_NO_TERMS = np.zeros(1, TERM)


@dataclass
class Census:
    """What the documents seen so far hold."""

    bags: list[tuple[Array, Array]] = field(default_factory=list)
    """Each document's nouns and modifiers: their hashes, and their counts."""
    holdings: list[Array] = field(default_factory=list)
    """Each document's distinct words and phrases."""
    spellings: dict[int, str] = field(default_factory=dict)
    """Each word, as it was first written."""
    foreign: int = 0
    """Documents passed over for being in another language."""

    def add(self, batch: Batch) -> None:
        """Count a batch of tagged texts."""
        text = decode(batch.chars)
        for row, share in enumerate(batch.native_shares.tolist()):
            tokens = batch.tokens[batch.bounds[row] : batch.bounds[row + 1]]
            stems, counts = np.unique(
                tokens["stem"][np.isin(tokens["tag"], tags.NOMINALS)], return_counts=True
            )
            self.foreign += share < LEAST_SHARE
            if share >= LEAST_SHARE and len(stems):
                self.bags.append((stems, counts.astype(np.int32)))
                rows = _holdings(tokens)
                self.holdings.append(rows[np.unique(rows["key"], return_index=True)[1]])
        words = batch.tokens[np.isin(batch.tokens["tag"], tags.NOMINALS)]
        for stem, start, end in words[np.unique(words["stem"], return_index=True)[1]][
            ["stem", "start", "end"]
        ].tolist():
            if stem not in self.spellings:
                self.spellings[stem] = "".join(text[start:end].lower().split())

    def terms(self, vocabulary: Array) -> Array:
        """A table of TERM for what two or more documents hold. `vocabulary` is the topics' words, sorted."""
        holdings = np.concatenate(self.holdings)
        keys, documents = np.unique(holdings["key"], return_counts=True)
        order = np.argsort(-documents, kind="stable")[: min(_MOST_TERMS, int((documents > 1).sum()))]
        rows = np.zeros(len(order), TERM)
        rows["key"] = keys[order]
        rows["commonness"] = np.log1p(documents[order]) / np.log1p(len(self.bags))
        repeated = np.sort(holdings["key"][holdings["repeated"]])
        counts = np.searchsorted(repeated, rows["key"], "right") - np.searchsorted(repeated, rows["key"])
        rows["repeated"] = 100 * counts // (documents[order] + _DOUBT)
        rows["word"] = word_rows(vocabulary, rows["key"])
        return build(rows)


def word_rows(vocabulary: Array, keys: Array) -> Array:
    """One more than each key's place in a sorted vocabulary; zero where it has none."""
    places = np.minimum(np.searchsorted(vocabulary, keys), len(vocabulary) - 1)
    return np.where(vocabulary[places] == keys, places + 1, 0)


@kernel
def _holdings(tokens: Array) -> Array:
    """The words of a document, and its phrases of two words or more that are not just pieces of names."""
    candidates, nodes = (
        find_candidates(tokens, find_mentions(tokens), True),
        build_graph(tokens, _NO_TERMS).nodes,
    )
    rows, count = np.empty(len(candidates) + len(nodes), _HOLDING), 0
    for node in nodes:
        rows[count].key, rows[count].repeated = tokens[node.first].stem, node.count > 1
        count += 1
    for candidate in candidates:
        rows[count].key, rows[count].repeated = (
            tk.phrase_stem(tokens[candidate.at : candidate.at + candidate.size]),
            candidate.count > 1,
        )
        count += candidate.size > 1 and candidate.fragments < candidate.count
    return rows[:count]
