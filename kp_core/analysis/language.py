"""Which sentences of a text are in the model's language.

Each word has a `foreignness`, from how much commoner it is in some other language. A text borrows foreign
words far more readily than a foreign text borrows its grammar, so a native word outweighs several foreign
ones. Names and unknown words are no evidence, because terse text is full of them.
"""

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.words import FOREIGN_WORD
from kp_core.compiled import Array, Record, inline, int64, kernel, leaf

_PROOF = 3 * FOREIGN_WORD // 2
"""The evidence that makes a sentence foreign, or with the other sign, native."""
_KIND = lx.KNOWN | lx.PROPER
LEAST_SHARE = 0.25
"""A text with a smaller native share than this is in another language."""


@leaf
def drop_foreign(tokens: Array) -> float:
    """Keep foreign sentences out of phrases, and return the native share of the text, from 0 to 1.

    The share counts the tokens of the sentences that have evidence either way. In a text that is partly
    foreign, a sentence without such evidence is dropped too.
    """
    native = foreign = first = evidence = total = 0
    for at in range(1, len(tokens)):
        evidence += _evidence(tokens[at])
        if tokens[at].shape == tk.STOP:
            foreign += max(at - first, evidence // FOREIGN_WORD) * (evidence >= _PROOF)
            native += (at - first) * (evidence <= -_PROOF)
            first, total, evidence = at, total + evidence, 0
    if not foreign:
        return 0.0 if total >= _PROOF and not native else 1.0
    _drop(tokens, 1 - _PROOF if 4 * foreign > native else _PROOF)
    return native / (native + foreign)


@kernel
def familiarities(tokens: Array, bounds: Array) -> Array:
    """For each scanned text, the sum of its words' frequencies, less what speaks for another language.

    Frequencies are logarithms, so to choose the language with the highest sum is naive Bayes.
    """
    sums = np.zeros(len(bounds) - 1, np.int64)
    for text in range(len(sums)):
        for at in range(bounds[text], bounds[text + 1]):
            token = tokens[at]
            sums[text] += -2 * int64(token.foreignness) if token.foreignness > 0 else int64(token.frequency)
    return sums


@inline
def _evidence(token: Record) -> int:
    """A capital inside a sentence suggests a name, so such a word counts for less."""
    if token.shape == tk.UNSPACED:
        return FOREIGN_WORD * ((token.end - token.start + 1) // 2)
    is_foreign, is_inner = token.foreignness > 0, tk.has_capital(token) & (token.flags & tk.OPENS == 0)
    is_name = tk.has_capital(token) & (token.capitals >= tk.NAME_LIKE) & (token.traits & _KIND == lx.KNOWN)
    is_halved = is_inner & (is_foreign | (token.flags & tk.HEADLINE == 0))
    return (int64(token.foreignness) >> is_halved) * (not is_name)


@leaf
def _drop(tokens: Array, least_evidence: int) -> None:
    first = evidence = 0
    for at in range(1, len(tokens)):
        evidence += _evidence(tokens[at])
        if tokens[at].shape == tk.STOP:
            for inside in range(first + 1, at if evidence >= least_evidence else first):
                tokens[inside].tag = tags.OTHER
                tokens[inside].flags &= ~tk.TRAILS
            first, evidence = at, 0
