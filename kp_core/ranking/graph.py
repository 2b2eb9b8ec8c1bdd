"""The word graph and the walk on it.

Nodes are a document's nouns and modifiers. No list of edges is built: a word's neighbours are a run
of the sequence of mentions, so what flows into it is a difference of two running sums.
"""

from typing import NamedTuple

import numpy as np

from kp_core.analysis import tokens as tk
from kp_core.compiled import Array, leaf, step
from kp_core.tables import find, intern, peek

NODE = np.dtype(
    [
        ("key", "u8"),
        ("count", "i4"),
        ("first", "i4"),
        ("commonness", "f4"),
        ("word", "u2"),
        ("repeated", "u2"),
    ]
)
"""A word: how many mentions it has, the token of the first, and the fields of its TERM."""

TOLERANCE = 1e-4
"""The walk stops when one step moves the ranks, which sum to at most 1, by less than this in all."""


class Graph(NamedTuple):
    """A document's words, and where they are."""

    nodes: Array
    """NODE, in order of first mention."""
    node_of: Array
    """For each token, its node; -1 for none."""
    mentions: Array
    """The node of each token that has one, in reading order."""
    positions: Array
    """The index of each mention's token."""


@step
def build_graph(tokens: Array, terms: Array) -> Graph:
    """Collect the nodes of one document's tokens, and look each up in the corpus."""
    node_of, positions = np.empty(len(tokens), np.int32), np.empty(len(tokens), np.int32)
    size = 0
    for at in range(len(tokens)):
        node_of[at], positions[size] = -1, at
        size += tk.is_nominal(tokens[at])
    nodes, mentions = np.empty(size, NODE), np.empty(size, np.uint32)
    slots = np.full(2 * size + 1, -1, np.int32)
    count = 0
    for mention in range(size):
        at = positions[mention]
        row = intern(slots, nodes, count, tokens[at].key)
        if row == count:
            nodes[row].key, nodes[row].count, nodes[row].first = tokens[at].key, 0, at
            count += 1
        nodes[row].count += 1
        node_of[at] = mentions[mention] = row
    peeked = np.empty(count, np.uint64)
    for row in range(count):
        peeked[row] = peek(terms, tokens[nodes[row].first].stem)
    for row in range(count):
        term = terms[find(terms, tokens[nodes[row].first].stem)]
        nodes[row].word, nodes[row].commonness, nodes[row].repeated = (
            term.word,
            term.commonness,
            term.repeated,
        )
    return Graph(nodes[:count], node_of, mentions, positions[:size])


@step
def walk(graph: Graph, restart: Array, damping: float, window: int, directed: bool) -> Array:
    """Solve R(i) = λ Σ_j e(j,i) / Out(j) R(j) + (1 - λ) P(i), for the restart distribution P.

    e(j,i) counts mentions of j fewer than `window` tokens before i, or also after it unless `directed`.
    No word has an edge to itself, and a word without edges passes nothing on.
    """
    mentions, size = graph.mentions, len(graph.nodes)
    first, last = np.empty(len(mentions), np.uint32), np.empty(len(mentions), np.uint32)
    loops, shares = np.zeros(size, np.float64), np.zeros(size, np.float64)
    _link(graph, window, directed, first, last, loops, shares)
    ranks, inflow = np.empty(size, np.float64), np.empty(size, np.float64)
    outflow, sums = np.empty(size, np.float64), np.zeros(len(mentions) + 1, np.float64)
    for node in range(size):
        shares[node] = damping / shares[node] if shares[node] else 0.0
        ranks[node] = graph.nodes[node].count / len(mentions)  # Any start converges; this one is close.
    change = 1.0
    while change > TOLERANCE:
        for node in range(size):
            outflow[node] = ranks[node] * shares[node]
            inflow[node] = (1.0 - damping) * restart[node] - loops[node] * outflow[node]
        total = 0.0
        for mention in range(len(mentions)):
            total += outflow[mentions[mention]]
            sums[mention + 1] = total
        for mention in range(len(mentions)):
            inflow[mentions[mention]] += sums[last[mention]] - sums[first[mention]]
        change = 0.0
        for node in range(size):
            change += abs(inflow[node] - ranks[node])
            ranks[node] = max(inflow[node], 0.0)
    return ranks


@leaf
def _link(
    graph: Graph, window: int, directed: bool, first: Array, last: Array, loops: Array, out: Array
) -> None:
    """Find the mentions `first:last` that flow into each, and each node's self-edges and Out."""
    mentions, positions = graph.mentions, graph.positions
    low = high = 0
    for mention in range(len(mentions)):
        while positions[mention] - positions[low] >= window:
            low += 1
        while high < len(mentions) and positions[high] - positions[mention] < window:
            high += 1
        node, repeats = mentions[mention], 0
        for other in range(mention + 1, high):
            repeats += mentions[np.uint64(other)] == node
        first[mention] = low
        if directed:
            last[mention] = mention
            loops[node] += repeats
            out[node] += high - mention - 1 - repeats
        else:
            last[mention] = high
            loops[node] += 2 * repeats + 1
            out[node] += high - low - 1 - 2 * repeats
