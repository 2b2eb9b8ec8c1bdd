"""A tree of topics, each with the words that describe it."""

import difflib
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from kp_core.errors import OptionError

SEPARATOR = " > "
MOST_TOPICS = 10_000
MOST_LEVELS = 10
LONGEST_PATH = 500

_SENSITIVE_ROOT = "v9i3On"


class Topic(NamedTuple):
    """One entry of a taxonomy, such as `Topic("539", "Tennis", "Sports > Tennis")`."""

    id: str
    name: str
    path: str


class Taxonomy:
    """Iterating gives the topics, each after its parent. Raises OptionError for one that it lacks."""

    def __init__(self, entries: Iterable[tuple[str, Sequence[str], Sequence[str]]], *, is_iab: bool) -> None:
        """An entry is an ID, the names from the top down to it, and its descriptions. Parents come first."""
        self.is_iab = is_iab
        """Whether the IDs are those of IAB Content Taxonomy 3.1."""
        self.descriptions: dict[str, Sequence[str]] = {}
        """By ID: a text for each kind of document that belongs there. A mere heading has none."""
        self._lineages: dict[str, tuple[Topic, ...]] = {}
        self._by_words: dict[str, list[Topic]] = {}
        by_names: dict[tuple[str, ...], tuple[Topic, ...]] = {(): ()}
        for topic_id, names, descriptions in entries:
            topic = Topic(topic_id, names[-1], SEPARATOR.join(names))
            self._lineages[topic_id] = by_names[*names] = (*by_names[*names[:-1]], topic)
            self.descriptions[topic_id] = descriptions
            for first in range(len(names)):
                self._by_words.setdefault(_loose(">".join(names[first:])), []).append(topic)

    @staticmethod
    def iab() -> "Taxonomy":
        """IAB Content Taxonomy 3.1, but for its sensitive topics."""
        return _bundled()[0]

    @staticmethod
    def sensitive() -> "Taxonomy":
        """The eleven sensitive topics of that taxonomy."""
        return _bundled()[1]

    @classmethod
    def of(cls, examples: Mapping[str, Sequence[str]]) -> "Taxonomy":
        """A user's own, from paths such as `Heating > Boilers` with their example phrases. IDs are paths."""
        phrases: dict[tuple[str, ...], list[str]] = {}
        spellings: dict[str, tuple[str, ...]] = {}
        for path, own in examples.items():
            if isinstance(own, str):
                raise OptionError(f"Give the category {path[:60]!r} a list of example phrases")
            names: tuple[str, ...] = ()
            for name in _split(path):
                names = spellings.setdefault(_loose(">".join([*names, name])), (*names, name))
                phrases.setdefault(names, [*names, name])  # Its ancestors give the sense of its name.
            phrases[names] += own
        if len(phrases) > MOST_TOPICS:
            raise OptionError(
                f"A taxonomy may have {MOST_TOPICS:,} categories, and this has {len(phrases):,}"
            )
        entries = ((SEPARATOR.join(names), names, [", ".join(own)]) for names, own in phrases.items())
        return cls(entries, is_iab=False)

    @cached_property
    def id(self) -> str:
        """A hash of all that it holds."""
        return hashlib.sha256(repr((self._lineages, self.descriptions)).encode()).hexdigest()[:16]

    @cached_property
    def texts(self) -> list[str]:
        """All the descriptions, in order."""
        return [text for texts in self.descriptions.values() for text in texts]

    @cached_property
    def lineages(self) -> list[tuple[Topic, ...]]:
        """The `lineage` of each topic, in order."""
        return [*self._lineages.values()]

    def __repr__(self) -> str:
        return f"<Taxonomy {self.id}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Taxonomy) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __iter__(self) -> Iterator[Topic]:
        return (lineage[-1] for lineage in self._lineages.values())

    def __contains__(self, topic_id: object) -> bool:
        return topic_id in self._lineages

    def __getitem__(self, topic_id: str) -> Topic:
        return self.lineage(topic_id)[-1]

    def lineage(self, topic_id: str) -> tuple[Topic, ...]:
        """A topic's ancestors from the top down, and then itself."""
        if topic_id not in self._lineages:
            raise OptionError(f"The taxonomy has no category with the ID {topic_id!r}")
        return self._lineages[topic_id]

    def children(self, topic_id: str | None = None) -> list[Topic]:
        """The topics directly under one or, without an ID, those at the top."""
        above = () if topic_id is None else self.lineage(topic_id)
        return [lineage[-1] for lineage in self._lineages.values() if lineage[:-1] == above]

    def find(self, typed: str) -> Topic:
        """The topic with this ID, name or path, whatever its case, and with "and" for "&"."""
        if typed.strip() in self._lineages:
            return self[typed.strip()]
        found = self._by_words.get(_loose(typed), [])
        found = [topic for topic in found if _loose(topic.path) == _loose(typed)] or found
        if len(found) == 1:
            return found[0]
        if found:
            raise OptionError(f"{typed!r} could be {' or '.join(repr(it.path) for it in found[:5])}")
        holding = [words for words in self._by_words if _loose(typed) in words.rpartition(">")[2]]
        close = difflib.get_close_matches(_loose(typed)[:LONGEST_PATH], self._by_words, 1, 0.8) or holding
        hint = f"; did you mean {self._by_words[close[0]][0].path!r}?" if close and typed.strip() else ""
        raise OptionError(f"There is no category {typed[:LONGEST_PATH]!r}{hint}")


def _split(path: str) -> list[str]:
    names = [" ".join(name.split()) for name in path.split(">")]
    if not all(names):
        raise OptionError(f"The category {path[:60]!r} has an empty name. Write it as in 'Heating > Boilers'")
    if len(names) > MOST_LEVELS or len(path) > LONGEST_PATH:
        raise OptionError(
            f"A category may have {MOST_LEVELS} levels and {LONGEST_PATH} characters: {path[:60]!r} has more"
        )
    return names


def _loose(path: str) -> str:
    path = path.casefold().replace("&", " and ").replace("’", "'")
    return ">".join(" ".join(name.split()) for name in path.split(">"))


@cache
def _bundled() -> tuple[Taxonomy, Taxonomy]:
    names: dict[str, tuple[str, ...]] = {"": ()}
    general, sensitive = [], []
    for line in Path(__file__).with_name("iab.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        topic_id, parent, name, *descriptions = line.split("\t")
        if parent == _SENSITIVE_ROOT:
            sensitive.append((topic_id, (name,), descriptions))
        elif topic_id != _SENSITIVE_ROOT:
            names[topic_id] = (*names[parent], name)
            general.append((topic_id, names[topic_id], descriptions))
    return Taxonomy(general, is_iab=True), Taxonomy(sensitive, is_iab=True)
