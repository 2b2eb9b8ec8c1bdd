"""Ads, and the files that list them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kp_core.errors import InputError
from worker.files import Record, read_records
from worker.files.reader import Paths
from worker.queries.ads.keywords import MOST_KEYWORDS

MOST_BID = 1e12
_MOST_ID_BYTES = 512
_MOST_CHARACTERS = 4096
_OPTIONAL = ("negative_keywords", "bid", "title", "url")
_KNOWN = {"id", "keywords", *_OPTIONAL}
_LOOKALIKES = {
    "negative_keywords": re.compile(r"(?i)^neg(?!o)|^exclu"),
    "bid": re.compile(r"(?i)(^|[\W_])(bids?|cpc)($|[\W_])"),
}
# "1,500" fits neither: its comma could be a decimal one or not.
_DECIMAL_POINT = re.compile(r"(\d*\.\d+|\d+\.?|\d{1,3}(,\d{3})+\.\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"\d+,\d\d?|0,\d+|\d{1,3}(\.\d{3})+,\d+")


@dataclass(frozen=True)
class Ad:
    """One ad. Keywords are written `[exact]`, `"phrase"` or broad."""

    id: str
    keywords: Sequence[str]
    negative_keywords: Sequence[str] = ()
    bid: float = 1.0
    title: str = ""
    url: str = ""
    origin: str = field(default="", compare=False, repr=False)
    """Its file and line, for messages."""

    def __post_init__(self) -> None:
        if not self.id or len(self.id.encode(errors="replace")) > _MOST_ID_BYTES:
            raise self.error(f"an ad needs an id, of at most {_MOST_ID_BYTES} bytes")
        if not self.keywords:
            raise self.error("the ad has no keywords")
        for keywords in (self.keywords, self.negative_keywords):
            if isinstance(keywords, str) or len(keywords) > MOST_KEYWORDS:
                raise self.error(f"keywords must be a list of at most {MOST_KEYWORDS:,}")
        if not 0 <= self.bid <= MOST_BID:
            raise self.error(f"bid must be a number from 0 to {MOST_BID:,.0f}")
        if max(len(self.title), len(self.url)) > _MOST_CHARACTERS:
            raise self.error(f"a title or url may have at most {_MOST_CHARACTERS:,} characters")

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.origin or f'the ad {self.id[:80]!r}'}: {cause}")


def read_ads(paths: Paths, *, format: str | None = None, encoding: str = "utf-8") -> Iterator[Ad]:
    """Stream the ads of JSON, JSON Lines, CSV or TSV files. A fault raises InputError with file and line."""
    for record in read_records(paths, ["keywords"], _OPTIONAL, format=format, encoding=encoding):
        _refuse_lookalikes(record)
        keywords = record.strings("keywords")
        negatives = [*record.strings("negative_keywords"), *(it for it in keywords if it.startswith("-"))]
        yield Ad(
            record.id if _text(record, "id") or _text(record, "_id") else "",
            [keyword for keyword in keywords if not keyword.startswith("-")],
            [keyword.removeprefix("-").strip() for keyword in negatives],
            _bid(record),
            _text(record, "title"),
            _text(record, "url"),
            f"{record.file}, line {record.line}",
        )


def _refuse_lookalikes(record: Record) -> None:
    """Other fields are passed over, but an ad must not lose its negative keywords or bid to a wrong name."""
    for name in record.data.keys() - _KNOWN:
        for meant, lookalike in _LOOKALIKES.items():
            if lookalike.search(name) and record.data[name] and meant not in record.data:
                raise record.error(f"rename {name[:40]!r} to {meant!r}, or remove it")


def _text(record: Record, name: str) -> str:
    value = record.data.get(name)
    if isinstance(value, list | dict):
        raise record.error(f"{name} must be text")
    return "" if value is None else str(value).strip()


def _bid(record: Record) -> float:
    if not (typed := _text(record, "bid")):
        return 1.0
    amount = re.sub(r"(?<=\d) (?=\d{3}\b)", "", unicodedata.normalize("NFKC", typed).strip("$€£¥ "))
    if _DECIMAL_POINT.fullmatch(amount):
        return float(amount.replace(",", ""))
    if _DECIMAL_COMMA.fullmatch(amount):
        return float(amount.replace(".", "").replace(",", "."))
    raise record.error(f"bid must be a number such as 1.50, not {typed[:40]!r}")
