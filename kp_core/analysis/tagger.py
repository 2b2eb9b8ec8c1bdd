"""The fast tagger: a greedy linear model over hashed features, distilled from spaCy.

Models store its weights by the hashes of these features, so a change to a feature needs a new model format.
"""

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.compiled import Array, Hash, Record, inline, int64, leaf
from kp_core.tables import ZERO

FEATURES = 21
_TEXT_BITS, _DICTIONARY_BITS = 17, 15
TEXT_ROWS = 1 << _TEXT_BITS
ROWS = TEXT_ROWS + (1 << _DICTIONARY_BITS)
"""The weights are uint64 [ROWS]. A row holds one byte for each tag: its weight, plus a constant. The rows
from TEXT_ROWS on are for the features that draw on a dictionary."""

_EVEN_BYTES = np.uint64(0x00FF00FF00FF00FF)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_DOUBTS = tk.OPENS | tk.HEADLINE | tk.HYPHENATED
_MAY_HAVE_VERB, _AT_STOP, _AT_PUNCTUATION, _AT_CONJUNCTION, _AT_VERB = 1, 2, 4, 6, 8


@leaf
def tag(tokens: Array, weights: Array, entries: Array) -> None:
    """Tag the words that the lexicon left UNTAGGED, from left to right."""
    look_ahead(tokens)
    behind = 0
    for at in range(1, len(tokens) - 1):
        behind = clause_state(tokens[at - 1], behind)
        if tokens[at].tag != tags.UNTAGGED:
            continue
        even: Hash = ZERO
        odd: Hash = ZERO  # Each holds the scores of four tags, sixteen bits apiece.
        for row in feature_rows(tokens, at, behind, entries):
            even += weights[row] & _EVEN_BYTES
            odd += (weights[row] >> np.uint64(8)) & _EVEN_BYTES
        best = 0
        for label in range(tags.COUNT):
            score = int64(odd if label & 1 else even) >> 16 * (label >> 1) & 0xFFFF
            best = max(best, score << 3 | label)
        tokens[at].tag = best & 7


@leaf
def look_ahead(tokens: Array) -> None:
    """Tag the words that are plainly names, and set each token's `ahead` to the `clause_state` after it."""
    state = 0
    for at in range(len(tokens) - 1, -1, -1):
        token = tokens[at]
        token.tag = tags.NAME if (token.tag == tags.UNTAGGED) & _is_plainly_name(token) else token.tag
        token.ahead = state
        state = clause_state(token, state)


@inline
def _is_plainly_name(token: Record) -> bool:
    is_never_noun = (token.tag_set == 1 << tags.NAME) | (token.traits & lx.KNOWN == 0)
    return tk.has_capital(token) & is_never_noun & (token.flags & _DOUBTS == 0)


@inline
def clause_state(token: Record, state: int) -> int:
    """Update, for one more token, the summary of a clause that is read in either direction.

    The summary says whether the reader last met a verb or the edge of a clause, and whether any word since
    then could be a verb. A clause that has no verb yet makes the next word likelier to be one.
    """
    edge = (
        _AT_STOP * (token.shape == tk.STOP)
        + _AT_PUNCTUATION * (token.shape == tk.PUNCTUATION)
        + _AT_CONJUNCTION * (token.traits & lx.CONJUNCTION != 0)
    )
    may_be_verb = (token.tag == tags.UNTAGGED) & tk.may_be(token, tags.VERB)
    return edge if edge else _AT_VERB if token.tag == tags.VERB else state | _MAY_HAVE_VERB * may_be_verb


@inline
def feature_rows(tokens: Array, at: int, behind: int, entries: Array) -> tuple[Hash, ...]:
    """The rows of weights for the word at an index, given the tags before it and their `clause_state`."""
    before, word, after = tokens[at - 1], tokens[at], tokens[at + 1]
    earlier, later = tokens[at - 1 - (before.shape != tk.STOP)], tokens[at + 1 + (after.shape != tk.STOP)]
    case = _case(word)
    symbols = word.flags & (tk.HYPHENATED | tk.DIGITS)
    form = tk.is_plural(word) << 7 | symbols << 1 | word.flags & tk.HEADLINE
    kind = int64(word.tag_set) << 8 | form
    next_kind = int64(after.tag_set) << 8 | tk.is_plural(after) << 7 | _case(after)
    previous = int64(before.tag) << 1 | tk.is_plural(before)
    clause = behind << 4 | word.ahead
    follows_small, precedes_small = _is_small(before), _is_small(after)
    style = (word.flags & (tk.LISTING | tk.HEADLINE | tk.OPENS)) << 1 | tk.is_plural(word)
    likely, next_likely = int64(word.likely) << 13 | style, int64(after.likely) << 4 | after.shape
    compounds = senses = 0
    if (before.flags | word.flags) & (tk.HEADLINE | tk.OPENS):  # Elsewhere the grammar is evidence enough.
        compounds = _is_compound(before, word, entries) << 1 | _is_compound(word, after, entries)
        senses = _sense(before) << 6 | _sense(word) << 3 | _sense(after)
    return (
        _row(0, word.form, 0),
        _row(1, word.form, before.tag),
        _row(2, word.form, case),
        _row(3, before.form, 0),
        _row(4, after.form, 0),
        _row(5, ZERO, ((word.tail & 0xFFFF) << 8 | case) << 8 | word.flags & tk.HYPHENATED),
        _row(6, ZERO, (word.tail & 0xFFFFFF) << 8 | before.tag),
        _row(7, ZERO, word.tail),
        _row(8, ZERO, kind << 16 | case << 8 | word.capitals // 20),
        _row(9, ZERO, kind << 16 | previous << 4 | earlier.tag),
        _row(10, ZERO, kind << 16 | next_kind),
        _row(11, ZERO, (next_kind << 8 | later.tag_set) << 8 | _case(later)),
        _row(12, ZERO, ((next_kind << 8 | case) << 8 | before.tag) << 8 | _case(before)),
        _row(13, before.form if follows_small else earlier.form, kind << 1 | follows_small),
        _row(14, after.form if precedes_small else np.uint64(after.tail & 0xFFFF), kind),
        _row(15, ZERO, (kind << 8 | clause) << 8 | previous),
        _row(16, after.form if precedes_small else ZERO, (previous << 8 | clause) << 8 | form),
        _dictionary_row(17, (likely << 9 | next_likely) << 5 | previous),
        _dictionary_row(18, ((int64(word.likely) << 5 | after.likely) << 5 | later.likely) << 4 | behind),
        _dictionary_row(19, ((style << 2 | compounds) << 5 | previous) << 4 | behind),
        _dictionary_row(20, (style << 9 | senses) << 1 | tk.is_nominal(before)),
    )


@inline
def _is_small(token: Record) -> bool:
    """Whether a token is tagged, and as neither a verb nor part of a phrase."""
    return (token.tag == tags.NUMBER) | (token.tag == tags.DETERMINER) | (token.tag == tags.OTHER)


@inline
def _case(token: Record) -> int:
    """A token's shape. In a headline, which hides that, it is what the lexicon expects instead."""
    guess = 16 + (2 if not token.traits & lx.KNOWN else int64(token.capitals > 50))
    is_hidden = (token.flags & tk.HEADLINE != 0) & tk.is_word(token) & (token.shape != tk.MIXED)
    return guess if is_hidden else token.shape + 32 * (token.flags & tk.OPENS)


@inline
def _sense(token: Record) -> int:
    is_product, is_person = token.traits & lx.PRODUCT != 0, token.traits & lx.PERSON != 0
    return is_product << 2 | is_person << 1 | tk.is_name_like(token)


@inline
def _is_compound(left: Record, right: Record, entries: Array) -> int:
    """Whether the lexicon has two words as one noun."""
    if not tk.is_word(left) or not right.traits & lx.COMMON:
        return 0
    return int(lx.rules(entries, tk.append_key(left.key, right)) & lx.COMPOUND != 0)


@inline
def _row(feature: int, word: Hash, detail: int) -> Hash:
    return (word + np.uint64(detail << 5 | feature) * _MIXER) * _MIXER >> np.uint64(64 - _TEXT_BITS)


@inline
def _dictionary_row(feature: int, detail: int) -> Hash:
    return np.uint64(TEXT_ROWS) + (_row(feature, ZERO, detail) >> np.uint64(_TEXT_BITS - _DICTIONARY_BITS))
