"""Where names start and end: "Department of Justice" is one, and "President Smith" is a title and a name.

A joint is a place where a name may go on over something that is not a capitalised word: a small word, an
ampersand, a number or 's. The lexicon and the capitals decide some joints, and the rest of the text others.
"""

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import AMPERSAND, COMMA
from kp_core.compiled import Array, Record, inline, int64, leaf

JOINT = np.dtype([("key", "u8"), ("first", "i4"), ("last", "i4"), ("verdict", "i4")], align=True)
"""The tokens from the word before a joint to the last one that it would join."""
MOST_JOINTS = 128
"""Only this many of a text's joints are compared with each other."""

_NO, _IF_ELSEWHERE, _IF_REPEATED, _IF_NEVER_APART, _YES = range(5)
"""Whether a joint is inside a name. It may be so if the same joint is elsewhere; if it is repeated, and its
first word never stands alone; or if just the last of these holds."""
_AMPERSAND, _COMMA, _PERCENT = map(np.uint64, (AMPERSAND, COMMA, ord("%")))
_ORDINARY = 50
"""A word that is capitalised in fewer than this percentage of its uses is hardly a name by itself."""
_SELDOM = 5
_RARE = 35
"""The `frequency` below which a word is a technical term, such as "interleukin"."""


@leaf
def mark_names(tokens: Array, entries: Array, joints: Array) -> None:
    """Flag the tokens of one tagged text as BOUND or BREAKS. `joints` is scratch space of MOST_JOINTS."""
    count = 0
    for at in range(1, len(tokens) - 1):
        before, token = tokens[at - 1], tokens[at]
        if not _may_matter(before, token):
            continue
        last, verdict = _judge(tokens, at, entries)
        if verdict == _YES:
            bind(tokens, at - 1, last)
        elif tk.is_noun(before) and tk.is_nominal(token) and not token.flags & (tk.BOUND | tk.FOLLOWS_HEAD):
            is_named = _follows_title(before, token, entries) or _is_apposition(tokens, at)
            breaks = is_named or _follows_product(tokens, at, entries)
            token.flags |= tk.BREAKS if breaks else 0
        if verdict != _NO and count < len(joints):
            joints[count].key = tk.phrase_key(tokens[at - 1 : last + 1])
            joints[count].first, joints[count].last, joints[count].verdict = at - 1, last, verdict
            count += 1
    for row in range(count):
        if joints[row].verdict != _YES and _is_confirmed(joints[row], joints[:count], tokens):
            bind(tokens, joints[row].first, joints[row].last)


@inline
def is_full_name(first: Record, last: Record) -> bool:
    """Whether two words read as a person's given name and surname."""
    is_given = first.shape == tk.CAPITALISED and tk.is_name_like(first)
    is_surname = tk.has_capital(last) and not last.traits & lx.ENDS_NAMES
    return is_given and not first.traits & (lx.PLACE | lx.PROPER) and is_surname


@inline
def _may_matter(before: Record, token: Record) -> bool:
    """A quick test that most tokens fail. It has no branches, which the processor would mispredict."""
    is_joint = (token.traits & lx.JOINER != 0) | (token.shape == tk.POSSESSIVE) | (token.form == _AMPERSAND)
    may_break = tk.has_capital(token) | (token.flags & tk.HEADLINE != 0)
    follows_noun = tk.is_noun(before) & (may_break | (token.shape == tk.NUMERAL))
    return (is_joint & tk.has_capital(before)) | follows_noun | (token.traits & lx.PARTICLE != 0)


@leaf
def _judge(tokens: Array, at: int, entries: Array) -> tuple[int, int]:
    """If a joint starts at a token: the last token that it would join, and the verdict."""
    before, token, after = tokens[at - 1], tokens[at], tokens[at + 1]
    if token.traits & lx.PARTICLE and tk.has_capital(after) and not after.traits & lx.FUNCTION:
        if not token.flags & tk.HEADLINE or tk.is_name_like(after):  # "bin Laden"
            token.tag, token.traits, token.shape, after.tag = tags.NAME, lx.KNOWN, tk.CAPITALISED, tags.NAME
            after.flags |= tk.BOUND
            token.foreignness *= not tk.has_capital(before)
            token.flags |= tk.BOUND if tk.is_noun(before) and tk.is_name_like(before) else 0
        return at, int64(_NO)
    if not tk.is_word(before) or before.traits & (lx.FUNCTION | lx.DATE | lx.HONORIFIC):
        return at, int64(_NO)
    if token.shape == tk.NUMERAL:
        return at, _judge_number(before, token, after)
    if not tk.has_capital(before):
        return at, int64(_NO)
    if token.shape == tk.POSSESSIVE:
        if (
            tk.has_capital(after)
            and lx.rules(entries, tk.phrase_stem(tokens[at - 1 : at + 2])) & lx.NAME_JOINT
        ):
            return at + 1, int64(_YES)  # "Mother's Day"
        return at + tk.is_capitalised(after), _judge_possessive(before, after)
    if not _is_joiner(token):
        return at, int64(_NO)
    has_article = after.traits & lx.JOINER != 0 and after.tag == tags.DETERMINER  # "Lord of the Rings"
    last = at + 2 if has_article and not token.traits & lx.CONJUNCTION else at + 1
    if not tk.has_capital(tokens[last]) or tokens[last].traits & (lx.FUNCTION | lx.DATE | lx.HONORIFIC):
        return at, int64(_NO)
    return last, _judge_small_words(tokens[at - 2], tokens[at - 1 : last + 1], entries)


@inline
def _is_joiner(token: Record) -> bool:
    return token.traits & lx.JOINER != 0 or (token.form == _AMPERSAND and token.end - token.start == 1)


@leaf
def _judge_small_words(earlier: Record, joint: Array, entries: Array) -> int:
    left, small, right = joint[0], joint[1], joint[len(joint) - 1]
    if lx.rules(entries, tk.phrase_stem(joint)) & lx.NAME_JOINT:
        return _YES
    if small.form == _AMPERSAND or small.flags & tk.DOTTED:  # "Procter & Gamble", "Miranda v. Arizona".
        is_name = tk.is_capitalised(right) or tk.is_name_like(left) or tk.is_name_like(right)
        return _YES if is_name else _IF_ELSEWHERE
    if not tk.is_capitalised(right):
        return _IF_ELSEWHERE
    if small.traits & lx.CONJUNCTION:  # Two names side by side are far commoner than one name.
        is_incomplete = _is_ordinary(left) and not left.traits & (lx.ENDS_NAMES | lx.PERSON)
        if is_incomplete and _is_ordinary(right) and tk.is_capitalised(left):
            return _YES
        may_be_name = is_incomplete or _is_ordinary(right) or left.key == right.key
        return _IF_REPEATED if may_be_name else _IF_ELSEWHERE
    if lx.rules(entries, tk.phrase_key(joint[:2])) & lx.NAME_HEAD:
        return _YES
    if is_full_name(earlier, left):  # "Bob Dole of Kansas"
        return _IF_ELSEWHERE
    if small.traits & lx.LINK and left.traits & lx.COMMON and tk.is_capitalised(left):
        return _YES
    return _IF_REPEATED if left.traits & lx.COMMON or _is_ordinary(right) else _IF_ELSEWHERE


@inline
def _is_ordinary(word: Record) -> bool:
    return word.traits & lx.KNOWN != 0 and word.capitals < _ORDINARY and word.letters > 2


@leaf
def _judge_possessive(owner: Record, after: Record) -> int:
    """Whether 's is part of a name. It may be if nothing is owned: "Wendy's is hiring"."""
    if owner.traits & lx.PLACE:
        return _NO
    is_subject = after.tag == tags.VERB and after.traits & (lx.FUNCTION | lx.SPEECH) != 0
    if is_subject or after.shape == tk.STOP or after.form == _COMMA:
        return _IF_NEVER_APART
    precedes_small_word = after.tag == tags.OTHER and after.traits & lx.FUNCTION != 0
    return _IF_REPEATED if precedes_small_word or tk.is_capitalised(after) else _IF_ELSEWHERE


@leaf
def _judge_number(word: Record, number: Record, after: Record) -> int:
    """Whether a number ends a name: "Boeing 747", but not "May 5" or "Leeds 40 men"."""
    is_label = tk.is_noun(word) and number.letters <= 4 and number.flags & tk.DIGITS != 0
    is_measure = after.traits & (lx.DATE | lx.UNIT) != 0 or after.tag == tags.NUMBER or after.form == _PERCENT
    if not is_label or is_measure or word.traits & lx.FILLER:
        return _NO
    is_counted = tk.is_plural(after) if tk.is_noun(after) else tk.is_nominal(after)
    if is_counted and after.shape == tk.LOWERCASE:
        return _IF_ELSEWHERE
    is_digit, is_decimal = number.letters == 1, number.end - number.start > number.letters
    if is_digit and after.tag == tags.NOUN and not tk.is_plural(word) and not word.flags & tk.HEADLINE:
        return _YES  # "type 2 diabetes"
    if word.traits & lx.GENERIC and (is_digit or is_decimal):
        return _NO  # "Table 3" and "Section 2.1" point to a part of the text, unlike "Section 230".
    if tk.is_capitalised(word) or tk.is_name_like(word):
        return _YES
    if tk.is_plural(word) or word.flags & tk.HEADLINE:
        return _IF_ELSEWHERE
    return _IF_NEVER_APART if word.frequency < _RARE and word.letters > 3 else _IF_REPEATED


@leaf
def _is_confirmed(joint: Record, joints: Array, tokens: Array) -> bool:
    """Whether the rest of the text shows that a joint is inside a name."""
    uses = repeats = unsplit = 0
    for row in range(len(joints)):
        if joints[row].key == joint.key:
            if joints[row].verdict == _YES:
                return True
            uses += 1
            repeats += joints[row].verdict == _IF_REPEATED
            unsplit += joints[row].verdict == _IF_NEVER_APART
    if not unsplit and not (repeats and uses > 1):
        return False
    word = tokens[joint.first]
    uses *= 1 + (tokens[joint.last].key == word.key)
    for at in range(len(tokens)):
        uses -= tokens[at].key == word.key and (tk.has_capital(tokens[at]) or not tk.has_capital(word))
        if uses < 0:
            return False
    return True


@leaf
def bind(tokens: Array, first: int, last: int) -> None:
    """Make one name of the tokens from `first` to `last`."""
    for at in range(first + 1, last + 1):
        tokens[at].flags |= tk.BOUND
    for at in (first, last):
        if tokens[at].shape != tk.POSSESSIVE and not tk.is_noun(tokens[at]):
            tokens[at].tag = tags.NAME


@leaf
def _follows_title(noun: Record, word: Record, entries: Array) -> bool:
    """Whether a word after a noun starts a person's name: "captain Shaun Pollock", "President Smith"."""
    if not noun.traits & lx.PERSON or not tk.has_capital(word) or word.tag != tags.NAME:
        return False
    if noun.shape == tk.LOWERCASE or (noun.flags & tk.OPENS and noun.capitals < _SELDOM):
        return word.letters > 1
    is_title = noun.traits & lx.ROLE != 0 and not tk.is_plural(noun)
    may_be_name = word.capitals >= 30 and not word.traits & (lx.ROLE | lx.PLACE | lx.ENDS_NAMES)
    return is_title and (may_be_name or not word.traits & lx.KNOWN) and not _is_known(noun, word, entries)


@leaf
def _is_apposition(tokens: Array, at: int) -> bool:
    """Whether a name says which one a noun means: "the airline Qantas", but not "a graph Fourier basis"."""
    if tokens[at - 1].shape != tk.LOWERCASE or tokens[at].shape != tk.CAPITALISED or tokens[at].letters < 3:
        return False
    while tk.has_capital(tokens[at]):
        at += 1
    return not tk.is_nominal(tokens[at])


@leaf
def _follows_product(tokens: Array, at: int, entries: Array) -> bool:
    """Whether a word of a headline starts the attributes of the noun before it: "Baby Wipes Unscented"."""
    noun, word = tokens[at - 1], tokens[at]
    if not word.flags & tk.HEADLINE or tk.is_name_like(noun) or _is_known(noun, word, entries):
        return False
    if noun.shape == tk.NUMERAL or (tk.is_plural(noun) and not noun.traits & lx.MODIFIES):
        return True
    ends_compound = tk.is_nominal(tokens[at - 2]) and _is_known(tokens[at - 2], noun, entries)
    is_modifier = not tk.is_noun(word) or (not tk.may_be(word, tags.NOUN) and tk.may_be(word, tags.ADJECTIVE))
    has_more = word.flags & tk.LISTING != 0 and tk.is_nominal(tokens[at + 1])
    is_product = noun.traits & lx.PRODUCT != 0 and tk.is_nominal(tokens[at - 2])
    return is_product and (is_modifier or (ends_compound and has_more))


@leaf
def _is_known(left: Record, right: Record, entries: Array) -> bool:
    return lx.rules(entries, tk.append_key(left.key, right)) & (lx.COMPOUND | lx.NAME) != 0
