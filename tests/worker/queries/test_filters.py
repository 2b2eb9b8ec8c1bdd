"""Narrowing by the owner's fields, and trending values."""

import json
from collections import Counter
from dataclasses import asdict
from datetime import UTC, date, datetime, timedelta

import pytest
from scipy.stats import chi2_contingency

from kp_core.errors import OptionError
from tests.support.enrichment import settings_of
from tests.support.models import dated_news
from worker import queries
from worker.errors import SettingsError
from worker.queries import Filter, Site, find_facets, find_filters, find_trending
from worker.queries.periods import Period
from worker.queries.trending import rise

STORIES = {str(number): story for number, story in enumerate(dated_news())}


def ids(site, **filters):
    return {hit.id for hit in queries.search(site, filters=filters, size=1000).hits}


@pytest.mark.parametrize(
    ("filters", "passes"),
    [
        ({"section": "sport"}, lambda it: it["section"] == "sport"),
        ({"section": ["sport", "world"]}, lambda it: it["section"] != "home"),
        ({"date": "2001-12"}, lambda it: it["date"].startswith("2001-12")),
        ({"date": date(2001, 12, 24)}, lambda it: it["date"].startswith("2001-12-24")),
        ({"date": "..2001-12-03"}, lambda it: it["date"] < "2001-12-04"),
        ({"views": "10..12", "date": "2001.."}, lambda it: 10 <= it["views"] <= 12),
    ],
)
def test_a_filter_narrows_hits_and_counts(search, site, filters, passes):
    expected = {id_ for id_, story in STORIES.items() if passes(story)}
    assert ids(site, **filters) == expected != set()
    stored = search.sources(site.config.name)
    counts = Counter(value for id_ in expected for value in stored[id_]["_keyphrases"]["facets"])
    assert {
        it.value: it.count for it in find_facets(site, filters=filters, size=1000)
    }.items() <= counts.items()


@pytest.mark.all_engines
def test_fields_of_each_type_and_format(search, site_env, index):
    properties = {
        "day": {"type": "date", "format": "dd/MM/yyyy"},
        "meta": {"properties": {"free": {"type": "boolean"}, "tag": {"type": "keyword"}}},
        "price": {"type": "float"},
        "body": {"type": "text"},
        "offers": {"type": "nested", "properties": {"shop": {"type": "keyword"}}},
    }
    one = {"day": "31/03/2024", "meta": {"free": True, "tag": "a..b:c"}, "price": 9.99}
    search.create(
        index, {"1": one, "2": {"day": "01/04/2024", "price": -1}}, mappings={"properties": properties}
    )
    site = Site(settings_of(site_env, index=index, filter_fields="day,meta.free,meta.tag,price"))
    for filters in ({"day": "2024-03"}, {"meta.free": True}, {"meta.tag": "a..b:c"}, {"price": "-0.5.."}):
        assert ids(site, **filters) == {"1"}
    assert find_filters(site) == [
        Filter("day", "date", []),
        Filter("meta.free", "boolean", ["true"]),
        Filter("meta.tag", "keyword", ["a..b:c"]),
        Filter("price", "number", []),
    ]
    for name, cause in (("body", "mapped as text"), ("offers.shop", "nested"), ("dya", "no field dya")):
        with pytest.raises(SettingsError, match=cause):
            ids(Site(settings_of(site_env, index=index, filter_fields=name)), **{name: "x"})


def test_a_wrong_filter_says_why(site):
    for filters, cause in [
        ({"text": "fire"}, r"filter_fields \(section, date, views\)"),
        ({"views": "many"}, "a number"),
        ({"date": "24/12/2001"}, "not a period"),
        ({"date": "2001-13"}, "not a period"),
        ({"date": "2002..2001"}, "ends before"),
        ({"section": []}, "from 1 to"),
    ]:
        with pytest.raises(OptionError, match=cause):
            ids(site, **filters)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2024", "2024-01-01..2024-12-31"),
        ("2024-02", "2024-02-01..2024-02-29"),
        ("2023-12 .. 2024-1-5", "2023-12-01..2024-01-05"),
        ("..2023-12", "..2023-12-31"),
        ("2024-03-01T10:00+02:00..", "2024-03-01T08:00:00Z.."),
    ],
)
def test_periods(written, meant):
    assert str(Period.parse(written)) == meant
    assert Period.parse(meant) == Period.parse(written)


def test_a_period_may_count_back_from_now():
    assert abs(datetime.now(UTC) - timedelta(weeks=2) - Period.parse("now-2w..").start) < timedelta(minutes=5)


def test_a_rise_is_the_log_likelihood_ratio():
    table = [[9, 100 - 9], [2, 300 - 2]]
    assert rise(9, 100, 2, 300) == pytest.approx(chi2_contingency(table, False, "log-likelihood").statistic)
    assert rise(2, 300, 9, 100) == rise(1, 10, 10, 100) == rise(5, 10, 0, 0) == 0


@pytest.mark.all_engines
def test_trending_values_are_those_that_rose_most(search, site):
    found = find_trending(site, size=1000)
    assert (found.period, found.before) == ("2001-12-25..2001-12-31", "2001-12-18..2001-12-24")
    stored = search.sources(site.config.name)
    now, then = (
        [stored[it]["_keyphrases"]["facets"] for it in ids(site, date=days)]
        for days in (found.period, found.before)
    )
    counts, before = (Counter(value for values in lists for value in values) for lists in (now, then))
    risen = {
        it
        for it, count in counts.items()
        if count > 1 and rise(count, len(now), before[it], len(then)) > 3.84
    }
    assert (found.total, found.total_before) == (len(now), len(then))
    assert {(it.value, it.count, it.count_before) for it in found.values} == {
        (it, counts[it], before[it]) for it in risen
    }
    assert len(risen) > 2 and found.values == sorted(found.values, key=lambda it: -it.score)


def test_trending_can_be_narrowed_and_needs_a_date(site, site_env):
    narrowed = find_trending(site, "fire", period="2001-12", before="2001-11", filters={"section": "home"})
    assert (
        narrowed.total == queries.search(site, "fire", filters={"section": "home", "date": "2001-12"}).total
    )
    assert find_trending(site, period="2001").values == []
    assert find_trending(site, period="2002-02..2002-03").before == "2001-12-01..2002-01-31"
    with pytest.raises(SettingsError, match="KP_FILTER_FIELDS"):
        find_trending(Site(settings_of(site_env, filter_fields="section")))
    with pytest.raises(OptionError, match="before"):
        find_trending(site, period="..2001")


@pytest.mark.engines("elasticsearch")
def test_the_commands_print_what_the_functions_return(site, site_command):
    flags = ["--filter", "section:home", "--filter", "section=world", "--size", 3, "--json"]
    options = {"filters": {"section": ["home", "world"]}, "size": 3}
    assert json.loads(site_command("trending", *flags).stdout) == asdict(find_trending(site, **options))
    found = queries.search(site, "police said", **options)
    assert json.loads(site_command("search", "police", "said", *flags).stdout) == asdict(found)
