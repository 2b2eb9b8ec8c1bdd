"""A word's identity: its entry in the lexicon, its singular, and its hashes."""

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import ALNUM, BLANK, DOT, HYPHEN, LETTER, UPPER, WHITE, fold, kind, packed
from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array, Hash, Record, inline, leaf
from kp_core.tables import BASE, ONE, ZERO, extend, find, power

FOREIGN_WORD = 10
"""The `foreignness` of a word that only another language could have."""
SHORTEST_HEAD = 4
"""The fewest letters that count as the last part of a compound."""
_I, _U = map(ord, "iu")


@leaf
def is_silent(chars: Array, at: int) -> bool:
    """Whether a word's hash ignores this character: a hyphen, white space, or the dot of initials."""
    if chars[at] == DOT:
        is_last = not kind(chars, at + 1) & ALNUM
        before_initial = kind(chars, at + 1) & LETTER != 0 and not kind(chars, at + 2) & ALNUM
        return kind(chars, at - 1) & LETTER != 0 and (is_last or before_initial)
    return fold(chars, at) == HYPHEN or kind(chars, at) & WHITE != 0


@leaf
def word_hash(chars: Array, start: int, end: int) -> tuple[Hash, int]:
    """The hash of a word in lower case, and the number of characters that went into it."""
    value, length = ZERO, 0
    for at in range(start, end):
        if kind(chars, at) & ALNUM or not is_silent(chars, at):
            value, length = extend(value, fold(chars, at)), length + 1
    return value, length


@leaf
def traits_of(chars: Array, start: int, end: int, words: Array) -> int:
    """The traits of the word between two offsets; zero if the lexicon lacks it."""
    return words[find(words, word_hash(chars, start, end)[0])].traits


@inline
def identify(chars: Array, token: Record, last_part: int, lexicon: Lexicon) -> None:
    """Fill in what the lexicon knows of a word, given its `form` and the offset after its last hyphen."""
    word = lexicon.words[find(lexicon.words, token.form)]
    token.traits, token.ending, token.vector, token.cut = word.traits, word.ending, word.vector, word.cut
    token.capitals, token.tag_set, token.likely = word.capitals, word.tag_set, word.likely
    token.frequency, token.foreignness, token.topicality = word.frequency, word.foreignness, word.topicality
    is_never_name = word.traits & (lx.FUNCTION | lx.ALSO_NAME) == lx.FUNCTION
    is_plain = (token.shape == tk.LOWERCASE) | ((token.shape == tk.CAPITALISED) & is_never_name)
    token.tag = word.only_tag - 1 if is_plain & (word.only_tag > 0) else tags.UNTAGGED
    looks_plural = token.tail & 0xFF == lexicon.grammar.plural_letter
    may_be_plural = looks_plural & (word.traits & (lx.FUNCTION | lx.INVARIANT) == 0)
    is_odd = word.traits & (lx.KNOWN | lx.RESPELT) != lx.KNOWN
    if may_be_plural | (word.cut > 0) | (last_part > token.start) | is_odd:
        _normalise(chars, token, last_part, lexicon)


@leaf
def joint_rule(entries: Array, left: Hash, right: Hash, right_length: int) -> int:
    """How the lexicon joins two words: by the rule for the pair, or else by that for a prefix."""
    prefix = extend(left, BLANK)
    pair_rule = lx.rules(entries, prefix * power(right_length) + right) & lx.JOINT_RULES
    return pair_rule if pair_rule else lx.rules(entries, prefix)


@leaf
def _normalise(chars: Array, token: Record, last_part: int, lexicon: Lexicon) -> None:
    """Find the singular and the hashes of a word that is plural, unknown, hyphenated or respelt."""
    traits = token.traits
    is_unknown = not traits & lx.KNOWN and not token.foreignness
    if is_unknown and _has_foreign_letter(chars, token, lexicon.alphabet):
        token.foreignness = FOREIGN_WORD
    if last_part > token.start:
        last_part, traits = _identify_compound(chars, token, last_part, lexicon)
    if lexicon.grammar.syntax & lx.COMPOUNDS and not traits & lx.KNOWN:
        _identify_by_end(chars, token, last_part, lexicon.words)
    if token.tail & 0xFF == lexicon.grammar.plural_letter and not token.cut:
        _guess_singular(chars, token, last_part, traits, lexicon)
    if token.cut > token.end - last_part:  # Only two words with the same hash could do this.
        token.cut = token.ending = 0
    end = token.end - token.cut - (token.flags & tk.DOUBTFUL != 0)
    stem, length = word_hash(chars, token.start, end)
    token.stem, token.stem_length = _append(stem, length, lexicon.strings, token.ending)
    token.key, token.key_length = token.stem, token.stem_length
    if (traits | token.traits) & lx.RESPELT or token.flags & tk.HYPHENATED:
        _find_key(chars, token, end, lexicon)


@leaf
def _identify_compound(chars: Array, token: Record, last_part: int, lexicon: Lexicon) -> tuple[int, int]:
    """Where the part of a hyphenated word that carries its number starts, and that part's traits."""
    words = lexicon.words
    if token.flags & tk.WRAPPED and lexicon.entries[find(lexicon.entries, token.form)].split:
        token.flags &= ~tk.WRAPPED  # "long-term" has its hyphen anyway.
    is_one_word = token.tag_set != 0 and (token.flags & tk.WRAPPED != 0 or token.traits & lx.FUNCTION == 0)
    if is_one_word:
        token.flags &= ~tk.HYPHENATED if token.flags & tk.WRAPPED else 0xFFFF
        token.tag = token.tag if token.flags & tk.WRAPPED else tags.UNTAGGED
        return token.start, token.traits
    word = words[find(words, word_hash(chars, last_part, token.end)[0])]  # "heat-pumps" is like "pumps".
    token.tag_set, token.likely, token.cut, token.ending = word.tag_set, word.likely, word.cut, word.ending
    token.vector, token.tag = word.vector, tags.UNTAGGED
    token.traits &= ~lx.FUNCTION  # "up-on" is not "upon".
    token.traits |= word.traits & lx.INFLECTION if lexicon.grammar.syntax else 0
    token.flags &= ~tk.WRAPPED
    return last_part, word.traits


@leaf
def _identify_by_end(chars: Array, token: Record, start: int, words: Array) -> None:
    """An unknown compound inflects as the longest word that ends it, and means something like it."""
    value, shift = ZERO, ONE
    for at in range(token.end - 1, start + 2, -1):
        value, shift = value + np.uint64(fold(chars, at)) * shift, shift * BASE
    for at in range(start + 3, token.end - SHORTEST_HEAD + 1):
        word = words[find(words, value)]
        if word.traits & lx.COMMON:
            token.cut, token.ending, token.vector = word.cut, word.ending, word.vector
            token.traits |= word.traits & (lx.INFLECTION | lx.KNOWN)
            token.tag_set = 1 << tags.NOUN | 1 << tags.NAME
            return
        value -= np.uint64(fold(chars, at)) * power(token.end - at - 1)


@leaf
def _find_key(chars: Array, token: Record, end: int, lexicon: Lexicon) -> None:
    """Hash the singular part by part: each in its standard spelling, and joined as the lexicon says."""
    key = left = ZERO
    length, start = 0, token.start
    while start < end:
        stop = start
        while stop < end and not (fold(chars, stop) == HYPHEN and token.flags & tk.HYPHENATED):
            stop += 1
        part, size = word_hash(chars, start, stop)
        if stop == end:
            part, size = _append(part, size, lexicon.strings, token.ending)
        is_apart = length > 0 and not joint_rule(lexicon.entries, left, part, size)
        left, spelling = part, lexicon.entries[find(lexicon.entries, part)].spelling
        if spelling:
            part, size = _append(ZERO, 0, lexicon.strings, spelling)
        key = (extend(key, BLANK) if is_apart else key) * power(size) + part
        length, start = length + is_apart + size, stop + 1
    token.key, token.key_length = key, length


@leaf
def _append(value: Hash, length: int, strings: Array, row: int) -> tuple[Hash, int]:
    for at in range(lx.STRING_LENGTH):
        if not strings[row, at]:
            break
        value, length = extend(value, strings[row, at]), length + 1
    return value, length


@leaf
def _has_foreign_letter(chars: Array, token: Record, alphabet: Array) -> bool:
    for at in range(token.start, token.end):
        if kind(chars, at) & LETTER and not alphabet[min(fold(chars, at), lx.ALPHABET_SIZE - 1)]:
            return True
    return False


@leaf
def _guess_singular(chars: Array, token: Record, start: int, traits: int, lexicon: Lexicon) -> None:
    """For a word that the lexicon has no singular of. A wrong one would be worse than none."""
    end = token.end
    if end - start < 3 or traits & lx.FUNCTION:
        return
    if kind(chars, end - 1) != UPPER and kind(chars, end - 2) == UPPER and kind(chars, end - 3) == UPPER:
        token.cut = 1  # "GPUs"
    elif not traits & lx.INVARIANT and chars[end - 3] != DOT and fold(chars, end - 2) != fold(chars, end - 1):
        may_be_latin = fold(chars, end - 2) == _I or fold(chars, end - 2) == _U  # "basis", "corpus"
        _find_known_singular(chars, token, start, lexicon)
        for head in range(start + 2, start if may_be_latin else end - SHORTEST_HEAD):
            if not token.cut:  # "webhooks" is plural as "hooks" is.
                _find_known_singular(chars, token, head, lexicon)
        is_unknown = not token.cut and not traits & lx.KNOWN and token.letters > 3
        if is_unknown and not may_be_latin and kind(chars, end - 3) & LETTER:
            token.flags |= tk.DOUBTFUL


@leaf
def _find_known_singular(chars: Array, token: Record, start: int, lexicon: Lexicon) -> None:
    """Take the first regular suffix that leaves a known noun between an offset and the word's end."""
    suffixes = lexicon.grammar.plural_suffixes
    for rule in range(len(suffixes)):
        for cut in range(1, min(5, token.end - start)):
            if packed(chars, token.end - cut, token.end) == suffixes[rule]:
                stem, length = word_hash(chars, start, token.end - cut)
                ending = lexicon.grammar.singular_endings[rule]
                word = lexicon.words[find(lexicon.words, _append(stem, length, lexicon.strings, ending)[0])]
                is_noun = word.tag_set & (1 << tags.NOUN) or word.traits & lx.COMMON
                if is_noun and not word.cut and not word.traits & lx.FUNCTION:
                    token.cut, token.ending = cut, ending
                    token.vector = token.vector if token.vector else word.vector
                    return
