"""Keywords as advertisers write them: `[exact]`, `"phrase"`, or broad."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import kp_core
from kp_core.errors import InputError

MOST_KEYWORDS = 1000
MOST_WORDS = 10
MOST_CHARACTERS = 200

Terms = tuple[str, ...]
"""Words in lower case and singular, as `Extractor.terms` gives them for keywords and pages alike."""

_QUOTES = '"“”„«»'
_MARKED = re.compile(rf"\[(?P<exact>[^][]*)\]|[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]")
_STRAY_MARK = re.compile(r'[][“„«»]|(?<!\d)["”]')  # After a digit, a quote means inches.
_SMALL_WORDS = frozenset({"a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "the", "to", "with"})


class Kind(StrEnum):
    EXACT = "exact"
    PHRASE = "phrase"
    BROAD = "broad"


class Keyword(NamedTuple):
    """`typed` is all that the advertiser wrote, and `words` is that without the marks."""

    typed: str
    kind: Kind
    words: str
    terms: Terms
    """Those of a broad keyword are distinct, and leave out small words such as "for"."""
    apart: Terms
    """The same, with no two words joined as "fire house" is into "firehouse"."""


def parse(typed: Sequence[str], extractor: "kp_core.Extractor") -> list[Keyword]:
    """Read keywords, in one batch. Raises InputError for one with a stray mark."""
    marked = [*map(unmark, typed)]
    texts = [words for _, words in marked]
    readings = [extractor.terms_many(texts, joined=joined) if texts else [] for joined in (True, False)]
    return [
        Keyword(text, kind, words, _needed(kind, terms), _needed(kind, apart))
        for text, (kind, words), terms, apart in zip(typed, marked, *readings, strict=True)
    ]


def _needed(kind: Kind, terms: list[str]) -> Terms:
    if kind is not Kind.BROAD:
        return tuple(terms)
    return tuple(dict.fromkeys([term for term in terms if term not in _SMALL_WORDS] or terms))


def unmark(typed: str) -> tuple[Kind, str]:
    """A keyword's kind, and its words."""
    text = typed.strip()
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the keyword {text[:40]!r}… is longer than {MOST_CHARACTERS} characters")
    if found := _MARKED.fullmatch(text):
        return (Kind.EXACT, found["exact"]) if found.lastgroup == "exact" else (Kind.PHRASE, found["phrase"])
    if _STRAY_MARK.search(text):
        raise InputError(f'write the keyword {text!r} as [exact], "phrase" or broad, each keyword by itself')
    return Kind.BROAD, text


def check(keywords: Iterable[Keyword]) -> None:
    """Refuse a keyword that could never match."""
    for keyword in keywords:
        if not keyword.terms:
            raise InputError(f"the keyword {keyword.typed!r} has no words")
        if len(keyword.terms) > MOST_WORDS:
            raise InputError(f"the keyword {keyword.typed!r} has more than {MOST_WORDS} words")


class Text:
    """A page's whole text, which negative keywords are checked against."""

    def __init__(self, terms: Sequence[str]) -> None:
        """`terms` has the text twice over: with pairs of words joined, and with them apart."""
        self._terms = terms

    def holds(self, keyword: Keyword) -> bool:
        """Whether it has all of a broad keyword's words anywhere, or another kind's in a row."""
        return any(
            self._distinct.issuperset(terms)
            and (keyword.kind is Kind.BROAD or f" {' '.join(terms)} " in self._line)
            for terms in filter(None, (keyword.terms, keyword.apart))
        )

    @cached_property
    def _distinct(self) -> frozenset[str]:
        return frozenset(self._terms)

    @cached_property
    def _line(self) -> str:
        return f" {' '.join(self._terms)} "
