"""What a model knows about the words of its language, whatever the corpus."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kp_core.compiled import Array, Hash, inline, int64, leaf
from kp_core.tables import find, frozen

WORD = np.dtype(
    [
        ("key", "u8"),
        ("traits", "u4"),
        ("ending", "u2"),  # The singular drops `cut` characters and adds this row of the lexicon's strings.
        ("vector", "u2"),  # Its row of the word vectors; zero for none.
        ("cut", "u1"),
        ("capitals", "u1"),  # The percentage of its uses inside a sentence that are capitalised.
        ("tag_set", "u1"),  # A bit for each tag that it often takes.
        ("likely", "u1"),  # Its commonest tag, plus 8 times how firmly it leads, from 1 to 3; or zero.
        ("frequency", "u1"),  # In tenths on the Zipf scale: 30 is once in a million words.
        ("foreignness", "i1"),  # Evidence that a text is in another language; negative for this one.
        ("topicality", "u1"),  # How much it says about a text's subject, from 1; zero if that is not known.
        ("only_tag", "u1"),  # One more than the tag that it always takes in lower case; else zero.
    ],
    align=True,
)

# Traits of words. The closed classes come from a language's profile, and the rest from data.
KNOWN = 1 << 0
"""A word of this language."""
FUNCTION = 1 << 1
"""Never part of a phrase, except inside a name."""
ALSO_NAME = 1 << 2
"""A function word that is a name when capitalised: "US", "May"."""
JOINER = 1 << 3
"""A function word that can stand inside a name: "for", "and"."""
ABBREVIATION = 1 << 4
"""Keeps its dot."""
HONORIFIC = 1 << 5
"""Comes before a name and is never part of it: "Mr"."""
FILLER = 1 << 6
"""A noun that says nothing by itself: "year", "people"."""
GENERIC = 1 << 7
"""A noun that seldom does: "approach", "case"."""
VAGUE = 1 << 8
"""A modifier that does not make a new concept: "new", "various"."""
INVARIANT = 1 << 9
"""Not a plural, although it looks like one."""
LINK = 1 << 10
"""Joins nouns into one phrase: "of"."""
DATE = 1 << 11
"""A month or a day of the week."""
SPEECH = 1 << 12
"""Stands beside the name of someone who is quoted: "said"."""
CONJUNCTION = 1 << 13
"""May start a clause."""
PARTICLE = 1 << 14
"""Part of the name that follows, although in lower case: "van", "bin"."""
COMMON = 1 << 15
"""A dictionary has it as a common noun, and it is not mostly a surname."""
UNIT = 1 << 16
"""Measures something when it follows a number: "mg", "miles"."""
PROPER = 1 << 17
"""A noun that is capitalised whether or not it names anything: "Democrats", or any German one."""
PERSON = 1 << 18
"""A noun for a kind of person."""
ROLE = 1 << 19
"""One of those that is also a title: "President", "Coach"."""
PLACE = 1 << 20
"""The name of a place."""
PRODUCT = 1 << 21
"""A noun for something that is made or eaten."""
ENDS_NAMES = 1 << 22
"""When capitalised, it is mostly the last word of a name: "Street", "Party"."""
MODIFIES = 1 << 23
"""A plural that often stands before another noun: "sports", "arms"."""
HAS_JOINT = 1 << 24
"""The first word of a pair that has a rule for its joint, or such a pair written solid: "wi", "wifi"."""
ENDS_LOAN = 1 << 25
"""The last word of a loan phrase: "vitro"."""
RESPELT = 1 << 26
"""Not the standard spelling: "colour". The lexicon's entries hold the one that is."""
ARTICLE = 1 << 27
"""A definite article, which can follow a link. A LINK that has this trait holds one: "du", "del"."""
PLURAL_FORM = 1 << 28
"""A plural, in a language where a word may also differ from its singular by its case."""
GENDER_SHIFT = 29
INFLECTION = INVARIANT | PLURAL_FORM | 3 << GENDER_SHIFT
"""All that tells how a word inflects, with the two bits for the gender of a noun."""

ENTRY = np.dtype([("key", "u8"), ("rules", "u2"), ("split", "u1"), ("spelling", "u2")], align=True)
"""By the hash of a phrase in lower case, spaces included: its rules. By that of a prefix and a space: the
rule for whatever follows it. By that of one word: after how many letters its key has a hyphen, or the row of
the lexicon's strings that holds its standard spelling. By the `phrase_key` of a phrase that is hardly ever
singular: the row that holds its key. By that of a word and one of the forms below as a character: how many
letters to drop, as `split`, and the row of the strings to add, to get that form."""

# Forms of a word. The first three are also the genders of nouns; a common gender counts as masculine.
MASCULINE, FEMININE, NEUTER, PLURAL_NOMINATIVE, BEFORE_NOUN, BEFORE_VOWEL = range(1, 7)

# Rules of entries.
HYPHEN_RULE = 1
"""A pair of words has a hyphen in a key, however it is written: "x-ray"."""
SOLID_RULE = 2
"""It is one word, however it is written: "website"."""
UNHYPHEN_RULE = 4
"""It is one word unless it is written with a space: "on-line", but "on line"."""
JOINT_RULES = HYPHEN_RULE | SOLID_RULE | UNHYPHEN_RULE
PLURAL = 8
"""A phrase keeps its plural: "united states"."""
NAME_JOINT = 16
"""Small words inside a name, with the word on each side, by their `phrase_stem`: "trinidad and tobago"."""
NAME_HEAD = 32
"""A word and a small word after it that start many names: "institute for"."""
COMPOUND = 64
"""A common noun of several words: "heat pump"."""
LOAN = 128
"""Two foreign words that modify a noun together: "in vitro"."""
NAME = 256
"""A name of several words."""

# The flags of a language's syntax. English has none, nor has a model of format 1.
OWN_SYNTAX = 1
"""Its phrases and keys follow the other flags, and not the rules of English."""
ADJECTIVES_FOLLOW = 2
"""An adjective can follow its noun: "cambio climático"."""
NOUNS_FOLLOW = 4
"""A noun modifies the noun before it: "site web", "ministerstwo finansów"."""
NOUNS_PRECEDE = 8
"""A noun modifies the noun after it. With neither flag, only names stand side by side in a phrase."""
COMPOUNDS = 16
"""Compounds are written as one word, which inflects as its last part does."""
DECLINES = 32
"""Nouns or adjectives change with case or definiteness, and not just with number."""
CAPITALISES_NOUNS = 64
SEGMENTED = 128
"""It is written without spaces, and a segmenter finds and tags its words."""
SYNTAX_NAMES = {
    "own": OWN_SYNTAX,
    "adjectives follow": ADJECTIVES_FOLLOW,
    "nouns follow": NOUNS_FOLLOW,
    "nouns precede": NOUNS_PRECEDE,
    "compounds": COMPOUNDS,
    "declines": DECLINES,
    "capitalises nouns": CAPITALISES_NOUNS,
    "segmented": SEGMENTED,
}
"""As a model's report stores them."""

STRING_LENGTH = 24
ALPHABET_SIZE = 0x2000


class Grammar(NamedTuple):
    """What compiled code needs of a language's profile."""

    contractions: tuple[int, ...]
    """What may follow the apostrophe of a contraction, packed as by `characters.pack`."""
    has_possessive: bool
    """Whether 's marks an owner."""
    plural_letter: int
    """The last letter of a regular plural; -1 if the language has none."""
    plural_suffixes: tuple[int, ...]
    """Packed,"""
    singular_endings: tuple[int, ...]
    """and for each the row of the lexicon's strings that takes its place in the singular."""
    syntax: int
    language: int
    """Its code, packed."""


class Lexicon(NamedTuple):
    """Read-only tables, as compiled code takes them."""

    words: Array
    """Table of WORD, by the hash of the word in lower case."""
    entries: Array
    """Table of ENTRY."""
    strings: Array
    """uint32 [strings, STRING_LENGTH]: endings and spellings as code points, padded with zeros."""
    alphabet: Array
    """bool [ALPHABET_SIZE]: the language's letters. The last stands for all higher code points."""
    grammar: Grammar


def alphabet_of(letters: Iterable[str]) -> Array:
    """A lexicon's `alphabet`."""
    return frozen(np.isin(range(ALPHABET_SIZE), [min(ord(letter), ALPHABET_SIZE - 1) for letter in letters]))


@inline
def rules(entries: Array, key: Hash) -> int:
    """The rules of a phrase; zero if the lexicon lacks it."""
    return entries[find(entries, key)].rules


@inline
def gender(traits: int) -> int:
    """MASCULINE, FEMININE or NEUTER; zero if the traits do not say."""
    return int64(traits) >> GENDER_SHIFT & 3


@leaf
def copy_string(strings: Array, row: int, out: Array, at: int) -> int:
    """Write a row of padded strings, and return the next free offset."""
    for index in range(strings.shape[1]):
        if not strings[row, index]:
            break
        out[at] = strings[row, index]
        at += 1
    return at
