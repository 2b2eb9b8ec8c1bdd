"""A page's OpenRTB fields and key-values, by ID and by address."""

import json
import re

import pytest

from kp_core import Taxonomy
from tests.support.enrichment import settings_of
from worker.errors import NotFoundError, SettingsError
from worker.queries import Site, page_context, page_context_at

TENNIS = (
    "Federer beat Nadal to reach the Wimbledon final. The tennis champion's serve won 1,000 points at AT&T."
)
PAGES = {
    "tennis": {"text": TENNIS, "link": {"url": "https://example.com/sport/café?page=2"}},
    "longer": {"text": "Tea", "link": {"url": "https://example.com/news/crime/2"}},
    "crime": {
        "text": "Police arrested a gunman who murdered two people in an armed robbery.",
        "link": {"url": ["https://example.com/old", "https://example.com/news/crime/"]},
    },
    "blank": {"link": {"url": "/blank"}},
}


@pytest.fixture
def env(search, index):
    return {"KP_ELASTICSEARCH_URL": search.url, "KP_INDEX": index, "KP_URL_FIELD": "link.url"}


def test_the_fields_follow_openrtb(search, index, env):
    search.create(index, PAGES)
    site = Site(settings_of(env))
    found, tennis = page_context(site, "tennis"), Taxonomy.iab().find("Tennis").id
    fields, content = found.site, found.site["content"]
    assert fields["cattax"] == content["cattax"] == content["data"][0]["ext"]["segtax"] == 9
    assert fields["pagecat"] == content["cat"] == [it["id"] for it in content["data"][0]["segment"]]
    assert {"483", tennis} <= {*fields["pagecat"]} and "wimbledon final" in fields["keywords"].split(",")
    assert found.key_values["kp_safe"] == ["yes"] and tennis in found.key_values["kp_category"]
    assert all(re.fullmatch(r"[a-z\d_]{1,40}", it) for own in found.key_values.values() for it in own)

    crime, blank = page_context(site, "crime"), page_context(site, "blank")
    assert "XtODT3" in crime.site["pagecat"] and crime.key_values["kp_safe"] == ["no"]
    assert blank.site == {"ext": {"data": {"kp_safe": ["no"], "kp_sensitive": ["unchecked"]}}}


def test_own_categories_are_not_passed_off_as_iab_s(search, index, env, tmp_path):
    search.create(index, PAGES)
    (tmp_path / "own.csv").write_text("name,examples\nGames > Tennis,wimbledon; serve\nCooking,recipes\n")
    found = page_context(Site(settings_of(env | {"KP_TAXONOMY": str(tmp_path / "own.csv")})), "tennis")
    assert "cattax" not in found.site and "pagecat" not in found.site
    assert found.site["content"]["data"] == [
        {"name": "kp-enrich", "segment": [{"id": "Games"}, {"id": "Games > Tennis"}]}
    ]
    assert found.key_values["kp_category"] == ["games", "games_tennis"]


@pytest.mark.all_engines
@pytest.mark.parametrize("kind", ["keyword", "text"])
def test_a_page_is_found_by_its_address_as_a_browser_has_it(search, index, env, kind):
    search.create(index, PAGES, mappings={"properties": {"link": {"properties": {"url": {"type": kind}}}}})
    site = Site(settings_of(env))
    for url, expected in {
        "https://example.com/sport/caf%C3%A9?utm_source=mail&page=2#top": "tennis",
        "http://EXAMPLE.com/news/crime": "crime",
        "https://example.com/blank?gclid=1": "blank",
    }.items():
        assert page_context_at(site, url).id == expected
    for url in ("https://example.com/news", "https://example.com/sport/café", "https://example.org/old", "*"):
        with pytest.raises(NotFoundError):
            page_context_at(site, url)
    with pytest.raises(SettingsError, match="KP_URL_FIELD"):
        page_context_at(Site(settings_of(env | {"KP_URL_FIELD": ""})), "/blank")


@pytest.mark.engines("elasticsearch")
def test_the_command(search, index, kp):
    search.create(index, PAGES)
    printed = json.loads(
        kp("ads", "context", "--url", "https://example.com/old", "--url-field", "link.url").stdout
    )
    assert (printed["id"], printed["site"]["cattax"]) == ("crime", 9)
