"""A Google Ads Editor export: a row for each campaign, ad group, keyword, ad and much else.

Each ad group becomes one ad. A campaign's negative keywords become a list that its ads share.
"""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from kp_core.errors import InputError
from worker.files import Record
from worker.queries.ads import cells
from worker.queries.ads.inventory import Ad, Entry, NegativeList, Paused
from worker.queries.ads.keywords import Kind, mark, unmark

_TYPES = ("Criterion Type", "Match type", "Account keyword type", "Type")
_HEADLINES = ("Headline 1", "Headline")
NEEDED = ("Keyword", "Shared set name")
OPTIONAL = (
    *("Campaign", "Ad Group", "Max CPC", "Final URL", "Shared set type", *_TYPES, *_HEADLINES),
    *("Campaign Status", "Ad Group Status", "Status"),
)

_TYPE = re.compile(r"(?:campaign|adgroup|account)?(negative)?(exact|phrase|broad)?(?:match)?(negative)?")
_IS_RUNNING = dict.fromkeys(("", "enabled", "active", "eligible"), True) | dict.fromkeys(
    ("paused", "removed", "deleted", "disabled", "ended", "pending", "draft"), False
)
_BLANKS = ("[]", "-", "--")
_ACCOUNT_LIST = "Account negatives"

log = logging.getLogger(__name__)


@dataclass
class _AdGroup:
    origin: str
    is_running: bool = True
    bid: float | None = None
    keywords: dict[str, float | None] = field(default_factory=dict)
    """Each with its own bid, if it has one."""
    has_keywords: bool = False
    """Paused ones count too."""
    negatives: list[str] = field(default_factory=list)
    url: str = ""
    creatives: list[tuple[str, str] | None] = field(default_factory=list)
    """The headline and address of each of its ads; None for one that is paused."""


def is_row(record: Record) -> bool:
    """Whether a record may be from an export."""
    return not record.data.keys().isdisjoint((*NEEDED, "Campaign", "Campaign Status", "Status"))


class Export:
    """Takes rows in any order, from any number of files, and then gives what they amount to."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, str], _AdGroup] = {}
        self._lists: dict[str, tuple[str, list[str]]] = {}
        """By name, the origin and keywords of each list."""
        self._campaign_lists: defaultdict[str, set[str]] = defaultdict(set)
        self._stopped_campaigns: set[str] = set()
        self._spellings: dict[tuple[str, str], str] = {}

    def add(self, record: Record) -> None:
        """Rows for locations, audiences, extensions and the like are passed over."""
        if "keywords" in record.data:
            raise record.error("this is an ad, but the file's first record has no keywords")
        record = record._replace(data={name: it for name, it in record.data.items() if it not in _BLANKS})
        campaign = self._name(record, "Campaign")
        name, shared = self._name(record, "Ad Group", campaign), self._name(record, "Shared set name")
        group = None
        if not _is_running(record, "Campaign Status"):
            self._stopped_campaigns.add(campaign)
        if name:
            if not campaign:
                raise record.error("the row has an Ad Group but no Campaign")
            group = self._groups.setdefault((campaign, name), _AdGroup(cells.origin(record)))
            group.is_running &= _is_running(record, "Ad Group Status")
        if cells.text(record, "Keyword"):
            self._add_keyword(record, campaign, group, shared)
        elif shared:
            if campaign and _is_running(record) and _lists_keywords(record):
                self._campaign_lists[campaign].add(shared)
        elif group and (headline := _first(record, _HEADLINES)):
            group.creatives.append(
                (headline, cells.text(record, "Final URL")) if _is_running(record) else None
            )
        elif group and group.bid is None and not _first(record, _TYPES):
            group.bid = cells.amount(record, "Max CPC")

    def entries(self) -> Iterator[Entry]:
        campaigns = {campaign for (campaign, _), group in self._groups.items() if group.has_keywords}
        if (self._groups or self._campaign_lists or _ACCOUNT_LIST in self._lists) and not campaigns:
            raise InputError(
                "the export has no keywords, or only negative keywords: load both kinds together"
            )
        idle = sorted(self._campaign_lists.keys() - campaigns)
        idle += [
            "/".join(names) for names, it in self._groups.items() if it.negatives and not it.has_keywords
        ]
        if idle:  # A Shopping campaign is like that, but so is a misspelt name.
            log.warning("These have negative keywords, but no keywords: %s", ", ".join(map(repr, idle[:20])))
        for name, (origin, keywords) in self._lists.items():
            yield NegativeList(name, keywords, origin)
        for (campaign, name), group in self._groups.items():
            yield self._entry(campaign, name, group)

    def _name(self, record: Record, column: str, within: str = "") -> str:
        """A name as it was first spelt, so that a negative keyword is not lost to a difference of case."""
        name = cells.text(record, column)
        loose = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        return self._spellings.setdefault((column + within, loose), name)

    def _add_keyword(self, record: Record, campaign: str, group: _AdGroup | None, shared: str) -> None:
        keyword, is_negative = _keyword(record)
        if group and not (is_negative or shared):
            group.has_keywords = True
            if _is_running(record):
                group.keywords[keyword] = cells.amount(record, "Max CPC")
                group.url = group.url or cells.text(record, "Final URL")
        elif not (is_negative or shared):
            raise record.error(
                "a keyword needs a Campaign and an Ad Group, or else name the column 'keywords'"
            )
        elif not _is_running(record):
            return
        elif group and not shared and "campaign" not in _first(record, _TYPES).lower():
            group.negatives.append(keyword)
        else:
            name = shared or (f"Negatives of {campaign}" if campaign else _ACCOUNT_LIST)
            self._lists.setdefault(name, (cells.origin(record), []))[1].append(keyword)
            if campaign:
                self._campaign_lists[campaign].add(name)

    def _entry(self, campaign: str, name: str, group: _AdGroup) -> Entry:
        id_, creative = f"{campaign}/{name}", next(filter(None, group.creatives or [(name, "")]), None)
        if campaign in self._stopped_campaigns or not (group.is_running and group.keywords and creative):
            return Paused(id_)
        # Under automated bidding, Max CPC is empty or zero.
        bids = [bid or group.bid or 1.0 for bid in group.keywords.values()]
        return Ad(
            id_,
            [*group.keywords],
            group.negatives,
            max(bids),
            creative[0],
            creative[1] or group.url,
            group.origin,
            keyword_bids=bids if len({*bids}) > 1 else (),
            negative_lists=sorted(self._campaign_lists[campaign] | {_ACCOUNT_LIST} & self._lists.keys()),
        )


def _keyword(record: Record) -> tuple[str, bool]:
    """The row's keyword with the marks of its match type, and whether it is negative."""
    typed, named = cells.text(record, "Keyword"), _first(record, _TYPES)
    found = _TYPE.fullmatch(re.sub(r"[\W_]", "", named.lower()))
    if not found or not any(found.groups()):
        if "Shared set name" not in record.data and "Campaign" not in record.data:
            raise record.error("rename 'Keyword' to 'keywords', or give it a Campaign and an Ad Group")
        if named or "Shared set name" not in record.data:
            raise record.error(
                "Criterion Type must be Broad, Phrase or Exact, with Negative or Campaign Negative before "
                f"it for a negative keyword, not {named[:40]!r}"
            )
    before, stated, after = found.groups() if found else (None, None, None)
    try:
        kind, words = unmark(typed.removeprefix("-"))
    except InputError as error:
        raise record.error(str(error)) from None
    if stated and kind not in (Kind.BROAD, stated):
        raise record.error(f"{typed!r} is written as {kind}, but its Criterion Type is {named!r}")
    return mark(Kind(stated or kind), words), bool(before or after or typed.startswith("-"))


def _is_running(record: Record, column: str = "Status") -> bool:
    status = cells.text(record, column)
    if status.lower() not in _IS_RUNNING:
        raise record.error(f"{column} must be Enabled, Paused or Removed, not {status[:40]!r}")
    return _IS_RUNNING[status.lower()]


def _lists_keywords(record: Record) -> bool:
    """Other shared sets list placements or brands."""
    return "keyword" in (cells.text(record, "Shared set type").lower() or "keyword")


def _first(record: Record, names: tuple[str, ...]) -> str:
    return next(filter(None, (cells.text(record, name) for name in names)), "")
