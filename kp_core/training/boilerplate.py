"""Finding the boilerplate of a corpus: segments that many documents have, whatever they are about."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kp_core.compiled import Array
from kp_core.tables import frozen
from kp_core.text.boilerplate import segments

LEAST_HOLDERS = 10
LEAST_SHARE = 0.002
"""Boilerplate is in at least so many of the documents, and in this share of them."""
_PHRASE_WORDS = 4
_MOST_VARIANTS = 100
_REPORTED, _REPORTED_CHARACTERS = 100, 120
_PROSE_DOCUMENTS, _PROSE_CHARACTERS = 2000, 3000  # The sample in which phrases are looked up.
_WORD = re.compile(r"[^\W\d_]+")
_ASIDE = re.compile(r"\([^()\n]*\),? [a-z]")
"""What stands before this is the start of a sentence: "The World Health Organization (WHO) said"."""


class Segment(NamedTuple):
    """A piece of boilerplate."""

    key: int
    text: str
    """As the first document that has it writes it."""
    documents: int


def find_boilerplate(documents: Sequence[Sequence[str]]) -> list[Segment]:
    """The boilerplate of some documents, commonest first. Each is its plain title, then its plain parts."""
    least = max(LEAST_HOLDERS, LEAST_SHARE * len(documents))
    corpus = _Corpus(documents, _recurring(documents, least))
    found = [
        Segment(key, corpus.wordings[key], len(holders))
        for key, holders in corpus.holders.items()
        if len(holders) >= least and not corpus.is_subject(key)
    ]
    return sorted(found, key=lambda segment: (-segment.documents, segment.text))


def hashes(found: Sequence[Segment]) -> Array:
    """The array that `kp_core.text.boilerplate.blank` takes."""
    return frozen(np.array(sorted(segment.key for segment in found), np.int64))


def report(found: Sequence[Segment]) -> dict[str, Any]:
    """The facts for `Model.info`: how many segments there are, and the start of the commonest."""
    examples = [
        {"text": "".join(filter(str.isprintable, text[:_REPORTED_CHARACTERS])), "documents": documents}
        for _, text, documents in found[:_REPORTED]
    ]
    return {"boilerplate_segments": len(found), "boilerplate": examples}


def _recurring(documents: Sequence[Sequence[str]], least: float) -> set[int]:
    """The hashes of the segments that at least so many documents have."""
    own = [
        np.array([*{key for part in parts for _, _, key in segments(part)}], np.int64) for parts in documents
    ]
    keys, counts = np.unique(np.concatenate(own), return_counts=True)
    return set(keys[counts >= least].tolist())


class _Corpus:
    """Which documents hold each recurring segment, and what those documents say besides."""

    def __init__(self, documents: Sequence[Sequence[str]], recurring: set[int]) -> None:
        self.wordings: dict[int, str] = {}
        self.holders: dict[int, list[int]] = defaultdict(list)
        self._openings: list[set[str]] = []
        self._prose: list[str] = []
        for parts in documents if recurring else ():
            self._add(parts, recurring)

    def is_subject(self, key: int) -> bool:
        """Whether a segment says what its documents are about, although it recurs."""
        return self._is_phrase(key) or self._describes_variants(key)

    def _add(self, parts: Sequence[str], recurring: set[int]) -> None:
        held: dict[int, str] = {}
        own: list[str] = []
        for part in parts:
            found = segments(part)
            own += [part[start:end] for start, end, key in found if key not in recurring]
            if len(found) > 1:  # A whole field, such as a tag, is never boilerplate.
                held |= {
                    key: part[start:end]
                    for start, end, key in found
                    if key in recurring and not _ASIDE.match(part, end)
                }
        if own:  # Else it is one of many copies of a document.
            for key, wording in held.items():
                self.wordings.setdefault(key, " ".join(wording.split()))
                self.holders[key].append(len(self._openings))
            self._openings.append({*_words(own[0])})
            if len(self._prose) < _PROSE_DOCUMENTS:
                self._prose.append(f" {' '.join(_words(' '.join(own)[:_PROSE_CHARACTERS]))} ")

    def _is_phrase(self, key: int) -> bool:
        """Whether sentences often use it too, as with "(MRI)", or "Stainless steel" in a list of features."""
        words = _words(self.wordings[key])
        if len(words) > _PHRASE_WORDS:
            return False
        phrase = f" {' '.join(words)} "
        share = sum(phrase in prose for prose in self._prose) / len(self._prose)
        return share >= len(self.holders[key]) / len(self._openings) / 2

    def _describes_variants(self, key: int) -> bool:
        """Whether its documents open with much the same words, as the sizes and colours of a product do."""
        openings = [self._openings[holder] for holder in self.holders[key]]
        if len(openings) > _MOST_VARIANTS:
            return False
        counts = Counter(word for opening in openings for word in opening)
        return sum(count for count in counts.values() if count >= 0.8 * len(openings)) >= counts.total() / 2


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
