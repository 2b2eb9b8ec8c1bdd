"""Candidates that stand for another one: a surname for a full name, and an acronym for its long form."""

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import ALNUM, HYPHEN, fold, kind
from kp_core.compiled import Array, Hash, Record, leaf
from kp_core.ranking.mentions import AS_NAME, Mentions, is_weak
from kp_core.tables import ZERO, extend, intern

_LONGEST_NAME = 4
_LONGEST_ACRONYM = 8


@leaf
def find_aliases(chars: Array, tokens: Array, mentions: Mentions, candidates: Array) -> None:
    """Set each candidate's `alias`, and credit the one that it stands for with its whole mentions."""
    for row in range(len(candidates)):
        full = candidates[row]
        if full.size == 1:
            _link_plural_name(row, tokens, mentions, candidates)
        elif full.bracket or (full.wholes and not full.lowercase and not full.titles):
            _link_acronym(row, chars, tokens, mentions, candidates)
            _link_surname(row, tokens, mentions, candidates)
    for row in range(len(candidates)):
        short = candidates[row]
        if short.alias >= 0:
            full = candidates[short.alias]
            full.aliased += short.wholes
            full.speakers += short.speakers
            full.titled += short.titled
            full.first, full.last = min(full.first, short.first), max(full.last, short.last)


@leaf
def _candidate(key: Hash, mentions: Mentions) -> int:
    """The row of the candidate with a key; -1 for none."""
    phrase = intern(mentions.slots, mentions.phrases, -1, key)
    return mentions.phrases[phrase].candidate if phrase >= 0 else -1


@leaf
def _link(short: Record, row: int, tokens: Array, candidates: Array) -> None:
    """Of two full names with one surname, the commoner gets it."""
    is_listed = tokens[short.at].flags & tk.KEPT != 0 or tokens[short.at].entry != 0
    if not is_listed and (short.alias < 0 or candidates[row].count > candidates[short.alias].count):
        short.alias = row


@leaf
def _link_plural_name(row: int, tokens: Array, mentions: Mentions, candidates: Array) -> None:
    """A plural in a headline, such as "Lions", is the name that the text has, unless it also has lions."""
    word = candidates[row]
    if word.plurals == word.count and not word.lowercase:
        name = _candidate(tokens[word.at].key + AS_NAME, mentions)
        if name >= 0 and name != row and candidates[name].alias < 0:
            _link(word, name, tokens, candidates)


@leaf
def _link_surname(row: int, tokens: Array, mentions: Mentions, candidates: Array) -> None:
    full = candidates[row]
    first, head = tokens[full.at], tokens[full.at + full.size - 1]
    is_name = full.size <= _LONGEST_NAME and not full.is_linked and not full.lowercase and full.wholes > 0
    is_capitalised = full.capitalised > 0 or tk.is_name_like(first)  # By more than a headline.
    has_names = first.tag == tags.NAME and head.tag == tags.NAME and not is_weak(first)
    if not (is_name and is_capitalised and has_names) or tk.is_in_name(head):
        return
    for key in (head.key, head.key + AS_NAME):
        other = _candidate(key, mentions)
        if other >= 0:
            surname = candidates[other]
            is_person = surname.titled + surname.speakers > 0
            if not surname.lowercase and (is_person or not (surname.determined or head.traits & lx.PLACE)):
                _link(surname, row, tokens, candidates)


@leaf
def _link_acronym(row: int, chars: Array, tokens: Array, mentions: Mentions, candidates: Array) -> None:
    """An acronym is a name's initials, or is defined in brackets (after Schwartz and Hearst 2003)."""
    full = candidates[row]
    phrase, short = tokens[full.at : full.at + full.size], tokens[full.bracket]
    is_defined = full.bracket > 0 and tk.is_acronym(short) and _abbreviates(chars, short, phrase)
    other = _candidate(short.key if is_defined else _initials(chars, phrase), mentions)
    if other < 0 and is_defined:
        other = _candidate(short.key + AS_NAME, mentions)
    if other >= 0 and candidates[other].size == 1 and not candidates[other].lowercase:
        acronym = candidates[other]
        if tk.is_acronym(tokens[acronym.at]) and (is_defined or full.capitalised > 0):
            is_better = is_defined and _initials(chars, phrase) == short.key
            acronym.alias = -1 if is_better else acronym.alias
            _link(acronym, row, tokens, candidates)


@leaf
def _initials(chars: Array, phrase: Array) -> Hash:
    """The hash of the first letters of a phrase's nouns and modifiers, and of their hyphenated parts."""
    key = ZERO
    for index in range(len(phrase)):
        token = phrase[index]
        if tk.is_nominal(token):
            key = extend(key, fold(chars, token.start))
            for at in range(token.start + 1, token.end if token.flags & tk.HYPHENATED else 0):
                key = extend(key, fold(chars, at)) if fold(chars, at - 1) == HYPHEN else key
    return key


@leaf
def _abbreviates(chars: Array, short: Record, phrase: Array) -> bool:
    """Whether a word's letters occur in a phrase in order, the first of them in its first word."""
    end = short.end - (short.cut if short.shape == tk.MIXED else 0)
    if not 2 <= end - short.start <= _LONGEST_ACRONYM:
        return False
    at = short.start
    for source in range(phrase[0].start, phrase[len(phrase) - 1].end):
        if at == short.start and source >= phrase[0].end:
            return False
        at += at < end and fold(chars, source) == fold(chars, at)
        at += at < end and not kind(chars, at) & ALNUM
    return at == end
