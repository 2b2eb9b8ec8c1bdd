"""Finding phrases: every run of modifiers and nouns that ends in a noun, and every place where it stands.

Where a language puts the noun first, `analysis/syntax.py` has flagged what follows it, and a phrase may end
in an adjective. Unlike the parts of an English compound, both nouns of "usine de production" count as whole.
"""

from typing import NamedTuple

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import BLANK
from kp_core.analysis.keys import is_name_alone
from kp_core.analysis.names import is_full_name
from kp_core.compiled import Array, Record, inline, leaf, step
from kp_core.tables import BASE, ONE, ZERO, intern, power

LONGEST = 5
"""The most tokens in a phrase. Those that a name or the user's list binds to the one before do not count,"""
LONGEST_BOUND = 32
"""up to this many in all."""
AS_NAME = ONE
"""Is added to the key of a plural that is a name, so that "Teams" is not counted with "team"."""
_TIMES = lx.FILLER | lx.DATE | lx.GENERIC

PHRASE = np.dtype(
    [
        ("key", "u8"),
        ("count", "i4"),  # Its mentions,
        ("wholes", "i4"),  # and those of them that are `is_whole`.
        ("shorter", "i4"),  # The phrases without its first word and without its last; -1 for none.
        ("trimmed", "i4"),
        ("absorbed", "i4"),  # The highest count of a phrase that has one word more.
        ("candidate", "i4"),  # Its row among the candidates; -1 if it is none.
    ]
)
MENTION = np.dtype([("phrase", "i4"), ("start", "i4"), ("size", "i2"), ("is_linked", "?"), ("is_weak", "?")])
"""A phrase at `tokens[start:start + size]`. It is linked if "of" or a possessive joins two phrases in it,
and weak if none of its words says anything."""


class Mentions(NamedTuple):
    """The phrases of one text."""

    phrases: Array
    """PHRASE, in the order of their first mentions."""
    places: Array
    """MENTION, by last token and then by size."""
    slots: Array
    """With which `intern` finds a phrase by its key."""


@step
def find_mentions(tokens: Array) -> Mentions:
    """Every mention of every phrase in the tagged tokens of one text. Mentions may nest and overlap."""
    most = reach = 0
    for at in range(len(tokens)):
        token = tokens[at]
        is_bound = token.flags & tk.BOUND != 0
        reach = min(reach + (not is_bound), LONGEST) * (tk.is_nominal(token) | _links(token) | is_bound)
        most += reach * _is_head(token)
    phrases, places = np.empty(most, PHRASE), np.empty(most, MENTION)
    slots = np.full(most + most // 2 + 1, -1, np.int32)
    count, mentions = _collect(tokens, phrases, places, slots, np.full(len(tokens), -1, np.int32))
    for row in range(count):
        for part in (phrases[row].shorter, phrases[row].trimmed):
            if part >= 0:
                phrases[part].absorbed = max(phrases[part].absorbed, phrases[row].count)
    return Mentions(phrases[:count], places[:mentions], slots)


@inline
def starts_phrase(before: Record, first: Record) -> bool:
    """Whether nothing that adds to the meaning of a mention stands before it."""
    is_apart = first.flags & (tk.BREAKS | tk.COMPLEMENT) != 0
    return (not tk.is_nominal(before)) | (before.traits & lx.VAGUE != 0) | is_apart


@inline
def ends_phrase(after: Record) -> bool:
    """Whether the token after a mention leaves it its head."""
    is_apart = after.flags & (tk.BREAKS | tk.FOLLOWS_HEAD) != 0
    return (not tk.is_noun(after)) | is_apart


@inline
def is_whole(tokens: Array, start: int, end: int) -> bool:
    """Whether the mention `tokens[start:end]` is not just a part of a longer phrase."""
    return starts_phrase(tokens[start - 1], tokens[start]) & ends_phrase(tokens[end])


@inline
def is_weak(token: Record) -> bool:
    """Whether a word says nothing by itself."""
    is_letter = (token.letters == 1) & (token.flags & tk.DIGITS == 0)
    return ((token.traits & (lx.FILLER | lx.VAGUE | lx.DATE) != 0) | is_letter) & (token.flags & tk.KEPT == 0)


@leaf
def _collect(tokens: Array, phrases: Array, places: Array, slots: Array, started: Array) -> tuple[int, int]:
    """Grow mentions leftwards from each noun. `started[i]` is the last phrase that started at token `i`."""
    count = mentions = 0
    for last in range(1, len(tokens) - 1):
        head = tokens[last]
        if not _is_head(head) or tokens[last + 1].flags & tk.BOUND:
            continue
        key, shift, shorter, size, linked, weak = ZERO, ONE, -1, 0, False, True
        for start in range(last, max(last - LONGEST_BOUND, 0), -1):
            token, following = tokens[start], tokens[start + 1]
            is_bound = token.flags & tk.BOUND != 0
            size += not is_bound
            if size > LONGEST or (start < last and not _extends(tokens, start, last, linked)):
                break
            if key != ZERO and following.key_length > 0 and not following.flags & tk.FUSED:
                key, shift = np.uint64(BLANK) * shift + key, shift * BASE
            key, shift = token.key * shift + key, shift * power(token.key_length)
            if not tk.is_nominal(token):
                linked |= not token.flags & (tk.BOUND | tk.COMPLEMENT)
                continue
            weak &= is_weak(token) & (token.flags & tk.BOUND == 0)
            if token.flags & (tk.BOUND | tk.TRAILS) or token.shape == tk.NUMERAL:
                continue
            is_name = start == last and tk.is_plural(token) and is_name_alone(token)
            row = intern(slots, phrases, count, key + AS_NAME if is_name else key)
            phrase = phrases[row]
            if row == count:
                phrase.key, phrase.candidate = key + AS_NAME if is_name else key, -1
                phrase.count = phrase.wholes = phrase.absorbed = 0
                phrase.shorter, phrase.trimmed = -1 if linked else shorter, -1 if linked else started[start]
                count += 1
            phrase.count += 1
            phrase.wholes += is_whole(tokens, start, last + 1)
            place = places[mentions]
            place.phrase, place.start, place.size = row, start, last + 1 - start
            place.is_linked, place.is_weak = linked, weak
            started[start] = shorter = row
            mentions += 1
    return count, mentions


@inline
def _extends(tokens: Array, start: int, last: int, linked: bool) -> bool:
    """Whether a token can stand at the front of the mention that runs from the next one to `last`."""
    token, following = tokens[start], tokens[start + 1]
    if following.flags & tk.BOUND:
        return tk.is_nominal(token) or token.flags & tk.BOUND != 0
    if following.flags & tk.BREAKS:
        return False
    if tk.is_nominal(token):
        is_repeat = token.shape == tk.LOWERCASE and token.key == following.key
        precedes_time = following.traits & lx.VAGUE != 0 and tokens[start + 2].traits & _TIMES != 0
        return not is_repeat and not (tk.is_noun(token) and precedes_time)  # "the deal last year"
    if not _links(token) or token.flags & tk.BOUND:
        return False
    if token.flags & tk.COMPLEMENT or following.traits & (lx.LINK | lx.ARTICLE) == lx.LINK | lx.ARTICLE:
        return True
    if linked or not (tk.is_noun(tokens[start - 1]) or token.flags & tk.OWN_SYNTAX):
        return False
    follows_person = token.traits & lx.LINK != 0 and is_full_name(tokens[start - 2], tokens[start - 1])
    after = tokens[last + 1]
    return not follows_person and ends_phrase(after) and not after.flags & tk.FOLLOWS_HEAD


@inline
def _is_head(token: Record) -> bool:
    """A phrase ends in a noun, in an adjective that trails one, or in the 's of a name."""
    return tk.may_end_phrase(token) | ((token.shape == tk.POSSESSIVE) & (token.flags & tk.BOUND != 0))


@inline
def _links(token: Record) -> bool:
    return (token.traits & lx.LINK != 0) | (token.shape == tk.POSSESSIVE)
