"""Loading ads, and matching them in both directions, on real servers."""

import json
import random

import pytest

from kp_core.errors import InputError
from tests.support.enrichment import settings_of
from tests.support.release import released
from tests.support.site import PAGES
from worker.cluster import stored
from worker.errors import NotFoundError, SettingsError, UnsafeError
from worker.queries import (
    Ad,
    Site,
    find_pages,
    find_pages_for_keywords,
    load_ads,
    match_ads,
    match_ads_to_text,
    read_ads,
    remove_ads,
)
from worker.queries.ads.keywords import parse
from worker.queries.ads.relevance import read_pages, relevance


def ids(found):
    return [it.id for it in found]


@pytest.mark.all_engines
def test_both_directions_agree_on_each_match_type(site):
    expected = {
        Ad("broad", ("Heat Pumps",)): {"pumps", "air-source", "recall"},
        Ad("phrase", ('"source heat pumps"',)): {"air-source"},
        Ad("exact", ("[heat wave]", "[pump]")): {"wave"},
        Ad("careful", ("heat pump",), ("lawsuit", '"air source"')): {"pumps"},
        Ad("plural inside", ("[sport car]",)): {"cars"},
        Ad("dotted", ("node.js",)): {"cars"},
        Ad("passing mention", ("owner",), bid=1e9): set(),
    }
    load_ads(site, expected)
    shown = {page: ids(match_ads(site, page)) for page in PAGES}
    for ad, pages in expected.items():
        found = find_pages(site, ad.id, size=100)
        assert {page for page in PAGES if ad.id in shown[page]} == pages == {*ids(found.pages)} & {*PAGES}, ad
        assert found.exact and found.reach == len(found.pages)


def test_ads_rank_by_relevance_times_bid_and_say_why(site):
    load_ads(site, [Ad("a", ["heat pump"]), Ad("b", ["gas boiler"]), Ad("c", ["[gas boilers]"], bid=5)])
    found = match_ads(site, "pumps")
    assert ids(found) == ["c", "a", "b"]
    assert found[0].score == pytest.approx(5 * found[2].relevance)
    assert [(it.keyword, it.phrases) for it in found[0].matches] == [("[gas boilers]", ["gas boiler"])]
    assert ids(match_ads_to_text(site, PAGES["pumps"]["text"], PAGES["pumps"]["title"])) == ids(found)
    assert ids(match_ads(site, "pumps", floor=found[1].matches[0].relevance - 0.001)) == ["a"]


def test_the_cluster_never_hides_what_the_rule_would_choose(site):
    """Every ad is judged against every page, and the queries must find the same."""
    chance, extractor = random.Random(6), site.extractor
    body = {"size": 1000, "_source": site.source_filter(["*"])}
    sources = {hit["_id"]: hit["_source"] for hit in site.search(body)["hits"]["hits"]}
    weighted = [
        (stored.scores(it["_keyphrases"]), site.config.fields.document(it)) for it in sources.values()
    ]
    pages = dict(zip(sources, read_pages(weighted, extractor, 0.15), strict=True))
    favourites = chance.sample(sorted(id_ for id_ in pages if pages[id_].phrases), 12)

    def keyword():
        page = pages[chance.choice(favourites)]
        terms = chance.choice(page.phrases).terms
        start = chance.randrange(len(terms))
        part = " ".join(terms[start : start + chance.randint(1, 3)])
        spread = " ".join(chance.choices(sorted(page.holders), k=chance.randint(2, 4)))
        return chance.choice([f"[{' '.join(terms)}]", f'"{part}"', part, spread, " ".join(reversed(terms))])

    ads = [
        Ad(
            f"{number:04}",
            [keyword() for _ in range(60 if number == 0 else chance.randint(1, 4))],
            chance.sample(["says", "police", '"the government"', "year"], chance.randint(0, 2)),
            chance.choice([0, 1, 1, round(chance.uniform(0.1, 3), 2)]),
        )
        for number in range(1500)
    ]
    load_ads(site, ads)
    parsed = {ad.id: (parse(ad.keywords, extractor), parse(ad.negative_keywords, extractor)) for ad in ads}

    for id_ in favourites:
        fits = [(ad, relevance(pages[id_].matches(*parsed[ad.id]))) for ad in ads]
        ranked = sorted((-round(fit * ad.bid, 8), ad.id) for ad, fit in fits if fit)
        for size in (1, 10, 1000):
            assert ids(match_ads(site, id_, size=size)) == [ad_id for _, ad_id in ranked[:size]]
    for ad in ads[:40]:
        fits = {id_: fit for id_, page in pages.items() if (fit := relevance(page.matches(*parsed[ad.id])))}
        found = find_pages(site, ad.id, size=1000)
        assert {it.id: it.relevance for it in found.pages} == fits, ad
        assert (found.reach, found.exact) == (len(fits), True)


def test_reach_past_the_depth_is_called_an_estimate(site):
    keywords = ["australia", "government", "force"]
    whole = find_pages_for_keywords(site, keywords, depth=1000)
    part = find_pages_for_keywords(site, keywords, depth=20)
    assert whole.exact and not part.exact
    assert part.reach == pytest.approx(whole.reach, rel=0.25)


def test_a_page_that_workers_have_yet_to_read_is_extracted(search, site, site_env, index):
    old = search.sources(site_env["KP_INDEX"])["pumps"]["_keyphrases"]
    search.create(index, {"new": PAGES["wave"], "edited": PAGES["wave"] | {"_keyphrases": old}})
    other = Site(settings_of(site_env, index=index, ads_index=site.settings.ads_index))
    load_ads(other, [Ad("pump", ["heat pump"]), Ad("fan", ["heat wave"])])
    assert ids(match_ads(other, "new")) == ids(match_ads(other, "edited")) == ["fan"]


def test_wrong_fields_never_switch_negative_keywords_off(site, site_env):
    load_ads(site, [Ad("careful", ["heat pump"], ["lawsuit"])])
    wrong = Site(settings_of(site_env, text_fields="body", ads_index=site.settings.ads_index))
    with pytest.raises(SettingsError, match="KP_TEXT_FIELDS"):
        match_ads(wrong, "recall")
    with pytest.raises(SettingsError, match="KP_TEXT_FIELDS"):
        find_pages(wrong, "careful")


def test_loading_again_updates_and_ads_can_be_removed(site):
    with pytest.raises(NotFoundError, match="ads load"):
        match_ads(site, "pumps")
    assert load_ads(site, [Ad(name, ["heat pump"]) for name in "abc"]) == (3, 0, 0)
    assert load_ads(site, [Ad("a", ["heat wave"]), Ad("d", ["heat pump"])]) == (1, 1, 0)
    assert remove_ads(site, ["b", "nothing"]) == ["b"]
    assert ids(match_ads(site, "pumps")) == ["c", "d"]
    assert load_ads(site, [Ad("d", ["heat pump"])], replace=True) == (0, 1, 2)
    assert ids(match_ads(site, "pumps")) == ["d"]
    with pytest.raises(NotFoundError, match="no ad has"):
        find_pages(site, "a")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("new,tea\nb,[heat pump\n", r"line 3: write the keyword"),
        ("new,tea\nb,!!!\n", "line 3: .* has no words"),
        ("new,tea\nnew,coffee\n", "line 3: an earlier ad has the id"),
        ("", "no ads"),
    ],
)
def test_a_bad_file_changes_nothing(search, site, tmp_path, rows, cause):
    load_ads(site, [Ad("old", ["heat pump"])])
    (tmp_path / "ads.csv").write_text(f"id,keywords\n{rows}")
    with pytest.raises(InputError, match=cause):
        load_ads(site, read_ads([tmp_path / "ads.csv"]), replace=True)
    assert [*search.sources(site.settings.ads_index)] == ["old"]


@pytest.mark.parametrize(("meta", "cause"), [({}, "KP_ADS_INDEX"), ({"kp_enrich_ads_format": 2}, "upgrade")])
def test_an_index_that_is_not_ours_or_is_too_new_is_left_alone(search, site, meta, cause):
    search.create(site.settings.ads_index, {"a": {"mine": True}}, mappings={"_meta": meta})
    for attempt in (
        lambda: load_ads(site, [Ad("a", ["tea"])], replace=True),
        lambda: remove_ads(site, ["a"]),
        lambda: match_ads(site, "pumps"),
    ):
        with pytest.raises(UnsafeError, match=cause):
            attempt()
    assert search.sources(site.settings.ads_index) == {"a": {"mine": True}}


@pytest.mark.engines("elasticsearch")
def test_the_commands(site_command):
    kp = site_command
    (kp.folder / "ads.csv").write_text("id,keywords,title\na,heat pumps,[red]Warm\x1b[2J\nb,heat wave,\n")
    assert "2 added" in kp("ads", "load", "ads.csv").stdout
    assert "[red]Warm [2J" in kp("ads", "match", "pumps").stdout
    [ad] = json.loads(kp("ads", "match", "--text", "-", "--json", input=PAGES["wave"]["text"]).stdout)
    assert ad["id"] == "b"
    done = kp("ads", "pages", "a", "--json")
    assert {it["id"] for it in json.loads(done.stdout)} == {"pumps", "air-source", "recall"}
    assert "Reach: 3 pages" in done.stderr
    assert "'c'" in kp("ads", "remove", "a", "c", status=5).stderr
    assert "either" in kp("ads", "pages", status=2).stderr


@pytest.mark.engines("elasticsearch-9")
def test_ads_of_the_first_release_match_although_their_words_are_now_spelt_otherwise(site, site_command):
    rows = "broad,colour printers\nexact,[colour printer]\nlong,cheap colour printer\nother,heat pump\n"
    (site_command.folder / "ads.csv").write_text(f"id,keywords\n{rows}")
    site_command("ads", "load", "ads.csv", env={"PYTHONPATH": released()})
    text = "The colour printer is quick. We sell a colour printer to schools."
    assert {*ids(match_ads_to_text(site, text))} == {"broad", "exact"}
    assert "long" in ids(match_ads_to_text(site, "A cheap color printer. Buy this cheap color printer."))
