"""The user's lists: blocked phrases, synonyms, and phrases to keep whole."""

from typing import NamedTuple

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.noise import code_end
from kp_core.compiled import Array, Hash, Record, leaf
from kp_core.tables import ZERO, find, frozen

KEEP, SYNONYM, BLOCK = 1, 2, 3
_TRAITS = lx.KNOWN | lx.HAS_JOINT

LISTED = np.dtype(
    [
        ("key", "u8"),  # The `phrase_key` of what is listed.
        ("action", "u1"),
        ("row", "i4"),  # For a synonym, the row of the spellings that holds its target,
        ("target", tk.TOKEN),  # that target as one token,
        ("first_word", "u8"),  # and the keys of the target's first and last words.
        ("last_word", "u8"),
    ],
    align=True,
)


class Lists(NamedTuple):
    """Read-only tables, as compiled code takes them."""

    phrases: Array
    """Table of LISTED."""
    spellings: Array
    """uint32 [phrases, longest]: keys as code points, padded with zeros."""
    longest: int
    """The most tokens that a mention of a listed phrase can have; zero when nothing is listed."""


NO_LISTS = Lists(frozen(np.zeros(1, LISTED)), frozen(np.zeros((1, 1), np.uint32)), 0)


@leaf
def apply_lists(chars: Array, tokens: Array, bounds: Array, lists: Lists) -> None:
    """Apply the lists to the tagged texts of a batch. Works in place, on `bounds` too.

    The longest mention wins. That of a synonym or a blocked phrase becomes one token.
    """
    count = at = 0
    for text in range(1, len(bounds)):
        while at < bounds[text]:
            size, slot = _match(tokens[at : min(at + lists.longest, bounds[text])], lists.phrases)
            listed = lists.phrases[slot]
            action = listed.action if size else 0
            if action == SYNONYM:
                before, after = tokens[count - 1], tokens[at + size]
                if _repeats(before, listed.first_word, tokens[at]):
                    tokens[at].start, count = before.start, count - 1
                elif _repeats(after, listed.last_word, tokens[at + size - 1]):
                    size += 1
                elif _would_garble(before, tokens[at : at + size], after, listed):
                    action = 0
            if action == KEEP:
                _keep(chars, tokens[at : at + size])
            tokens[count] = tokens[at]
            if action == SYNONYM or action == BLOCK:
                _replace(tokens[count], _end(chars, tokens[at + size - 1]), listed)
                at += size - 1
                _unbind(tokens, count, at + 1)
            count, at = count + 1, at + 1
        bounds[text] = count


@leaf
def _repeats(neighbour: Record, added: Hash, edge: Record) -> bool:
    """Whether the text already has a word that a synonym would add: "Tory party", "conservative party"."""
    return tk.is_word(neighbour) and neighbour.key == added and edge.key != added and not neighbour.entry


@leaf
def _unbind(tokens: Array, replaced: int, following: int) -> None:
    """What is left of a name on each side of a replaced mention is a name no more."""
    while tokens[replaced].flags & tk.BOUND:
        tokens[replaced].flags &= ~tk.BOUND
        replaced -= 1
    while tokens[following].flags & tk.BOUND:
        tokens[following].flags &= ~tk.BOUND
        following += 1


@leaf
def _match(ahead: Array, phrases: Array) -> tuple[int, int]:
    """The size and slot of the longest listed phrase that the tokens start with; size zero for none."""
    key, size, found = ZERO, 0, 0
    for at in range(len(ahead)):
        token = ahead[at]
        if not token.key_length and not (at and token.shape == tk.POSSESSIVE):
            break
        key = tk.append_key(key, token)
        if key == ZERO:  # A NUL character, whose hash is that of no text.
            break
        slot = find(phrases, key)
        is_inside_kept = ahead[0].flags & tk.KEPT != 0 and phrases[slot].action != BLOCK
        if phrases[slot].key != ZERO and token.shape != tk.POSSESSIVE and not is_inside_kept:
            size, found = at + 1, slot
    return size, found


@leaf
def _would_garble(before: Record, mention: Array, after: Record, listed: Record) -> bool:
    """Whether a mention is part of something else: "Peter Smith" is not "Peter Jane Smith"."""
    first, last = mention[0], mention[len(mention) - 1]
    is_apart = before.traits & (lx.VAGUE | lx.PERSON) != 0 or first.flags & tk.BREAKS != 0
    is_modified = tk.is_nominal(before) and not is_apart
    grows_left = listed.last_word == last.key and listed.first_word != first.key
    grows_right = listed.first_word == first.key and listed.last_word != last.key
    ends_name = first.shape == tk.CAPITALISED and tk.is_capitalised(first) and tk.is_name_like(before)
    is_bound = (first.flags | after.flags) & tk.BOUND != 0 and after.shape != tk.POSSESSIVE
    if listed.target.key == listed.key:
        return False
    return is_bound or (is_modified and (grows_left or ends_name)) or (grows_right and tk.is_noun(after))


@leaf
def _end(chars: Array, token: Record) -> int:
    """Where a mention ends. The noise "example.com," has taken its comma along."""
    if token.shape != tk.NOISE:
        return token.end
    return max(code_end(chars, token.start, token.end), token.start + 1)


@leaf
def _replace(token: Record, end: int, listed: Record) -> None:
    target = listed.target
    token.end, token.entry, token.traits, token.cut, token.ending = end, listed.row + 1, _TRAITS, 0, 0
    token.stem, token.stem_length = target.stem, target.stem_length
    token.key, token.key_length = target.key, target.key_length
    token.vector, token.frequency, token.letters = target.vector, target.frequency, max(target.letters, 2)
    token.flags &= tk.OPENS | tk.HEADLINE | tk.BREAKS | tk.BOUND | tk.OWN_SYNTAX | tk.SEGMENT
    if listed.action == BLOCK:
        token.tag, token.shape = tags.OTHER, tk.NOISE
    else:
        token.tag = token.tag if tk.is_noun(token) else tags.NOUN
        token.shape = token.shape if tk.is_word(token) else tk.MIXED


@leaf
def _keep(chars: Array, phrase: Array) -> None:
    """Bind a phrase, and change only the tags that would stop it from being one."""
    for at in range(len(phrase)):
        token = phrase[at]
        token.flags = token.flags & ~tk.BREAKS | tk.KEPT | tk.BOUND if at else token.flags | tk.KEPT
        token.flags &= ~tk.TRAILS if at == 0 else 0xFFFF
        is_edge = at == 0 or at == len(phrase) - 1
        if is_edge and not tk.is_word(token):
            token.end, token.shape = _end(chars, token), tk.MIXED
        if at == len(phrase) - 1 and not tk.is_noun(token):
            token.tag = tags.NOUN
        elif not tk.is_nominal(token) and (at == 0 or token.tag == tags.VERB):
            token.tag = tags.PARTICIPLE
