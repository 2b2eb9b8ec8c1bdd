"""A reader of WordNet 3.0's database files, whose format `man 5 wndb` describes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kp_core.analysis import tags

_FILES = {tags.NOUN: "noun", tags.VERB: "verb", tags.ADJECTIVE: "adj", tags.OTHER: "adv"}
_SENSE_TAGS = {"1": tags.NOUN, "2": tags.VERB, "3": tags.ADJECTIVE, "4": tags.OTHER, "5": tags.ADJECTIVE}

# Some of the lexicographers' files, each of which holds one kind of meaning.
TOPS, ACT, ARTIFACT, ATTRIBUTE, COGNITION, COMMUNICATION, FOOD, LOCATION = 3, 4, 6, 7, 9, 10, 13, 15
OBJECT, PERSON, PHENOMENON, QUANTITY, RELATION, STATE, SUBSTANCE, TIME = 17, 18, 19, 23, 24, 26, 27, 28


@dataclass(frozen=True)
class Synset:
    """One meaning."""

    offset: int
    tag: int
    file: int
    words: tuple[str, ...]
    """As they are written, capitals and spaces included."""
    hypernyms: tuple[int, ...]
    """The offsets of the more general meanings that it is a kind of. A name has none."""
    examples: tuple[str, ...]
    pertainyms: tuple[int, ...] = ()
    """For an adjective, the offsets of the nouns that it relates to: "Dutch" to the Netherlands."""


class WordNet:
    """The database in a folder, such as the one that Debian's wordnet-base installs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.synsets = {
            (tag, int(line[:8])): _synset(tag, line)
            for tag, name in _FILES.items()
            for line in self._lines(f"data.{name}")
        }

    @cached_property
    def senses(self) -> dict[tuple[str, int], list[Synset]]:
        """By base form in lower case and tag: its meanings, commonest first."""
        return {
            (word.replace("_", " "), tag): [self.synsets[tag, int(offset)] for offset in rest[-int(count) :]]
            for tag, name in _FILES.items()
            for word, _, count, *rest in map(str.split, self._lines(f"index.{name}"))
        }

    @cached_property
    def uses(self) -> Counter[tuple[str, int]]:
        """By base form and tag: how often the sense-tagged corpora have it."""
        uses: Counter[tuple[str, int]] = Counter()
        for sense, _, count in map(str.split, self._lines("cntlist.rev")):
            word, _, kind = sense.partition("%")
            uses[word.replace("_", " "), _SENSE_TAGS[kind[0]]] += int(count)
        return uses

    def common_senses(self, noun: str) -> list[Synset]:
        """The meanings of a noun in which it is written in lower case."""
        return [sense for sense in self.senses.get((noun, tags.NOUN), ()) if noun in sense.words]

    def irregular(self, tag: int) -> dict[str, list[str]]:
        """The irregular forms that have a tag, each with its possible base forms."""
        forms = defaultdict[str, list[str]](list)
        for form, *bases in map(str.split, self._lines(f"{_FILES[tag]}.exc")):
            forms[form] += bases
        return dict(forms)

    def is_kind_of(self, synset: Synset, ancestor: Synset) -> bool:
        """Whether one meaning of a noun is the other, or lies below it."""
        parents = (self.synsets[synset.tag, offset] for offset in synset.hypernyms)
        return synset is ancestor or any(self.is_kind_of(parent, ancestor) for parent in parents)

    def _lines(self, name: str) -> Iterator[str]:
        """A file without its licence, which is indented."""
        return (line for line in (self._folder / name).read_text().splitlines() if not line.startswith(" "))


def _synset(tag: int, line: str) -> Synset:
    head, _, gloss = line.partition("|")
    offset, file, _, count, *rest = head.split()
    words = (re.sub(r"\(\w+\)$", "", word).replace("_", " ") for word in rest[: 2 * int(count, 16) : 2])
    hypernyms = map(int, re.findall(r" @ (\d{8}) ", head))
    pertainyms = map(int, re.findall(r" \\ (\d{8}) n ", head))
    examples = re.findall(r'"([^"]+)"', gloss)
    return Synset(int(offset), tag, int(file), (*words,), (*hypernyms,), (*examples,), (*pertainyms,))
