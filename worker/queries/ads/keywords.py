"""Keywords as advertisers write them: `[exact]`, `"phrase"`, or broad."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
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


class Kind(StrEnum):
    """A keyword's match type. The last two are kinds of match, but not of keyword."""

    EXACT = "exact"
    PHRASE = "phrase"
    BROAD = "broad"
    RELATED = "related"
    CATEGORY = "category"


class Keyword(NamedTuple):
    """`typed` is all that the advertiser wrote, and `words` is that without the marks."""

    typed: str
    kind: Kind
    words: str
    terms: Terms
    """Those of a broad keyword are distinct, and leave out small words such as "for"."""


def parse(typed: Sequence[str], extractor: "kp_core.Extractor", *, joined: bool = True) -> list[Keyword]:
    """Read keywords, in one batch. Raises InputError for one with a stray mark.

    Unless `joined`, "fire house" stays two terms.
    """
    marked, small_words = [*map(unmark, typed)], extractor.small_words
    terms = extractor.terms_many([words for _, words in marked], joined=joined) if marked else []
    return [
        Keyword(text, kind, words, _needed(kind, own, small_words))
        for text, (kind, words), own in zip(typed, marked, terms, strict=True)
    ]


def _needed(kind: Kind, terms: list[str], small_words: frozenset[str]) -> Terms:
    if kind is not Kind.BROAD:
        return tuple(terms)
    return tuple(dict.fromkeys([term for term in terms if term not in small_words] or terms))


def mark(kind: Kind, words: str) -> str:
    """A keyword as it is typed."""
    return {Kind.EXACT: f"[{words}]", Kind.PHRASE: f'"{words}"', Kind.BROAD: words}[kind]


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
