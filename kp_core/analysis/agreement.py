"""Keys in languages other than English, where a noun and its adjectives must change together or not at all.

"Fortes précipitations" gives "forte précipitation", and "der Europäischen Union" gives "europäische union".
What follows a link stays as it is written, and so does a phrase with a word whose forms are not known.
"""

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.analysis.characters import ALNUM, AMPERSAND, APOSTROPHE, BLANK, HYPHEN, among, fold, kind
from kp_core.analysis.lexicon import Lexicon, copy_string
from kp_core.analysis.syntax import is_named
from kp_core.analysis.words import SHORTEST_HEAD, is_silent
from kp_core.compiled import Array, Hash, Record, inline, leaf
from kp_core.tables import ZERO, extend, find

_AS_WRITTEN, _SINGULAR = 0, -1
"""Besides the lexicon's forms, what a key can make of a noun and its adjectives."""
_VOWELS = tuple(map(ord, "aeiouhàâéèêîô"))


@leaf
def has_named_head(phrase: Array) -> bool:
    """Whether a mention is a name: "Nations unies" and "Vereinte Nationen", but not "fichiers XML"."""
    head, end = _head_group(phrase)
    opens_name = tk.has_capital(phrase[0]) and end > 1 and tk.is_capitalised(phrase[1])
    return is_named(phrase[head]) or (opens_name and not tk.is_acronym(phrase[1]))


@leaf
def write_agreeing(
    chars: Array, phrase: Array, is_name: bool, lexicon: Lexicon, listed: Array, out: Array, at: int
) -> int:
    """Write the key of some tokens, as `write_key` does but for its last character."""
    fixed = lexicon.entries[find(lexicon.entries, tk.phrase_key(phrase))].spelling
    if fixed:  # A phrase that is hardly ever singular: "derechos humanos".
        return copy_string(lexicon.strings, fixed, out, at)
    head, end = _head_group(phrase)
    start, form = at, _choose_form(chars, phrase[:end], head, is_name, lexicon)
    for index in range(len(phrase)):
        token = phrase[index]
        if token.shape == tk.PUNCTUATION and chars[token.start] != AMPERSAND:
            continue
        if (
            at > start
            and out[at - 1] != APOSTROPHE
            and not (token.flags | phrase[index - 1].flags) & tk.SEGMENT
        ):
            out[at] = BLANK
            at += 1
        if token.entry:
            at = copy_string(listed, token.entry - 1, out, at)
        elif index >= end or form == _AS_WRITTEN:
            at = _write(chars, token, token.start, token.end, out, at)
        elif lexicon.grammar.syntax & lx.DECLINES:
            at = _write_declined(chars, phrase[:end], index, head, form, lexicon, out, at)
        else:
            first, at = at, _write_singular(chars, token, index == head, lexicon, out, at)
            if index < head:
                at = _shorten(among(fold(chars, phrase[index + 1].start), _VOWELS), lexicon, out, first, at)
    return at


@leaf
def _head_group(phrase: Array) -> tuple[int, int]:
    """The noun that carries the number, and the end of the words that agree with it."""
    head, end = 0, 1
    while end < len(phrase):
        token = phrase[end]
        if token.flags & tk.COMPLEMENT or token.traits & lx.FUNCTION or not tk.is_word(token):
            break
        head = end if head == end - 1 and not token.flags & tk.TRAILS else head
        end += 1
    return head, end


@leaf
def _choose_form(chars: Array, group: Array, head: int, is_name: bool, lexicon: Lexicon) -> int:
    """The form that a noun and its adjectives can all take."""
    noun = group[head]
    if not lexicon.grammar.syntax & lx.DECLINES:
        for index in range(len(group)):
            if not _has_singular(group[index]) and (index == head or not tk.is_acronym(group[index])):
                return _AS_WRITTEN
        return _AS_WRITTEN if is_name else _SINGULAR
    is_plural = noun.traits & lx.PLURAL_FORM != 0 and (is_name or not noun.cut)
    if not (is_plural or _has_singular(noun)) or (is_name and len(group) == 1 and not noun.traits & lx.KNOWN):
        return _AS_WRITTEN
    form = lx.PLURAL_NOMINATIVE if is_plural else lx.gender(noun.traits)
    for index in range(len(group)):
        word = group[index]
        declines = index != head and not tk.is_noun(word) and not word.traits & lx.INVARIANT
        if declines and not _find_form(chars, word, form, lexicon).key:
            return _AS_WRITTEN
    return form if form else _SINGULAR


@inline
def _has_singular(word: Record) -> bool:
    return word.cut > 0 or word.traits & lx.INVARIANT != 0 or word.flags & tk.DIGITS != 0


@leaf
def _write_singular(chars: Array, word: Record, is_head: bool, lexicon: Lexicon, out: Array, at: int) -> int:
    """Each part of "mots-clés" has a plural of its own. An acronym beside the noun has none."""
    if not is_head and tk.is_acronym(word):
        return _write(chars, word, word.start, word.end, out, at)
    first = word.start
    has_parts = word.cut and word.flags & (tk.HYPHENATED | tk.WRAPPED) == tk.HYPHENATED
    for source in range(word.start, word.end - word.cut if has_parts else 0):
        if fold(chars, source) == HYPHEN:
            part = lexicon.words[find(lexicon.words, _hash(chars, first, source))]
            at = copy_string(
                lexicon.strings, part.ending, out, _write(chars, word, first, source - part.cut, out, at)
            )
            at, first = _write(chars, word, source, source + 1, out, at), source + 1
    return copy_string(
        lexicon.strings, word.ending, out, _write(chars, word, first, word.end - word.cut, out, at)
    )


@leaf
def _shorten(precedes_vowel: bool, lexicon: Lexicon, out: Array, start: int, end: int) -> int:
    """Give the adjective just written the form that it has before a noun: "primer paso", "nouvel ami"."""
    word = _hash(out, start, end)
    entry = lexicon.entries[find(lexicon.entries, extend(word, lx.BEFORE_VOWEL))]
    if not (precedes_vowel and entry.key):
        entry = lexicon.entries[find(lexicon.entries, extend(word, lx.BEFORE_NOUN))]
    return copy_string(lexicon.strings, entry.spelling, out, max(end - entry.split, start))


@leaf
def _write_declined(
    chars: Array, group: Array, index: int, head: int, form: int, lexicon: Lexicon, out: Array, at: int
) -> int:
    """Write a word of a noun's group in the nominative."""
    word = group[index]
    entry = _find_form(chars, word, form, lexicon)
    cut, ending = entry.split, entry.spelling
    declines_too = lexicon.grammar.syntax & lx.NOUNS_FOLLOW and not entry.key  # As in "Donalda Tuska".
    if form != lx.PLURAL_NOMINATIVE and (index == head or declines_too):
        cut, ending = word.cut, word.ending
    at = _write(chars, word, word.start, max(word.end - cut, word.start), out, at)
    return copy_string(lexicon.strings, ending, out, at)


@leaf
def _find_form(chars: Array, word: Record, form: int, lexicon: Lexicon) -> Record:
    """The entry for a form of a word, or of the end of an unknown compound. All zeros if there is none."""
    entry = lexicon.entries[find(lexicon.entries, extend(word.form, form))]
    is_compound = not word.traits & lx.KNOWN and word.tag != tags.NAME
    for start in range(word.start + 1, word.end - SHORTEST_HEAD + 1 if is_compound else 0):
        if not entry.key:
            entry = lexicon.entries[find(lexicon.entries, extend(_hash(chars, start, word.end), form))]
    return entry


@leaf
def _write(chars: Array, token: Record, start: int, end: int, out: Array, at: int) -> int:
    """Write some of a token in lower case, with its hyphens but without the dots of initials."""
    keeps_hyphens = token.flags & (tk.HYPHENATED | tk.WRAPPED) == tk.HYPHENATED
    for source in range(start, min(end, token.end - (token.flags & tk.DOTTED != 0))):
        letter = fold(chars, source)
        if (
            kind(chars, source) & ALNUM
            or not is_silent(chars, source)
            or (letter == HYPHEN and keeps_hyphens)
        ):
            out[at] = letter
            at += 1
    return at


@leaf
def _hash(chars: Array, start: int, end: int) -> Hash:
    value = ZERO
    for at in range(start, end):
        value = extend(value, fold(chars, at))
    return value
