"""Dates and periods as people write them: `2024-03`, `2024-03-01..2024-03-15` or `now-7d..`."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from kp_core.errors import OptionError

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


@dataclass(frozen=True)
class Period:
    """From `start` up to, but not including, `end`. None leaves that side open."""

    start: datetime | None
    end: datetime | None

    @classmethod
    def parse(cls, text: str) -> Self:
        """A date, or two with `..` between. Each counts whole, so `2023..2024` is two years."""
        first, dots, last = (part.strip() for part in text.partition(".."))
        try:
            if not dots:
                return cls(*_span(first))
            start, end = _span(first)[0] if first else None, _span(last)[1] if last else None
        except (ValueError, OverflowError):
            raise OptionError(
                f"{text[:80]!r} is not a period: write 2024-03, 2024-03-01..2024-03-15 or now-7d.."
            ) from None
        if start and end and start >= end:
            raise OptionError(f"the period {text[:80]!r} ends before it starts")
        return cls(start, end)

    def query(self, field: str) -> dict[str, Any]:
        """It names its own format, since the field's may be any."""
        bounds = {name: it.isoformat() for name, it in (("gte", self.start), ("lt", self.end)) if it}
        return {"range": {field: bounds | {"format": "strict_date_optional_time"}}}

    def __str__(self) -> str:
        """A form that `parse` reads."""
        bounds = self.start, self.end
        is_days = all(it.time() == datetime.min.time() for it in bounds if it)
        last = self.end and self.end - (timedelta(days=1) if is_days else timedelta(seconds=1))
        form = "%Y-%m-%d" if is_days else "%Y-%m-%dT%H:%M:%SZ"
        return "..".join(it.strftime(form) if it else "" for it in (self.start, last))


def _span(date: str) -> tuple[datetime, datetime]:
    """The start and the end of a year, a month, a day or a second, in UTC unless it names a zone."""
    if ago := re.fullmatch(r"now(?:-(\d+)([hdw]))?", date):
        start = datetime.now(UTC) - timedelta(**{_UNITS[ago[2] or "d"]: int(ago[1] or 0)})
    elif calendar := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", date):
        year, month, day = (int(part or 1) for part in calendar.groups())
        start = datetime(year, month, day, tzinfo=UTC)
        if calendar[3]:
            return start, start + timedelta(days=1)
        years, months = divmod(month, 12) if calendar[2] else (1, 0)
        return start, start.replace(year=year + years, month=months + 1)
    elif re.match(r"\d{4}-\d\d-\d\d[T ]", date):
        start = datetime.fromisoformat(date)
        start = start.astimezone(UTC) if start.tzinfo else start.replace(tzinfo=UTC)
    else:
        raise ValueError(date)
    start = start.replace(microsecond=0)
    return start, start + timedelta(seconds=1)
