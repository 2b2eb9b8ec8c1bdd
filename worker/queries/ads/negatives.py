"""Negative keywords, which are checked against a page's whole text, in any inflection."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import kp_core
from kp_core import Document
from kp_core.languages.inflections import stemmer
from worker.queries.ads import keywords
from worker.queries.ads.keywords import Keyword, Kind, Terms

_READINGS = (True, False)
"""With pairs such as "fire house" joined into one word, and with them apart. A match in either counts."""


class Negative(NamedTuple):
    """One reading of a negative keyword."""

    keyword: Keyword
    stems: Terms


class Text:
    """The stems of a page's title and text."""

    def __init__(self, document: Document, extractor: "kp_core.Extractor") -> None:
        stem, parts = stemmer(extractor.models[0].language), [document.title, *(document.parts or ())]
        readings = {tuple(chain(*extractor.terms_many(parts, joined=it))) for it in _READINGS}
        self._readings = [[*map(stem, terms)] for terms in readings]
        self.stems = frozenset(chain(*self._readings))

    def holds(self, negative: Negative) -> bool:
        """Whether it has all of a broad keyword's words anywhere, or another kind's in a row."""
        if not self.stems.issuperset(negative.stems):
            return False
        return negative.keyword.kind is Kind.BROAD or any(
            f" {' '.join(negative.stems)} " in f" {' '.join(stems)} " for stems in self._readings
        )


class Negatives:
    """The negative keywords of an ad or a list. A check takes no longer for there being many."""

    def __init__(self, negatives: Iterable[Negative]) -> None:
        self._by_first_stem: dict[str, list[Negative]] = {}
        for negative in negatives:
            if negative.stems:
                self._by_first_stem.setdefault(negative.stems[0], []).append(negative)

    def found_in(self, text: Text) -> str | None:
        """One that the text holds, as it was typed."""
        for stem in sorted(self._by_first_stem.keys() & text.stems):
            for negative in self._by_first_stem[stem]:
                if text.holds(negative):
                    return negative.keyword.typed
        return None


def read_negatives(lists: Sequence[Sequence[str]], extractor: "kp_core.Extractor") -> list[Negatives]:
    """Read lists of negative keywords, in one batch."""
    stem, typed = stemmer(extractor.models[0].language), [*{*chain(*lists)}]
    readings = zip(*(keywords.parse(typed, extractor, joined=it) for it in _READINGS), strict=True)
    read = {
        text: {Negative(keyword, tuple(map(stem, keyword.terms))) for keyword in both}
        for text, both in zip(typed, readings, strict=True)
    }
    return [Negatives(negative for text in own for negative in read[text]) for own in lists]
