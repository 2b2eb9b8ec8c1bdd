"""Many texts as flat arrays, analysed in one call."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import encode, unpack
from kp_core.analysis.language import drop_foreign
from kp_core.analysis.lexicon import SEGMENTED, Lexicon
from kp_core.analysis.lists import NO_LISTS, Lists, apply_lists
from kp_core.analysis.names import JOINT, MOST_JOINTS, mark_names
from kp_core.analysis.rules import correct_tags
from kp_core.analysis.scanner import scan
from kp_core.analysis.segments import split_runs
from kp_core.analysis.sentences import mark_sentences, mark_typed
from kp_core.analysis.syntax import mark_syntax
from kp_core.analysis.tagger import tag
from kp_core.analysis.tags import Labels
from kp_core.compiled import Array, kernel, leaf
from kp_core.languages import segmenter_of
from kp_core.tables import frozen

MARGIN = "\n" * 3
"""Stands around each text, so that the scanner can look to both sides without checking bounds."""

UNCHECKED, CHECKED, TYPED = range(3)
"""How a text is read: as being in the model's language; with a check of each sentence's language; or as a
phrase that someone typed."""
NO_TAGGER = frozen(np.zeros(0, np.uint64))
_NO_LABELS = np.zeros(0, np.uint8)


class Batch(NamedTuple):
    """Text `i` starts at `chars[offsets[i]]` and has `tokens[bounds[i]:bounds[i + 1]]`."""

    chars: Array
    offsets: Array
    tokens: Array
    bounds: Array
    native_shares: Array
    """Of each text: how much of it is in the model's language, from 0 to 1."""


def analyze(
    texts: Sequence[str],
    lexicon: Lexicon,
    tagger: Array,
    lists: Lists = NO_LISTS,
    modes: int | Sequence[int] = CHECKED,
    labels: Sequence[Labels] | None = None,
) -> Batch:
    """The tagged tokens of some plain texts. `modes` says how to read all of them, or each.

    A teacher's `labels` take the place of the tagger, as the segmenter's do in a language that has one. With
    NO_TAGGER and no labels the texts are only scanned, and words that the lexicon is unsure of stay UNTAGGED.
    """
    if lexicon.grammar.syntax & SEGMENTED and labels is None and len(tagger):
        labels = segmenter_of(unpack(lexicon.grammar.language)).label(texts)
    chars = encode(MARGIN.join(["", *texts, " "]))
    lengths = np.array([0, *map(len, texts)])
    taught = _NO_LABELS if labels is None else tags_by_offset(texts, labels)
    return Batch(
        chars,
        *_analyze(
            chars,
            lengths,
            np.array([modes] * len(texts) if isinstance(modes, int) else modes, np.int64),
            lexicon,
            tagger,
            taught,
            lists,
        ),
    )


def tags_by_offset(texts: Sequence[str], labels: Sequence[Labels]) -> Array:
    """For each character of a batch, the tag of the teacher's word that starts there; else UNTAGGED."""
    starts = np.cumsum([len(MARGIN), *(len(text) + len(MARGIN) for text in texts)]).tolist()
    taught = np.full(starts[-1] + 1, tags.UNTAGGED, np.uint8)
    for start, own in zip(starts, labels, strict=False):
        taught[[start + label[0] for label in own]] = [label[1] for label in own]
    return taught


@kernel
def _analyze(
    chars: Array, offsets: Array, modes: Array, lexicon: Lexicon, tagger: Array, taught: Array, lists: Lists
) -> tuple[Array, Array, Array, Array]:
    """The rest of a `Batch`. `offsets` comes in as zero and the length of each text.

    Each stage runs over all texts before the next, so that its tables stay in the processor's cache.
    """
    texts, most_tokens = len(modes), len(chars) + 2 * len(modes) + 1
    tokens = np.empty(most_tokens, tk.TOKEN)  # Only the part that gets written takes memory.
    bounds, shares = np.zeros(texts + 1, np.int64), np.ones(texts, np.float64)
    offsets[0] = len(MARGIN)
    for text in range(texts):
        offsets[text + 1] += offsets[text] + len(MARGIN)
        bounds[text + 1] = scan(chars, offsets[text], offsets[text + 1], lexicon, tokens, bounds[text])
        if lexicon.grammar.syntax & SEGMENTED and len(taught):
            bounds[text + 1] = split_runs(chars, taught, lexicon, tokens, bounds[text], bounds[text + 1])
        if modes[text] == TYPED:
            mark_typed(tokens[bounds[text] : bounds[text + 1]])
        else:
            mark_sentences(tokens[bounds[text] : bounds[text + 1]])
    joints = np.empty(MOST_JOINTS, JOINT)
    for text in range(texts if len(taught) or len(tagger) else 0):
        own = tokens[bounds[text] : bounds[text + 1]]
        if len(taught):
            _take_tags(own, taught)
        else:
            tag(own, tagger, lexicon.entries)
        correct_tags(chars, own, lexicon)
        if lexicon.grammar.syntax:
            mark_syntax(own, lexicon.grammar.syntax)
        mark_names(own, lexicon.entries, joints)
        if modes[text] == CHECKED:
            shares[text] = drop_foreign(own)
    if lists.longest:
        apply_lists(chars, tokens, bounds, lists)
    return offsets, tokens[: bounds[texts]], bounds, shares


@leaf
def _take_tags(tokens: Array, taught: Array) -> None:
    for at in range(len(tokens)):
        tag = taught[tokens[at].start] if tokens[at].shape != tk.STOP else tags.OTHER
        tokens[at].tag = tags.OTHER if tag == tags.UNTAGGED else tag
