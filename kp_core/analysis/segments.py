"""Words of the languages that are written without spaces, cut where a segmenter says that they start."""

from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.lexicon import Lexicon
from kp_core.analysis.words import identify, word_hash
from kp_core.compiled import Array, Record, leaf

_LONGEST = 16
"""A longer word is noise."""
_LETTERS = 3
"""A character says about as much as this many letters."""
_COMMON = 50
"""The `frequency` from which a word of one character says nothing by itself, like a single letter."""


@leaf
def split_runs(chars: Array, taught: Array, lexicon: Lexicon, tokens: Array, first: int, count: int) -> int:
    """Replace each UNSPACED token of `tokens[first:count]` by its words, and return the new count.

    A word starts at each offset that `taught` has a tag for.
    """
    total = count
    for index in range(first, count):
        run = tokens[index]
        for at in range(run.start + 1, run.end if run.shape == tk.UNSPACED else 0):
            total += taught[at] != tags.UNTAGGED
    free = total
    for index in range(count - 1, first - 1, -1):  # From the end, so that no token is lost to a later one.
        start, end, is_run = tokens[index].start, tokens[index].end, tokens[index].shape == tk.UNSPACED
        for at in range(end - 1 if is_run else start, start - 1, -1):
            if at == start or taught[at] != tags.UNTAGGED:
                free -= 1
                tokens[free] = tokens[index]
                if is_run:
                    _make_word(chars, tokens[free], at, end, lexicon)
                end = at
    return total


@leaf
def _make_word(chars: Array, token: Record, start: int, end: int, lexicon: Lexicon) -> None:
    token.start, token.end, token.shape = start, end, tk.NOISE
    if end - start <= _LONGEST:
        token.shape, token.flags = tk.LOWERCASE, tk.SEGMENT
        token.form, token.stem_length = word_hash(chars, start, end)
        token.key, token.stem, token.key_length = token.form, token.form, token.stem_length
        identify(chars, token, start, lexicon)
        is_letter = end - start == 1 and not 0 < token.frequency < _COMMON
        token.letters = 1 if is_letter else _LETTERS * (end - start)
