"""A profile: all that is particular to one language."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from kp_core.analysis.characters import pack
from kp_core.analysis.lexicon import Grammar

_MOST_RULES = 8

Sentence = list[tuple[str, int]]
"""Words as they are written, each with its tag."""


class Inflections(NamedTuple):
    """What a teacher has shown of a language's words."""

    verbs: Mapping[str, str]
    """The base form of each form of a verb."""
    plurals: frozenset[str]


@dataclass(frozen=True)
class Profile:
    """The closed classes and the grammar of a language. What is known of other words comes from data."""

    classes: Mapping[int, str] = field(default_factory=dict)
    """For traits of the lexicon, the words that have them. With none, spaCy's stop words stand in."""
    small_words: str = ""
    """What a search or a keyword can leave out."""
    contractions: str = ""
    """What may follow the apostrophe of a contraction, with spaces between."""
    has_possessive: bool = False
    """Whether 's marks an owner."""
    plurals: Mapping[str, str] = field(default_factory=dict)
    """Regular plural suffixes, which all end in one letter, each with the ending of its singular."""
    solid_prefixes: Sequence[str] = ()
    hyphenated_prefixes: Sequence[str] = ()
    """How a key joins these to any word."""
    restyle: Callable[[Sentence, Inflections, Random], Iterable[Sentence]] = lambda *_: ()
    """Rewrites a sentence in styles that a corpus may lack, for the tagger to learn from."""

    @property
    def endings(self) -> list[str]:
        """The first of a lexicon's strings."""
        return [*dict.fromkeys(["", *self.plurals.values()])]

    @property
    def grammar(self) -> Grammar:
        """The rules as compiled code takes them. All languages' have one type, and so share their kernels."""
        rows = [self.endings.index(ending) for ending in self.plurals.values()]
        return Grammar(
            pack(self.contractions, _MOST_RULES),
            self.has_possessive,
            ord(next(iter(self.plurals))[-1]) if self.plurals else -1,
            pack(" ".join(self.plurals), _MOST_RULES),
            (*rows, *[0] * (_MOST_RULES - len(rows))),
        )
