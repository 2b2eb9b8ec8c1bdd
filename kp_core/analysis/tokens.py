"""Tokens, which every stage after the scanner works on, and the questions that those stages ask of one."""

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis.characters import BLANK
from kp_core.compiled import Array, Hash, Record, inline, leaf
from kp_core.tables import ZERO, extend, power

TOKEN = np.dtype(
    [
        ("form", "u8"),  # Hash of the word in lower case, without hyphens. The lexicon is keyed by it.
        ("stem", "u8"),  # The same for its singular. Corpus statistics are keyed by it.
        ("key", "u8"),  # Hash of the singular in its standard spelling, with spaces for hyphens.
        ("start", "i4"),
        ("end", "i4"),
        ("entry", "i4"),  # For a synonym, one more than its row in the user's lists; else zero.
        ("tail", "u4"),  # The low bytes of a word's last four characters.
        ("traits", "u4"),  # This field and the next nine are as in `lexicon.WORD`.
        ("ending", "u2"),
        ("vector", "u2"),
        ("cut", "u1"),
        ("capitals", "u1"),
        ("tag_set", "u1"),
        ("likely", "u1"),
        ("frequency", "u1"),
        ("foreignness", "i1"),
        ("topicality", "u1"),
        ("letters", "u1"),  # And digits.
        ("flags", "u2"),
        ("stem_length", "u1"),  # The characters that `stem` is the hash of,
        ("key_length", "u1"),  # and `key`.
        ("shape", "u1"),
        ("tag", "u1"),
        ("ahead", "u1"),  # The tagger's note on the rest of the clause.
    ],
    align=True,
)

# Shapes. Taggers store these numbers.
LOWERCASE, CAPITALISED, CAPITALS, MIXED, NUMERAL, CONTRACTION, POSSESSIVE, PUNCTUATION, STOP = range(9)
"""As in: pump, Pump, PUMP, iPump, 3rd, don't, 's, a comma, and whatever ends a sentence."""
NOISE, UNSPACED = 9, 10
"""A URL or the like, and a run of a script that is written without spaces."""
WORDS = (LOWERCASE, CAPITALISED, CAPITALS, MIXED)

# Flags. Taggers store the first five.
OPENS = 1
"""The first word of a sentence."""
HEADLINE = 2
"""In a sentence whose capitals say nothing: Title Case or ALL CAPS."""
HYPHENATED = 4
DOTTED = 8
"""Initials or an abbreviation, with its dot."""
DIGITS = 16
"""A word that has a digit or a symbol, or a numeral that has no letters."""
WRAPPED = 32
"""One word, split by a hyphen at the end of a line."""
DOUBTFUL = 64
"""An unknown word that may be a plural. It counts as its singular, but a key spells it as it is written."""
BOUND = 128
"""No phrase starts at this token or ends just before it: "of" and "Justice" in "Department of Justice"."""
BREAKS = 256
"""No phrase runs into this token from the one before: "Smith" in "President Smith"."""
FUSED = 512
"""One word with the token before, although a space parts them: "site" in "web site"."""
KEPT = 1024
"""Part of a phrase on the user's `keep` list."""
LISTING = 2048
"""In a headline that gives a size or a model number, as the title of a product does."""
OWN_SYNTAX = 4096
"""In a language that does not follow the rules of English. Only such a token has the flags below."""
TRAILS = 8192
"""Agrees with the noun before it. It can end a phrase, but not start one: "climático"."""
COMPLEMENT = 16384
"""Starts what makes a compound of the noun before it: both words of "de crédito", or a genitive."""
SEGMENT = 32768
"""A word of a script that is written without spaces."""
FOLLOWS_HEAD = TRAILS | COMPLEMENT

NAME_LIKE = 60
"""A word that is capitalised in this percentage of its uses is a name wherever it stands."""


@inline
def is_noun(token: Record) -> bool:
    """Whether a token is a common noun or a name."""
    return (token.tag == tags.NOUN) | (token.tag == tags.NAME)


@inline
def may_end_phrase(token: Record) -> bool:
    """Whether a token is a noun, or an adjective that follows one."""
    return is_noun(token) | (token.flags & TRAILS != 0)


@inline
def is_nominal(token: Record) -> bool:
    """Whether a token is a noun or modifies one, and so can stand in a phrase."""
    return is_noun(token) | (token.tag == tags.ADJECTIVE) | (token.tag == tags.PARTICIPLE)


@inline
def has_capital(token: Record) -> bool:
    """Whether a token is a word with a capital letter, for whatever reason."""
    return (token.shape == CAPITALISED) | (token.shape == CAPITALS) | (token.shape == MIXED)


@inline
def is_word(token: Record) -> bool:
    """Whether a token has one of the shapes in WORDS."""
    return (token.shape == LOWERCASE) | has_capital(token)


@inline
def is_punctuation(token: Record) -> bool:
    """Whether a token is punctuation, or the end of a sentence."""
    return (token.shape == PUNCTUATION) | (token.shape == STOP)


@inline
def is_capitalised(token: Record) -> bool:
    """Whether a word has capitals that neither a headline nor the start of a sentence explains."""
    if token.shape == CAPITALISED:
        return not token.flags & (OPENS | HEADLINE)
    return is_acronym(token)


@inline
def is_acronym(token: Record) -> bool:
    """Whether a word has capitals after its first letter, outside a headline: "NASA", "iPhone"."""
    return (token.shape == MIXED) | ((token.shape == CAPITALS) & (token.flags & HEADLINE == 0))


@inline
def is_name_like(token: Record) -> bool:
    """Whether a word has a capital, and the lexicon seldom or never saw it without."""
    return has_capital(token) & ((token.capitals >= NAME_LIKE) | (token.traits & lx.KNOWN == 0))


@inline
def is_in_name(token: Record) -> bool:
    """Whether a token is bound to the one before as part of a name, rather than by the user's list."""
    return token.flags & (BOUND | KEPT) == BOUND


@inline
def is_plural(token: Record) -> bool:
    """Whether a word has a singular that differs from it."""
    return token.cut > 0


@inline
def may_be(token: Record, tag: int) -> bool:
    """Whether the lexicon has a word with a tag."""
    return token.tag_set & (1 << tag) != 0


@inline
def append_key(key: Hash, token: Record) -> Hash:
    """The hash of a phrase with one more token. Spaces count, so "her ring" is not "herring"."""
    is_apart = key != ZERO and token.key_length > 0 and not token.flags & FUSED
    return (extend(key, BLANK) if is_apart else key) * power(token.key_length) + token.key


@leaf
def phrase_key(phrase: Array) -> Hash:
    """The hash that all mentions of a phrase share, whatever their case, number and spelling."""
    key = ZERO
    for at in range(len(phrase)):
        key = append_key(key, phrase[at])
    return key


@leaf
def phrase_stem(phrase: Array) -> Hash:
    """The hash under which a corpus counts a phrase. It ignores spaces, so it must not decide a match."""
    stem = ZERO
    for at in range(len(phrase)):
        stem = stem * power(phrase[at].stem_length) + phrase[at].stem
    return stem
