"""A profile: all that is particular to one language."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from kp_core.analysis import lexicon as lx
from kp_core.analysis.characters import pack
from kp_core.analysis.lexicon import Grammar
from kp_core.languages.segmenter import Script, Segmenter

METRIC_UNITS = "mm cm m km ha ml cl l mg g kg ms min hz khz mhz ghz w kw mw kwh kb mb gb tb"
_MOST_RULES = 8

Sentence = list[tuple[str, int]]
"""Words as they are written, each with its tag."""
Frequency = Callable[[str], float]
"""The share of a word in lower case among all words of the language; zero if it is not in use."""
Forms = dict[int, str]
"""The spellings of a word, by the lexicon's forms."""


class Inflections(NamedTuple):
    """What a teacher has shown of a language's words."""

    verbs: Mapping[str, str]
    """The base form of each form of a verb."""
    plurals: frozenset[str]


@dataclass(frozen=True)
class Profile:
    """The closed classes and the grammar of a language. What is known of other words comes from data."""

    code: str
    syntax: int | None = None
    """Flags of the lexicon's syntax. With None, they and the links are learnt from the teacher's parses."""
    classes: Mapping[int, str] = field(default_factory=dict)
    """For traits of the lexicon, the words that have them. Outside English, the function words also come from
    spaCy's stop words, and the months and weekdays from Unicode's CLDR."""
    links: str = ""
    """The forms of "of", which make compounds and names. An elided form ends in its apostrophe."""
    weak_links: str = ""
    """Prepositions that make a phrase only if it recurs: "pompe à chaleur"."""
    articles: str = ""
    """The definite articles, and the links that hold one."""
    titles: str = ""
    """Offices that stand before a name without being part of it."""
    small_words: str = ""
    """What else a search or a keyword can leave out, besides the links and articles."""
    decline: Callable[[str, Frequency], Forms] | None = None
    """The nominative forms of an adjective, or none if it never changes. By default they are learnt."""
    before_noun: Mapping[str, str] = field(default_factory=dict)
    before_vowel: Mapping[str, str] = field(default_factory=dict)
    """The adjectives whose singular has another form in these places."""
    segmenter: Callable[[], Segmenter] | None = None
    script: Script | None = None
    """These two are for a language that is written without spaces."""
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
    def traits(self) -> Iterator[tuple[str, int]]:
        """Each listed word, with some of its traits."""
        lists = (
            *self.classes.items(),
            (lx.FUNCTION | lx.LINK | lx.JOINER, self.links),
            (lx.FUNCTION | lx.LINK, self.weak_links),
            (lx.FUNCTION | lx.ARTICLE, self.articles),
            (lx.PERSON | lx.ROLE, self.titles),
        )
        return ((word, traits) for traits, words in lists for word in words.split())

    def grammar(self, syntax: int) -> Grammar:
        """The rules as compiled code takes them. All languages' have one type, and so share their kernels."""
        rows = [self.endings.index(ending) for ending in self.plurals.values()]
        return Grammar(
            pack(self.contractions, _MOST_RULES),
            self.has_possessive,
            ord(next(iter(self.plurals))[-1]) if self.plurals else -1,
            pack(" ".join(self.plurals), _MOST_RULES),
            (*rows, *[0] * (_MOST_RULES - len(rows))),
            syntax,
            pack(self.code)[0],
        )
