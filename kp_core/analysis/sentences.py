"""Sentences: where they open, and whether their capitals mean anything."""

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.compiled import Array, leaf

_TITLE_TOKENS = 12


@leaf
def mark_sentences(tokens: Array) -> None:
    """Flag the first word of each sentence and every token of a headline, and ready titles for the tagger."""
    first = words = 0
    is_prose = False
    for at in range(len(tokens)):
        token = tokens[at]
        if token.shape == tk.STOP:
            if words >= 2 and not is_prose:
                _mark_headline(tokens[first:at])
            elif at - first <= _TITLE_TOKENS:
                _look_for_verb(tokens[first:at])
            first, words, is_prose = at + 1, 0, False
        elif not is_prose and (tk.is_word(token) or token.shape == tk.CONTRACTION):
            token.flags |= tk.OPENS if not words else 0
            words += 1
            stays_small = token.traits & (lx.FUNCTION | lx.PARTICLE | lx.UNIT) != 0 and token.tag != tags.VERB
            is_prose = token.shape == tk.LOWERCASE and not stays_small and not token.flags & tk.DIGITS


@leaf
def mark_typed(tokens: Array) -> None:
    """A phrase that someone types is read as in the middle of a sentence, unless it is in ALL CAPS."""
    shouted = words = 0
    for at in range(len(tokens)):
        words += tk.is_word(tokens[at])
        shouted += tokens[at].shape == tk.CAPITALS
    if shouted == words > 1:
        _mark_headline(tokens)


@leaf
def _look_for_verb(sentence: Array) -> None:
    """In a short sentence without a sure verb, even a usual noun may be one: "Judges name winner"."""
    for at in range(len(sentence)):
        if sentence[at].tag == tags.VERB:
            return
    for at in range(len(sentence)):
        if sentence[at].tag == tags.NOUN and tk.may_be(sentence[at], tags.VERB):
            sentence[at].tag = tags.UNTAGGED


@leaf
def _mark_headline(sentence: Array) -> None:
    flags = tk.HEADLINE
    for at in range(len(sentence)):
        token = sentence[at]
        is_code = token.flags & tk.DIGITS != 0 if token.shape != tk.NUMERAL else not token.flags & tk.DIGITS
        if is_code or (at and token.traits & lx.UNIT and sentence[at - 1].shape == tk.NUMERAL):
            flags |= tk.LISTING
    for at in range(len(sentence)):
        sentence[at].flags |= flags
