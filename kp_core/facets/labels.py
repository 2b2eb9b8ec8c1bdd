"""The label of a value that the model has not seen written. It follows from the value alone, so that every
document gets the same one.
"""

from collections.abc import Sequence

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import BLANK, HYPHEN, decode, encode
from kp_core.analysis.keys import END, spelling_hash
from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array, kernel, leaf
from kp_core.tables import find

_UPPER = np.array([ord(it.upper()[0]) for it in map(chr, range(0x2000))], np.uint32)


def guess_labels(values: Sequence[str], lexicon: Lexicon) -> list[str]:
    """A label for each value."""
    return decode(_label_lines(encode("\n".join([*values, ""])), lexicon)).split("\n")[: len(values)]


@kernel
def _label_lines(lines: Array, lexicon: Lexicon) -> Array:
    labels, start = lines.copy(), 0
    for end in range(len(lines)):
        if lines[end] == END:
            _capitalise(labels, start, end, lexicon)
            start = end + 1
    return labels


@leaf
def _capitalise(chars: Array, start: int, end: int, lexicon: Lexicon) -> None:
    is_name = lx.rules(lexicon.entries, spelling_hash(chars, start, end)) & lx.NAME != 0
    for is_writing in (False, True):
        first = start
        for stop in range(start, end + 1):
            if stop == end or chars[stop] == BLANK or chars[stop] == HYPHEN:
                word = lexicon.words[find(lexicon.words, spelling_hash(chars, first, stop))]
                is_capitalised = word.capitals >= tk.NAME_LIKE or not word.traits & lx.KNOWN
                is_name |= is_capitalised and word.likely & 7 != tags.ADJECTIVE
                is_small = word.traits & (lx.FUNCTION | lx.PARTICLE) != 0 and first > start
                if is_writing and (is_capitalised or is_name) and not is_small and chars[first] < len(_UPPER):
                    chars[first] = _UPPER[chars[first]]
                first = stop + 1
