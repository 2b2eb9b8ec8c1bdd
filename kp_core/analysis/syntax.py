"""How the words of a phrase hang together in languages other than English, by the flags of their grammar.

The later stages take a phrase for modifiers and then a noun. This stage marks what departs from that: an
adjective that TRAILS its noun, a COMPLEMENT such as "de crédito", and the BREAKS between words that only
happen to stand side by side. A small word keeps the trait LINK only where it does link two nouns.
"""

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.names import bind, is_full_name
from kp_core.compiled import Array, Record, inline, leaf

_MIDDLE_DOT = np.uint64(ord("・"))
_TIMES = lx.FILLER | lx.DATE


@leaf
def mark_syntax(tokens: Array, syntax: int) -> None:
    """Flag the tagged tokens of one text."""
    if syntax & lx.CAPITALISES_NOUNS:
        _lower_nouns(tokens)
    following = 0
    for at in range(1, len(tokens) - 1):
        before, token = tokens[at - 1], tokens[at]
        token.flags |= tk.OWN_SYNTAX
        if token.traits & (lx.LINK | lx.ARTICLE) and at >= following:
            following = _mark_small_word(tokens, at, syntax)
        if not tk.is_nominal(token) or token.flags & tk.BOUND:
            continue
        if token.traits & lx.DATE and _is_date(before, token, tokens[at + 1]):
            token.tag = tags.OTHER
        elif syntax & lx.SEGMENTED:
            _mark_unspaced(tokens, at)
        elif tk.may_end_phrase(before):
            token.flags |= _attachment(tokens, at, syntax)
        if _only_colours(token, syntax):
            token.traits |= lx.VAGUE


@inline
def is_named(word: Record) -> bool:
    """Whether a word has a capital because it is a name or part of one."""
    return tk.is_capitalised(word) or tk.is_name_like(word)


@leaf
def _lower_nouns(tokens: Array) -> None:
    """Give common nouns the shape that they have in other languages, but not "Union" after "Europäische"."""
    for at in range(1, len(tokens) - 1):
        before, token = tokens[at - 1], tokens[at]
        if (token.tag == tags.NOUN) & (token.shape == tk.CAPITALISED):
            continues_name = before.tag == tags.NAME and not token.traits & lx.COMMON
            if not (continues_name or (before.tag == tags.ADJECTIVE and is_named(before))):
                token.shape, token.capitals = tk.LOWERCASE, 0


@inline
def _only_colours(word: Record, syntax: int) -> bool:
    """Where the adjectives that classify follow their noun, one before it merely judges: "fortes pluies"."""
    is_before = word.tag == tags.ADJECTIVE and not word.flags & tk.TRAILS and not is_named(word)
    return is_before and syntax & (lx.ADJECTIVES_FOLLOW | lx.DECLINES) == lx.ADJECTIVES_FOLLOW


@inline
def _is_date(before: Record, word: Record, after: Record) -> bool:
    """Whether a month or a weekday is one here, unlike that of "Julio Iglesias"."""
    is_in_name = word.tag == tags.NAME and (tk.is_capitalised(before) or tk.is_capitalised(after))
    return word.shape == tk.LOWERCASE or not is_in_name


@leaf
def _mark_small_word(tokens: Array, at: int, syntax: int) -> int:
    """Judge a link or an article, with any article after it. Returns the token after those."""
    before, small, after = tokens[at - 1], tokens[at], tokens[at + 1]
    is_link = small.traits & lx.LINK != 0
    has_article = is_link and after.traits & (lx.LINK | lx.ARTICLE) == lx.ARTICLE
    start = at + 1 + (has_article and not tk.is_capitalised(after))
    first = tokens[start]
    small.traits &= ~lx.LINK
    if not tk.is_nominal(first):
        return at + 1
    if tk.is_capitalised(small) and tk.is_word(before) and tk.has_capital(first):  # "Le Havre", "Van der Ley"
        small.tag, small.traits = tags.NAME, lx.KNOWN
        bind(tokens, at, start)
    elif is_link and tk.may_end_phrase(before):
        is_strong, is_bare = small.traits & lx.JOINER != 0, start == at + 1 and not small.traits & lx.ARTICLE
        is_common = is_bare and not is_named(first) and not (before.traits | first.traits) & _TIMES
        if is_strong and _is_one_name(tokens, at - 1, first):
            bind(tokens, at - 1, start)
        elif is_strong and is_common and not syntax & lx.COMPOUNDS:
            small.flags |= tk.COMPLEMENT
            first.flags |= tk.COMPLEMENT
        if is_strong or is_common:
            for inside in range(at, start):
                tokens[inside].traits |= lx.LINK
    return start


@leaf
def _is_one_name(tokens: Array, at: int, right: Record) -> bool:
    """Whether a link joins a word to another in one name: "Coreia do Norte", but not "PIB de España"."""
    left = tokens[at]
    if left.shape != tk.CAPITALISED or right.shape != tk.CAPITALISED or left.traits & (lx.ROLE | lx.DATE):
        return False
    is_from_place = right.traits & lx.PLACE != 0 and is_full_name(tokens[at - 1], left)
    has_link = left.flags & tk.BOUND != 0 and not tk.is_nominal(tokens[at - 1])
    return is_named(left) and is_named(right) and not is_from_place and not has_link


@leaf
def _attachment(tokens: Array, at: int, syntax: int) -> int:
    """The flag for a noun or a modifier that comes after a noun, or after the adjectives that trail one."""
    before, token = tokens[at - 1], tokens[at]
    has_genitives = syntax & lx.NOUNS_FOLLOW != 0 and syntax & lx.DECLINES != 0
    is_one_name = is_named(token) and (
        is_named(before) or (before.flags & tk.OPENS and before.tag == tags.NAME)
    )
    if not tk.is_noun(token):
        if has_genitives and tk.is_noun(tokens[at + 1]) and not is_named(before):
            return tk.COMPLEMENT
        follows_person = not is_one_name and before.tag == tags.NAME and is_full_name(tokens[at - 2], before)
        trails = syntax & lx.ADJECTIVES_FOLLOW and not follows_person and not token.traits & lx.VAGUE
        return tk.TRAILS if trails else tk.BREAKS
    if is_one_name or syntax & lx.NOUNS_PRECEDE:
        return 0
    if not syntax & lx.NOUNS_FOLLOW or is_named(before) or (is_named(token) and not tk.is_acronym(token)):
        return tk.BREAKS
    if has_genitives or tk.is_acronym(token):
        return tk.COMPLEMENT
    return tk.BREAKS if before.flags & tk.TRAILS or token.traits & lx.FILLER else tk.TRAILS  # "site web"


@leaf
def _mark_unspaced(tokens: Array, at: int) -> None:
    """Without spaces, a space parts phrases. A name starts one, unless a dot joins it to another name."""
    before, token = tokens[at - 1], tokens[at]
    if not token.flags & tk.SEGMENT:
        return
    if before.form == _MIDDLE_DOT and tokens[at - 2].tag == token.tag == tags.NAME:
        bind(tokens, at - 2, at)
    elif before.flags & tk.SEGMENT and tk.is_noun(before):
        is_apart = before.end < token.start or (before.tag == tags.NOUN and token.tag == tags.NAME)
        token.flags |= tk.BREAKS if is_apart else 0
