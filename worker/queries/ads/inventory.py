"""What `load_ads` takes: ads, the lists of negative keywords that they share, and ads that are paused."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kp_core.errors import InputError
from worker.queries.ads.keywords import MOST_KEYWORDS

MOST_BID = 1e12
MOST_LISTED = 10_000
_MOST_ID_BYTES = 512
_MOST_NAME_BYTES = 500
_MOST_CHARACTERS = 4096
_LIMITS = {
    **dict.fromkeys(("keywords", "negative_keywords", "keyword_bids"), MOST_KEYWORDS),
    **dict.fromkeys(("categories", "excluded_categories", "allow_sensitive"), 1000),
    "negative_lists": 50,
}


@dataclass(frozen=True)
class Ad:
    """One ad. Keywords are written `[exact]`, `"phrase"` or broad."""

    id: str
    keywords: Sequence[str] = ()
    negative_keywords: Sequence[str] = ()
    bid: float = 1.0
    title: str = ""
    url: str = ""
    keyword_bids: Sequence[float] = field(default=(), kw_only=True)
    """A bid for each keyword, where they differ. `bid` is then the highest of them."""
    negative_lists: Sequence[str] = field(default=(), kw_only=True)
    """The names of shared lists of negative keywords."""
    categories: Sequence[str] = field(default=(), kw_only=True)
    """If it has any, it shows only there. Like the next two, each is an ID, a name or a path."""
    excluded_categories: Sequence[str] = field(default=(), kw_only=True)
    allow_sensitive: Sequence[str] = field(default=(), kw_only=True)
    """The sensitive topics that it may show beside, `unchecked` for pages that have no verdict, or `all`."""
    origin: str = field(default="", compare=False, repr=False)
    """Its file and line, for messages."""

    def __post_init__(self) -> None:
        if not self.id or len(self.id.encode(errors="replace")) > _MOST_ID_BYTES or "\0" in self.id:
            raise self.error(f"an ad needs an id, of at most {_MOST_ID_BYTES} bytes of text")
        if not (self.keywords or self.categories):
            raise self.error("the ad has no keywords or categories")
        for name, most in _LIMITS.items():
            if isinstance(values := getattr(self, name), str) or len(values) > most:
                raise self.error(f"{name} must be a list of at most {most:,}")
        if not 0 <= self.bid <= MOST_BID:
            raise self.error(f"bid must be a number from 0 to {MOST_BID:,.0f}")
        if (bids := self.keyword_bids) and (
            len(bids) != len(self.keywords) or max(bids) != self.bid or not all(bid >= 0 for bid in bids)
        ):
            raise self.error("keyword_bids must have a bid for each keyword, and bid must be the highest")
        if max(len(self.title), len(self.url)) > _MOST_CHARACTERS:
            raise self.error(f"a title or url may have at most {_MOST_CHARACTERS:,} characters")

    def bid_for(self, keyword: str) -> float:
        """What the ad bids where this keyword is its best match."""
        return self.keyword_bids[self.keywords.index(keyword)] if self.keyword_bids else self.bid

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.origin or f'the ad {self.id[:80]!r}'}: {cause}")


@dataclass(frozen=True)
class NegativeList:
    """Negative keywords that ads share by name. Loading it again changes them for all of those ads."""

    name: str
    negative_keywords: Sequence[str]
    origin: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        if not 0 < len(self.name.encode(errors="replace")) <= _MOST_NAME_BYTES:
            raise self.error(f"a list needs a name, of at most {_MOST_NAME_BYTES} bytes")
        if isinstance(self.negative_keywords, str) or len(self.negative_keywords) > MOST_LISTED:
            raise self.error(f"negative_keywords must be a list of at most {MOST_LISTED:,}")

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.origin or f'the list {self.name[:80]!r}'}: {cause}")


class Paused(NamedTuple):
    """An ad that must not show. Loading this removes it, if it was loaded before."""

    id: str


Entry = Ad | NegativeList | Paused
