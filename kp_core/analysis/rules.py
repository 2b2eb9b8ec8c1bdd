"""Rules that overrule either tagger, where the kind of word or its place leaves little doubt."""

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import ALNUM, AMPERSAND, BRACKET, DIGIT, HYPHEN, fold, kind, word_end
from kp_core.analysis.lexicon import Lexicon
from kp_core.analysis.words import joint_rule, traits_of
from kp_core.compiled import Array, Record, inline, leaf
from kp_core.tables import ZERO

_LABEL_TOKENS = 6
_EVIDENCE_TOKENS = 400
_AMPERSAND, _BRACKET = map(np.uint64, (AMPERSAND, BRACKET))
_SPECIAL = lx.UNIT | lx.HONORIFIC | lx.ENDS_LOAN


@leaf
def correct_tags(chars: Array, tokens: Array, lexicon: Lexicon) -> None:
    """Correct the tags of one text, and flag the pairs of words that count as one."""
    for at in range(1, len(tokens) - 1):
        before, token, after = tokens[at - 1], tokens[at], tokens[at + 1]
        if (before.traits & lx.HAS_JOINT != 0) & tk.is_nominal(token):
            rule = joint_rule(lexicon.entries, before.form, token.stem, token.stem_length)
            token.flags |= tk.FUSED if rule & (lx.SOLID_RULE | lx.HYPHEN_RULE) else 0
        if _is_ordinary(token):
            continue
        if not tk.is_word(token):
            token.tag = tags.NUMBER if token.shape == tk.NUMERAL else tags.OTHER
        elif _is_measure(chars, tokens, at, lexicon.words):
            token.tag = tags.NUMBER
        elif token.traits & lx.ENDS_LOAN and _is_loan(before, token, lexicon.entries):
            before.tag, before.traits, token.tag = tags.ADJECTIVE, lx.KNOWN, tags.ADJECTIVE
            token.flags |= tk.BOUND
        elif token.traits & lx.HONORIFIC and token.shape != tk.LOWERCASE and not tk.is_acronym(token):
            token.tag = tags.OTHER
        elif token.traits & lx.FUNCTION and _is_also_name(before, token, after):
            token.tag, token.traits = tags.NAME, lx.KNOWN | token.traits & lx.PLACE
        elif token.traits & lx.FUNCTION:
            token.tag = tags.OTHER if tk.is_nominal(token) else token.tag
        elif token.shape != tk.LOWERCASE:
            _correct_capitalised(before, token, after)
        elif token.flags & tk.DIGITS and token.tag == tags.NUMBER and kind(chars, token.start) != DIGIT:
            token.tag = tags.NOUN  # "node.js"
    _correct_openings(tokens)
    if len(tokens) <= _LABEL_TOKENS:
        _find_noun_in_label(tokens)


@inline
def _is_ordinary(token: Record) -> bool:
    """Whether no rule concerns a token, which is so for most."""
    is_misplaced = tk.is_nominal(token) & (token.traits & lx.FUNCTION != 0)
    is_special = (token.traits & _SPECIAL != 0) | (token.flags & tk.DIGITS != 0)
    is_plain = (token.shape == tk.LOWERCASE) | (token.tag == tags.OTHER) & tk.is_punctuation(token)
    return is_plain & (not is_misplaced) & (not is_special)


@leaf
def _is_measure(chars: Array, tokens: Array, at: int, words: Array) -> bool:
    """Whether a word is a unit beside its number, or holds both: "500 mg", "Size 8", "12-cup"."""
    before, token, after = tokens[at - 1], tokens[at], tokens[at + 1]
    if token.flags & tk.DIGITS and kind(chars, token.start) == DIGIT:
        unit = token.start
        while unit < token.end and (kind(chars, unit) == DIGIT or not kind(chars, unit) & ALNUM):
            unit += 1
        is_symbol = word_end(chars, unit) - unit == 1 and fold(chars, unit - 1) != HYPHEN  # "3M", "5G".
        return not is_symbol and traits_of(chars, unit, word_end(chars, unit), words) & lx.UNIT != 0
    if not token.traits & lx.UNIT or (tk.is_capitalised(token) and tk.is_capitalised(after)):
        return False
    follows_number = before.tag == tags.NUMBER and (before.shape == tk.NUMERAL or not tk.is_nominal(after))
    is_rate = (
        before.tag == tags.OTHER and tk.is_word(before) and tokens[at - 2].tag == tags.NUMBER
    )  # "5 per cent"
    is_quantity = is_rate or (follows_number and not (before.traits & lx.UNIT and token.letters > 2))
    return is_quantity or (after.shape == tk.NUMERAL and token.flags & tk.HEADLINE != 0 and token.letters > 3)


@leaf
def _is_loan(left: Record, right: Record, entries: Array) -> bool:
    return lx.rules(entries, tk.append_key(tk.append_key(ZERO, left), right)) & lx.LOAN != 0


@leaf
def _is_also_name(before: Record, token: Record, after: Record) -> bool:
    """Whether a function word is a name here: "the US", "Theresa May", "vitamin A", "Formula One"."""
    is_dotted, follows_name = token.flags & tk.DOTTED != 0, tk.has_capital(before) and tk.is_noun(before)
    if token.traits & lx.ALSO_NAME and token.shape == tk.CAPITALS:
        return is_dotted or not token.flags & tk.HEADLINE or tk.is_noun(token)
    if not tk.is_capitalised(token):
        return False
    if token.traits & lx.ALSO_NAME and token.letters == 1:
        return tk.is_noun(before) and (tk.is_noun(token) or is_dotted)
    if token.traits & lx.ALSO_NAME:
        return follows_name and tk.is_noun(token)
    is_last = not tk.has_capital(after) and not tk.is_nominal(after) and after.tag != tags.DETERMINER
    may_end_name = token.tag != tags.DETERMINER and token.letters > 2
    return (follows_name or before.form == _AMPERSAND) and is_last and may_end_name


@leaf
def _correct_capitalised(before: Record, token: Record, after: Record) -> None:
    precedes_name = tk.is_capitalised(after) or (tk.has_capital(after) and after.capitals > 95)
    is_defined = before.form == _BRACKET and tk.is_acronym(token)
    if token.traits & lx.DATE and before.shape == tk.LOWERCASE and tk.is_noun(before):
        token.tag = tags.OTHER  # "the meeting Tuesday"
    elif token.traits & lx.VAGUE and (tk.is_capitalised(token) or (precedes_name and token.capitals >= 20)):
        token.traits &= ~lx.VAGUE  # "New York"
        token.tag = tags.NAME
    elif after.shape == tk.NUMERAL and _is_order(token):
        token.tag = tags.VERB
    elif token.shape == tk.MIXED or token.flags & (tk.DIGITS | tk.DOTTED) or is_defined:
        token.tag = token.tag if tk.is_nominal(token) and token.flags & tk.HYPHENATED else tags.NAME
    elif not tk.is_nominal(token) and tk.is_capitalised(token) and before.shape != tk.PUNCTUATION:
        is_in_name = tk.is_capitalised(before) or tk.is_capitalised(after)  # "Six Nations"
        token.tag = tags.NAME if is_in_name else token.tag


@inline
def _is_order(word: Record) -> bool:
    """Whether a word before a number tells the reader what to do: "Add 2 eggs", unlike "Apollo 11"."""
    opens_prose = word.flags & (tk.OPENS | tk.HEADLINE) == tk.OPENS
    return opens_prose and word.likely & 7 == tags.VERB and not tk.is_name_like(word)


@leaf
def _correct_openings(tokens: Array) -> None:
    """A title or a first word is hard to tag: "Heat pumps in winter". The text may show the pair as nouns."""
    in_title = True
    for at in range(1, min(len(tokens) - 1, _EVIDENCE_TOKENS)):
        token = tokens[at]
        in_title &= token.shape != tk.STOP
        is_hard = in_title | (token.flags & tk.OPENS != 0)
        if is_hard & (token.tag == tags.VERB) & (token.traits & lx.FUNCTION == 0):
            token.tag = _tag_elsewhere(tokens, at)


@leaf
def _tag_elsewhere(tokens: Array, at: int) -> int:
    """The tag that a verb has where it stands in a phrase beside one of the same neighbours, if it does."""
    for other in range(1, min(len(tokens) - 1, _EVIDENCE_TOKENS)):
        if tokens[other].key == tokens[at].key and tk.is_nominal(tokens[other]):
            for side in (-1, 1):
                neighbour = tokens[other + side]
                if neighbour.key == tokens[at + side].key and tk.is_nominal(neighbour):
                    return tokens[other].tag
    return tags.VERB


@leaf
def _find_noun_in_label(tokens: Array) -> None:
    """A label of a few words names something, even if the tagger saw no noun: "Running", "Wireless"."""
    for at in range(1, len(tokens) - 1):
        token = tokens[at]
        is_small = token.traits & lx.FUNCTION != 0 or token.tag == tags.NUMBER
        if tk.is_noun(token) or is_small or token.shape == tk.STOP:
            return
    for at in range(1, len(tokens) - 1):
        if tk.is_word(tokens[at]):
            tokens[at].tag = tags.NOUN
