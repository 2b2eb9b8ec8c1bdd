"""A lexicon while it is being learnt: plain dictionaries that each source of knowledge adds to."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis.characters import encode
from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array
from kp_core.languages import profile_of
from kp_core.tables import build, text_hash

_WELL_SEEN = 20


@dataclass(slots=True)
class Word:
    """What is known of one word in lower case. Most fields are those of the lexicon's WORD."""

    traits: int = 0
    tags: Counter[int] = field(default_factory=Counter)
    """Its uses with each tag, in the corpus or as a dictionary suggests."""
    uses: int = 0
    """In the corpus."""
    inside: float = 0
    """Uses that are neither first in a sentence nor in a headline,"""
    capitalised: float = 0
    """and those of them that have a capital."""
    lemmas: Counter[str] = field(default_factory=Counter)
    """Of its uses as a noun."""
    is_verb: bool = False
    """Whether it is a form of a common verb, however seldom the corpus uses it so."""
    singular: str = ""
    frequency: int = 0
    foreignness: int = 0
    topicality: int = 0
    vector: int = 0

    @property
    def capitals(self) -> int:
        """The percentage of its uses inside a sentence that are capitalised."""
        return int(100 * self.capitalised / self.inside) if self.inside else 0


class Draft:
    """Starts with the closed classes of a language's profile."""

    def __init__(self, language: str) -> None:
        self.language, self.profile = language, profile_of(language)
        self.words: defaultdict[str, Word] = defaultdict(Word)
        self.rules: defaultdict[str, int] = defaultdict(int)
        """The lexicon's entries, by the string that each is the hash of."""
        self.spellings: dict[str, str] = {}
        """The standard spelling of each word that has another."""
        self.forms: dict[tuple[str, int], str] = {}
        """The spelling of a word in one of the lexicon's forms."""
        self.syntax = 0 if language == "en" else lx.OWN_SYNTAX | (self.profile.syntax or 0)
        for word, traits in self.profile.traits:
            self.words[word.replace("-", "")].traits |= traits | lx.KNOWN
        self.rules |= {f"{prefix} ": lx.SOLID_RULE for prefix in self.profile.solid_prefixes}
        self.rules |= {f"{prefix} ": lx.HYPHEN_RULE for prefix in self.profile.hyphenated_prefixes}

    def get(self, word: str) -> Word:
        """A word, without adding it if it is new."""
        return self.words.get(word, _UNKNOWN)

    def singular(self, word: str) -> str:
        """A word in lower case and in the singular."""
        return self.get(word.lower()).singular or word.lower()

    def key(self, *words: str) -> str:
        """The string that `phrase_key` is the hash of, for some words that have no hyphens."""
        return " ".join(self.spellings.get(singular, singular) for singular in map(self.singular, words))

    def compile(self) -> Lexicon:
        """The tables that compiled code takes."""
        strings = {ending: row for row, ending in enumerate(self.profile.endings)}
        joints = {(*pair.split(" "),): rule for pair, rule in self.rules.items() if rule & lx.JOINT_RULES}
        splits = {
            left + right: len(left)
            for (left, right), rule in joints.items()
            if rule & lx.HYPHEN_RULE and right
        }
        splits = {word: at for word, at in splits.items() if not self.get(word).traits & lx.FUNCTION}
        words = self._word_table({left for left, _ in joints} | {*splits}, strings)
        rows = {word: strings.setdefault(standard, len(strings)) for word, standard in self.spellings.items()}
        entries = [
            (text_hash(text), self.rules.get(text, 0), splits.get(text, 0), rows.get(text, 0))
            for text in sorted({*self.rules, *splits, *rows})
        ]
        for (word, form), written in self.forms.items():
            cut, ending = change(word, written)
            if len(ending) <= lx.STRING_LENGTH:
                entries.append(
                    (text_hash(word + chr(form)), 0, cut, strings.setdefault(ending, len(strings)))
                )
        table = encode("".join(string.ljust(lx.STRING_LENGTH, "\0") for string in strings))
        letters = Counter("".join(text for text, word in self.words.items() if word.traits & lx.KNOWN))
        least = letters.total() / 2000
        alphabet = lx.alphabet_of(letter for letter, count in letters.items() if count > least)
        entry_table = build(np.array(entries, lx.ENTRY))
        return Lexicon(
            words,
            entry_table,
            table.reshape(-1, lx.STRING_LENGTH),
            alphabet,
            self.profile.grammar(self.syntax),
        )

    def _word_table(self, with_joint: set[str], strings: dict[str, int]) -> Array:
        """Commonest first, so that those are found soonest. Adds the endings of singulars to `strings`."""
        rows = []
        for text, word in sorted(self.words.items(), key=lambda item: (-item[1].frequency, item[0])):
            if word.traits or word.foreignness:
                singular = word.singular or text
                traits = word.traits | lx.RESPELT * (singular in self.spellings)
                traits |= lx.HAS_JOINT * (text in with_joint or singular in with_joint)
                cut, ending = change(text, singular)
                if len(ending) > lx.STRING_LENGTH or (singular.startswith(text) and not self.syntax):
                    cut, ending = 0, ""
                tag_set, likely, only_tag = _summarise_tags(word)
                forms = (text_hash(text), traits, strings.setdefault(ending, len(strings)), word.vector, cut)
                usage = (word.capitals, tag_set, likely, word.frequency, word.foreignness, word.topicality)
                rows.append((*forms, *usage, only_tag))
        return build(np.array(rows, lx.WORD))


_UNKNOWN = Word()


def change(word: str, form: str) -> tuple[int, str]:
    """How many letters to take from a word, and what to add, to get one of its forms.

    Any change takes a letter at least, since a `cut` of zero means that a word is its own singular.
    """
    shared = min(len(os.path.commonprefix([word, form])), len(word) - (word != form))  # noqa: RUF071
    return len(word) - shared, form[shared:]


def _summarise_tags(word: Word) -> tuple[int, int, int]:
    """A word's `tag_set`, `likely` and `only_tag`."""
    if not word.tags and not word.traits & lx.FUNCTION:  # As most words are.
        return word.is_verb << tags.VERB, 0, 0
    total = word.tags.total()
    tag_set = sum(1 << tag for tag, count in word.tags.items() if count >= total / 40 and count > 0)
    tag_set |= word.is_verb << tags.VERB
    in_lower_case = Counter({tag: count for tag, count in word.tags.items() if tag != tags.NAME})
    tag, count = (in_lower_case or word.tags or Counter([tags.OTHER])).most_common(1)[0]
    share = count / max(in_lower_case.total(), count)
    likely = tag + 8 * (1 + (share > 0.7) + (share > 0.92)) if total else 0
    if word.traits & lx.FUNCTION:
        return tag_set, likely, 1 + (tags.OTHER if tag in tags.NOMINALS else tag)
    return tag_set, likely, 1 + tag if count >= _WELL_SEEN / 2 and share >= 0.97 and tag != tags.NAME else 0
