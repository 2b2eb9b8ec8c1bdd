"""Everything that is known about one text by the time its phrases are scored."""

from typing import NamedTuple

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tokens as tk
from kp_core.compiled import Array, Record, leaf, step
from kp_core.ranking.aliases import find_aliases
from kp_core.ranking.candidates import LATE_PHRASE, LATE_TOKEN, find_candidates
from kp_core.ranking.graph import Graph, build_graph, walk
from kp_core.ranking.inputs import TFIDF, Corpus, Settings
from kp_core.ranking.meaning import similarities
from kp_core.ranking.mentions import Mentions, find_mentions
from kp_core.ranking.methods import restart
from kp_core.tables import ZERO, find, peek

_NOUNS = lx.NAME | lx.COMPOUND
_LONGEST_ENTRY = 3
"""The lexicon has too few longer phrases to be worth a look."""


class Evidence(NamedTuple):
    """The arrays from `restart` to `cosines` have a row for each of the graph's nodes."""

    tokens: Array
    title_end: int
    """The offset at which the title ends."""
    graph: Graph
    restart: Array
    ranks: Array
    cosines: Array
    mentions: Mentions
    candidates: Array
    shortlist: Array
    """The rows of the candidates that are worth scoring."""


@step
def gather(
    chars: Array,
    tokens: Array,
    title_end: int,
    entries: Array,
    vectors: Array,
    corpus: Corpus,
    settings: Settings,
) -> Evidence:
    """Rank the words of one tagged text, and find its candidates."""
    graph = build_graph(tokens, corpus.terms)
    ranks = weights = restart(graph.nodes, corpus, settings)
    if settings.method != TFIDF:
        ranks = walk(graph, weights, settings.damping, settings.window, settings.directed)
    mentions = find_mentions(tokens)
    candidates = find_candidates(tokens, mentions, not settings.fitted)
    find_aliases(chars, tokens, mentions, candidates)
    rows, hashes = np.empty(len(candidates), np.int64), np.empty((len(candidates), 3), np.uint64)
    rows = rows[: _shortlist(tokens, mentions, candidates, entries, corpus.terms, rows, hashes)]
    cosines = similarities(tokens, graph.nodes, vectors)
    return Evidence(tokens, title_end, graph, weights, ranks, cosines, mentions, candidates, rows)


@leaf
def _shortlist(
    tokens: Array,
    mentions: Mentions,
    candidates: Array,
    entries: Array,
    terms: Array,
    rows: Array,
    hashes: Array,
) -> int:
    """Fill `rows` with the candidates that could be keyphrases, and look each up. Returns how many."""
    count = 0
    for index in range(len(mentions.phrases)):
        row = mentions.phrases[index].candidate
        if row >= 0 and _stands_alone(candidates[row], index, tokens):
            at, size = candidates[row].at, candidates[row].size
            hashes[count, 0] = tk.phrase_stem(tokens[at : at + size])
            hashes[count, 1] = mentions.phrases[index].key if 1 < size <= _LONGEST_ENTRY else ZERO
            rows[count], count = row, count + 1
    for at in range(count):
        hashes[at, 2] = peek(terms, hashes[at, 0]) ^ peek(entries, hashes[at, 1])
    kept = 0
    for at in range(count):
        candidate, term = candidates[rows[at]], terms[find(terms, hashes[at, 0])]
        candidate.commonness, candidate.repeated = term.commonness, term.repeated
        candidate.rules = lx.rules(entries, hashes[at, 1]) if hashes[at, 1] else 0
        rows[kept] = rows[at]
        kept += _is_phrase(candidate, tokens)
    return kept


@leaf
def _is_phrase(candidate: Record, tokens: Array) -> bool:
    """A piece of a name is none, nor are two phrases that "of" links once, unless they are known."""
    is_known = candidate.size > 1 and (candidate.commonness > 0 or candidate.rules & _NOUNS != 0)
    first = tokens[candidate.at]
    is_name = candidate.capitalised > 0 and (tk.is_capitalised(first) or tk.is_name_like(first))
    is_piece = candidate.fragments == candidate.count
    is_accident = candidate.is_linked and candidate.count + candidate.aliased == 1 and not is_name
    return is_known or not (is_piece or is_accident) or is_kept(candidate, tokens)


@leaf
def _stands_alone(candidate: Record, phrase: int, tokens: Array) -> bool:
    if is_kept(candidate, tokens):
        return True
    if candidate.is_weak or candidate.alias >= 0 or candidate.titles == candidate.count:
        return False
    if candidate.size == 1 and candidate.absorbed == candidate.lowercase == candidate.count:
        word, after = tokens[candidate.at], tokens[candidate.at + 1]
        if (word.flags | after.flags) & tk.FOLLOWS_HEAD:  # The text has "taux" only in "taux d'intérêt".
            return False
    if candidate.count + candidate.aliased > 1:
        return True
    return not candidate.fragments and (candidate.first <= LATE_TOKEN or phrase <= LATE_PHRASE)


@leaf
def is_kept(candidate: Record, tokens: Array) -> bool:
    """Whether a candidate is exactly a phrase on the user's `keep` list."""
    if not tokens[candidate.at].flags & tk.KEPT:
        return False
    for at in range(candidate.at + 1, candidate.at + candidate.size):
        if tokens[at].flags & (tk.KEPT | tk.BOUND) != tk.KEPT | tk.BOUND:
            return False
    return True
