"""The facet values that are on the rise between two periods."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Unpack

from kp_core.errors import OptionError
from worker.errors import NotFoundError, SettingsError
from worker.queries import limits
from worker.queries.facets import counts, top_values
from worker.queries.filters import mapped
from worker.queries.narrowing import Narrowing, select
from worker.queries.periods import Period
from worker.queries.site import Site

_CANDIDATES = 1000  # The period's most frequent values.
_SIGNIFICANT = 3.84  # Chance gives a log-likelihood ratio above this once in twenty times.
_USUAL_LENGTH = timedelta(days=7)


@dataclass(frozen=True)
class Trend:
    """A value, and how many documents have it in each period. `score` is the log-likelihood ratio."""

    value: str
    count: int
    label: str
    count_before: int
    score: float


@dataclass(frozen=True)
class Trends:
    """The two periods, the number of documents in each, and the values that rose, best first."""

    period: str
    before: str
    total: int
    total_before: int
    values: list[Trend]


def find_trending(
    site: Site,
    query: str = "",
    *,
    period: str = "",
    before: str = "",
    date_field: str = "",
    size: int = limits.SIZE,
    **narrowing: Unpack[Narrowing],
) -> Trends:
    """The values that a larger share of a search's documents has in `period` than `before`, beyond chance.

    By default `period` is the seven days up to the index's newest document, `before` is as long a time just
    before it, and `date_field` is the first date of `filter_fields`.
    """
    limits.check("size", size, 1, limits.MOST_SIZE)
    field, selection = _date_path(site, date_field), select(site, query, narrowing)
    recent = Period.parse(period) if period else _last_week(site, field)
    earlier = Period.parse(before) if before else _just_before(recent)

    def count(period: Period, terms: dict[str, Any]) -> tuple[int, dict[str, int]]:
        within = {"bool": {"filter": [selection.query, period.query(field)]}}
        body = {"size": 0, "query": within, "track_total_hits": True, "aggs": {"values": {"terms": terms}}}
        answer = site.search(body)
        return answer["hits"]["total"]["value"], counts(answer)

    unwanted = sorted(site.facet_values.hidden() | selection.taken)
    total, now = count(recent, top_values(site, _CANDIDATES) | {"exclude": unwanted, "min_doc_count": 2})
    total_before, then = count(earlier, top_values(site, _CANDIDATES) | {"include": [*now]})
    if not now:
        site.explain_emptiness("facets", searched_text=bool(query.strip()))
    scores = {it: rise(now[it], total, then.get(it, 0), total_before) for it in now}
    best = sorted((it for it in now if scores[it] >= _SIGNIFICANT), key=lambda it: (-scores[it], it))[:size]
    labels = site.facet_values.labels(best)
    values = [Trend(it, now[it], labels[it], then.get(it, 0), round(scores[it], 2)) for it in best]
    return Trends(str(recent), str(earlier), total, total_before, values)


def rise(count: int, total: int, count_before: int, total_before: int) -> float:
    """Dunning's log-likelihood ratio G² (1993) for two shares of documents; 0 unless the first is larger."""
    if count * total_before <= count_before * total:
        return 0
    share = (count + count_before) / (total + total_before)
    cells = [
        (seen, expected)
        for having, among in ((count, total), (count_before, total_before))
        for seen, expected in ((having, among * share), (among - having, among * (1 - share)))
    ]
    return 2 * sum(seen * math.log(seen / expected) for seen, expected in cells if seen)


def _date_path(site: Site, name: str) -> str:
    for each in [name] if name else site.config.filter_fields:
        if (field := mapped(site, each)).kind == "date":
            return field.path
    if name:
        raise OptionError(f"date_field must be a date, and {name} is not")
    raise SettingsError("trending needs a date: name its field with --filter-fields or KP_FILTER_FIELDS")


def _last_week(site: Site, field: str) -> Period:
    """Dates in the future, as of scheduled stories, are passed over."""
    past = {"range": {field: {"lte": "now/d"}}}
    answer = site.search({"size": 0, "query": past, "aggs": {"newest": {"max": {"field": field}}}})
    if (milliseconds := answer.get("aggregations", {}).get("newest", {}).get("value")) is None:
        raise NotFoundError(f"no document of {site.config.name} has a past date in {field}", 404, "")
    day = datetime.fromtimestamp(milliseconds / 1000, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return Period(day + timedelta(days=1) - _USUAL_LENGTH, day + timedelta(days=1))


def _just_before(period: Period) -> Period:
    start, end = period.start, period.end or datetime.now(UTC).replace(microsecond=0)
    if not start or start >= end or end - start > start - datetime.min.replace(tzinfo=UTC):
        raise OptionError(f"no period of the same length comes just before {period}: give `before` as well")
    if all(it == datetime(it.year, it.month, 1, tzinfo=UTC) for it in (start, end)):  # Whole months.
        year, month = divmod(2 * (12 * start.year + start.month) - (12 * end.year + end.month) - 1, 12)
        return Period(start.replace(year=year, month=month + 1), start)
    return Period(start - (end - start), start)
