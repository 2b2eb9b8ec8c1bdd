"""Queries at their stated limits, and on indices that are only partly enriched."""

import pytest

from tests.support.enrichment import settings_of
from tests.support.models import news
from worker import queries
from worker.errors import NotFoundError
from worker.queries import Ad, Site


@pytest.mark.all_engines
def test_the_largest_ad_and_the_richest_page_fit_the_cluster_s_limit_on_clauses(site, site_env):
    words = sorted({word for word in " ".join(news()).split() if word.isalpha() and word.islower()})
    shapes = ["{}", '"{} {}"', "[{} {} {}]", " ".join(["{}"] * 10)]
    keywords = ["heat pump", *(shapes[n % 4].format(*words[n : n + 10]) for n in range(99))]
    rich = Site(settings_of(site_env, top=1000, relevance_floor=0, ads_index=site.settings.ads_index))
    queries.load_ads(
        rich, [Ad("wide", keywords, words[-1000:]), Ad("widest", words[:1000], allow_sensitive=["all"])]
    )
    assert queries.match_ads_to_text(rich, " ".join(news()[:50]))[0].id == "widest"
    assert "air-source" in {
        page.id for page in queries.find_pages_for_keywords(site, keywords, size=1000, depth=100).pages
    }


@pytest.mark.all_engines
def test_a_pattern_may_take_in_an_index_that_is_not_set_up(search, site_env, site):
    name = site_env["KP_INDEX"]
    search.create(f"{name}-later", {"routed": {"text": "Heat pumps", "_keyphrases": None}})
    try:
        both = Site(settings_of(site_env, index=f"{name}*", ads_index=site.settings.ads_index))
        keywords = ['"heat pump"', "[heat wave]", '"gas boiler"']
        assert queries.find_pages_for_keywords(both, keywords, allow_sensitive=["all"], depth=100).reach == 4
        assert "routed" in {hit.id for hit in queries.search(both, "pumps", order="distinctive").hits}
        assert queries.find_facets(both, prefix="fire")
    finally:
        search.delete(f"{name}-later")


@pytest.mark.all_engines
def test_the_longest_search_and_the_richest_document_fit_that_limit_too(site_env):
    site = Site(settings_of(site_env, text_fields="text,section"))
    pairs = [first + second for first in "abcdefghij" for second in "klmnopqrstuvwxyz"]
    assert queries.search(site, " ".join(pairs), chosen=pairs[:20], phrases=pairs[:20]).total == 0
    longest = max(range(300), key=lambda number: len(news()[number]))
    assert len(queries.find_related(site, str(longest), size=1000)) > 10


def test_half_a_surrogate_pair_is_only_text(site):
    assert queries.search(site, "zzz\ud800", prefix="\ud800", chosen=["\ud800"]).total == 0
    with pytest.raises(NotFoundError):
        queries.read_document(site, "\ud800")
    queries.load_ads(site, [Ad("a", ["heat pump \ud800"], title="\ud800")])
    assert [ad.title for ad in queries.match_ads(site, "pumps")] == ["\ud800"]
