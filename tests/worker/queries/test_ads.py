"""Loading ads, and matching them in both directions, on real servers."""

import json
import random
import re

import pytest

from kp_core.errors import InputError
from tests.support.enrichment import settings_of
from tests.support.release import released
from tests.support.site import PAGES
from worker.cluster import mapping
from worker.errors import NotFoundError, SettingsError, UnsafeError
from worker.queries import (
    Ad,
    NegativeList,
    Paused,
    Site,
    explain_ads,
    explain_ads_for_text,
    find_pages,
    find_pages_for_keywords,
    load_ads,
    match_ads,
    match_ads_to_text,
    read_ads,
    remove_ads,
    stored_members,
)
from worker.queries.ads import held, probes, reach
from worker.queries.ads.ad_search import AdSearch
from worker.queries.ads.loading import with_topic_ids
from worker.queries.ads.matching import page_of_text
from worker.queries.ads.page import indexed_pages
from worker.queries.ads.relevance import Floors, is_literal
from worker.queries.ads.verdicts import judge

CRIME = (
    "Police arrested a gunman who murdered two people in an armed robbery. The shooting shocked the police."
)


def ids(found):
    return [it.id for it in found]


def literal_ids(found):
    return [it.id for it in found if is_literal(it.matches)]


def anywhere(*arguments, **options):
    return Ad(*arguments, allow_sensitive=("all",), **options)


@pytest.mark.all_engines
def test_both_directions_agree_on_each_match_type(site):
    expected = {
        anywhere("broad", ("Heat Pumps",)): {"pumps", "air-source", "recall"},
        anywhere("phrase", ('"source heat pumps"',)): {"air-source"},
        anywhere("exact", ("[heat wave]", "[pump]")): {"wave"},
        anywhere("careful", ("heat pump",), ("lawsuit", '"air source"')): {"pumps"},
        anywhere("plural inside", ("[sport car]",)): {"cars"},
        anywhere("dotted", ("node.js",)): {"cars"},
        anywhere("passing mention", ("owner",), bid=1e9): set(),
    }
    load_ads(site, expected)
    shown = {page: literal_ids(match_ads(site, page)) for page in PAGES}
    for ad, pages in expected.items():
        assert {page for page in PAGES if ad.id in shown[page]} == pages, ad
        for depth in (100, 1000):  # By searches, and by reading the whole index.
            assert {*literal_ids(find_pages(site, ad.id, size=100, depth=depth).pages)} & {*PAGES} == pages, (
                ad
            )


def test_ads_rank_by_relevance_times_bid_and_say_why(site):
    load_ads(site, [Ad("a", ["heat pump"]), Ad("b", ["gas boiler"]), Ad("c", ["[gas boilers]"], bid=5)])
    found = match_ads(site, "pumps")
    assert ids(found) == ["c", "a", "b"]
    assert found[0].score == pytest.approx(5 * found[2].relevance)
    assert [(it.keyword, it.phrases) for it in found[0].matches] == [("[gas boilers]", ["gas boiler"])]
    assert ids(match_ads_to_text(site, PAGES["pumps"]["text"], PAGES["pumps"]["title"])) == ids(found)
    assert ids(match_ads(site, "pumps", floor=found[1].matches[0].relevance - 0.001)) == ["a"]


def test_a_literal_match_outranks_a_related_one_whatever_the_bids(site):
    related = Ad("related", ["home heating", "boiler repair", "solar energy"], bid=100)
    load_ads(site, [Ad("literal", ["[gas boiler]"], bid=0.1), related])
    first, second = match_ads(site, "pumps")
    assert (first.id, second.id, second.matches[0].kind) == ("literal", "related", "related")
    assert first.relevance > second.relevance
    assert ids(match_ads(site, "pumps", floor=0.16)) == ["literal"]


def test_the_keyword_that_matches_best_sets_the_bid(site):
    load_ads(site, [Ad("a", ["[tea]", '"heat pump"', "[gas boiler]"], bid=9, keyword_bids=[9, 2, 3])])
    assert match_ads(site, "pumps")[0].bid == 2


@pytest.fixture
def pages(site):
    hits = site.search({"size": 1000, "_source": site.source_filter(["*"])})["hits"]["hits"]
    return dict(
        zip((hit["_id"] for hit in hits), indexed_pages(site, [hit["_source"] for hit in hits]), strict=True)
    )


def random_ads(pages, count, chance):
    """Each ad is about one page, but for some of its keywords."""
    categories = sorted({it for page in pages for it in page.categories})
    risks = sorted({it for page in pages for it in page.risks})

    def keyword(page):
        page = page if chance.random() < 0.8 else chance.choice(pages)
        terms = chance.choice(page.phrases).terms
        start = chance.randrange(len(terms))
        part = " ".join(terms[start : start + chance.randint(1, 3)])
        spread = " ".join(chance.choices(sorted(page.holders), k=chance.randint(2, 4)))
        return chance.choice([f"[{' '.join(terms)}]", f'"{part}"', part, spread, " ".join(reversed(terms))])

    for number in range(count):
        page, only_categories = chance.choice(pages), number % 20 == 1
        yield Ad(
            f"{number:04}",
            [
                keyword(page)
                for _ in range(60 if number == 0 else 0 if only_categories else chance.randint(1, 4))
            ],
            chance.sample(["says", "police", '"the government"', "year"], chance.choice([0, 0, 1, 2])),
            chance.choice([0, 1, 1, round(chance.uniform(0.1, 3), 2)]),
            categories=chance.sample(categories, 3 if only_categories else chance.choice([0, 0, 0, 5])),
            excluded_categories=chance.sample(categories, chance.choice([0, 0, 3])),
            allow_sensitive=chance.choice([[], ["all"], ["all"], risks[:2]]),
        )


def by_the_rule(site, page, ads):
    shown = judge(site, page, ads, Floors.of(site, None)).shown
    return sorted(shown, key=lambda ad: (not is_literal(ad.matches), -ad.score, ad.id))


def test_the_cluster_never_hides_what_the_rule_would_choose(site, pages, monkeypatch):
    """Every ad is judged against every page, and the queries must find the same."""
    chance, readable = random.Random(6), sorted(id_ for id_ in pages if pages[id_].phrases)
    favourites = chance.sample(readable, 12)
    ads = [*random_ads([pages[it] for it in favourites], 1500, chance)]
    load_ads(site, ads)
    ads, kinds = [with_topic_ids(ad, site.extractor.taxonomy) for ad in ads], set()
    for id_ in favourites + chance.sample(readable, 12):
        ranked = by_the_rule(site, pages[id_], ads)
        kinds |= {ad.matches[0].kind for ad in ranked}
        for size in (1, 10, 1000):
            assert match_ads(site, id_, size=size) == ranked[:size]
        with monkeypatch.context() as patch:  # As for a page with very many words.
            patch.setattr(probes, "_MOST_SETS", -1)
            assert match_ads(site, id_) == ranked[:10]
    assert kinds == {"exact", "phrase", "broad", "related", "category"}

    shown = {
        id_: {ad.id: ad.relevance for ad in by_the_rule(site, page, ads[:24])} for id_, page in pages.items()
    }
    for ad in ads[:24]:
        fits = {id_: own[ad.id] for id_, own in shown.items() if ad.id in own}
        for kinds in (0, 3):  # By searches, and by reading the whole index.
            monkeypatch.setattr(reach, "KINDS", kinds)
            found = find_pages(site, ad.id, size=1000)
            assert {it.id: it.relevance for it in found.pages} == fits, ad
            assert (found.reach, found.exact) == (len(fits), True)


def test_a_long_keyword_that_a_page_has_only_part_of_is_no_candidate(site):
    load_ads(site, [Ad("whole", ["pump heat source"]), Ad("part", ["source heat tax"])])
    page = page_of_text(site, "An air source heat pump is an air source heat pump.", "", None)
    search = AdSearch(site, page, Floors.of(site, None), 10, only_suitable=True)
    assert [ad.id for ads, _ in search.literal() for ad in ads] == ["whole"]


@pytest.mark.all_engines
def test_a_large_inventory_finds_most_related_ads_by_their_anchors(site, pages, monkeypatch):
    monkeypatch.setattr(held, "SMALL_INVENTORY", 100)
    readable = [page for page in pages.values() if len(page.phrases) > 3]
    ads = [anywhere(str(n), [" ".join([*it.holders][:8])]) for n, it in enumerate(readable)]
    load_ads(site, ads)
    ads, found, wanted = [with_topic_ids(ad, site.extractor.taxonomy) for ad in ads], 0, 0
    for id_ in map(str, range(30)):
        best = {ad.id for ad in by_the_rule(site, pages[id_], ads)[:10] if not is_literal(ad.matches)}
        found, wanted = found + len(best & {*ids(match_ads(site, id_))}), wanted + len(best)
    assert wanted > 50 and found > 0.7 * wanted


def test_reach_past_the_depth_has_bounds(site):
    asked = {"keywords": ["australia", "government", "cricket"], "allow_sensitive": ["all"]}
    whole = find_pages_for_keywords(site, **asked)
    part = find_pages_for_keywords(site, **asked, depth=60)
    assert (whole.exact, whole.at_least, whole.at_most) == (True, whole.reach, whole.reach)
    assert not part.exact and part.at_least <= whole.reach <= part.at_most < 3 * whole.reach
    assert part == find_pages_for_keywords(site, **asked, depth=60)


def test_each_withheld_ad_says_why(site):
    load_ads(site, [Ad("plain", ['"robbery"']), anywhere("bold", ['"robbery"']), Ad("tea", ["tea"])])
    found = explain_ads_for_text(site, CRIME)
    assert "XtODT3" in ids(found.sensitive) and ids(found.shown) == ids(match_ads_to_text(site, CRIME)) == [
        "bold"
    ]
    [plain] = found.withheld
    assert (plain.id, plain.reason, plain.matches[0].keyword) == ("plain", "sensitive", '"robbery"')
    assert "Crime" in plain.detail

    category = explain_ads(site, "pumps").categories[0].id
    pumps = {
        "negative_keyword": {"negative_keywords": ["replace"]},
        "excluded_category": {"excluded_categories": [category]},
        "other_category": {"categories": ["Tennis"]},
    }
    load_ads(site, [Ad(reason, ["heat pump"], **asks) for reason, asks in pumps.items()])
    assert {ad.id: ad.reason for ad in explain_ads(site, "pumps").withheld} == {it: it for it in pumps}
    assert [ad.reason for ad in explain_ads(site, "pumps", ad_id="tea").withheld] == ["no_match"]
    unchecked = explain_ads(site, "blank", ad_id="tea")
    assert (unchecked.sensitive, unchecked.withheld[0].reason) == (None, "unchecked")


def test_a_change_to_a_shared_list_reaches_all_its_ads(search, site):
    ads = [Ad(name, ["heat pump"], negative_lists=["risks"]) for name in "ab"]
    with pytest.raises(InputError, match="no list is named 'risks'"):
        load_ads(site, ads)
    assert load_ads(site, [*ads, NegativeList("risks", ["flood"]), NegativeList("spare", ["x"])]) == (2, 0, 0)
    assert ids(match_ads(site, "pumps")) == ["a", "b"] and "pumps" in ids(find_pages(site, "a").pages)
    load_ads(site, [NegativeList("risks", ["flood", "moving"])])
    assert match_ads(site, "pumps") == [] and "pumps" not in ids(find_pages(site, "a").pages)
    assert "moving, of the list “risks”" in explain_ads(site, "pumps").withheld[0].detail
    assert load_ads(site, ads[:1], replace=True) == (0, 1, 1)
    assert {it.get("list") for it in search.sources(site.settings.ads_index).values()} == {None, "risks"}


@pytest.mark.all_engines
def test_a_page_with_no_verdict_in_the_index_is_checked_on_the_spot(search, site, site_env, index):
    """An earlier release stored none, and an application may write back only part of our object."""
    other = Site(settings_of(site_env, index=index, ads_index=site.settings.ads_index))
    sources = {"crime": {"text": CRIME}, "pumps": PAGES["pumps"]}
    for (id_, source), members in zip(
        [*sources.items()], stored_members(site, [*sources.values()]), strict=True
    ):
        value = members["_keyphrases"]
        sources[id_] = source | {
            "_keyphrases": {it: value[it] for it in ("phrases", "scores", "bands", "stamp")}
        }
    search.create(index, sources, mappings=mapping.whole(site.cluster.engine, other.config))
    load_ads(
        other, [Ad("police", ['"robbery"']), Ad("heating", ["home heating", "boiler repair", "solar energy"])]
    )
    assert (ids(match_ads(other, "crime")), ids(match_ads(other, "pumps"))) == ([], ["heating"])
    assert (ids(find_pages(other, "police").pages), ids(find_pages(other, "heating").pages)) == (
        [],
        ["pumps"],
    )


def test_a_page_that_workers_have_yet_to_read_is_extracted(search, site, site_env, index):
    old = search.sources(site_env["KP_INDEX"])["pumps"]["_keyphrases"]
    search.create(index, {"new": PAGES["wave"], "edited": PAGES["wave"] | {"_keyphrases": old}})
    other = Site(settings_of(site_env, index=index, ads_index=site.settings.ads_index))
    load_ads(other, [anywhere("pump", ['"heat pump"']), anywhere("fan", ["heat wave"])])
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
    assert literal_ids(match_ads(site, "pumps")) == ["c", "d"]
    assert load_ads(site, [Ad("e", ["tea"]), Paused("never loaded")]) == (1, 0, 0)
    assert load_ads(site, [Paused("e")]) == (0, 0, 1)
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


@pytest.mark.parametrize(("meta", "cause"), [({}, "KP_ADS_INDEX"), ({"kp_enrich_ads_format": 3}, "upgrade")])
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
    (kp.folder / "ads.csv").write_text(
        'id,keywords,title,allow_sensitive\na,"""heat pumps""",[red]Warm\x1b[2J,all\n'
        "b,heat wave,,all\nc,robbery\n"
    )
    assert "3 added" in kp("ads", "load", "ads.csv").stdout
    assert "[red]Warm [2J" in kp("ads", "match", "pumps").stdout
    [ad] = json.loads(kp("ads", "match", "--text", "-", "--json", input=PAGES["wave"]["text"]).stdout)
    assert ad["id"] == "b"
    done = kp("ads", "pages", "a", "--json")
    assert {it["id"] for it in json.loads(done.stdout)} == {"pumps", "air-source", "recall"}
    assert "Reach: 3 pages" in done.stderr
    assert re.search(
        r"Sensitive: .*Crime(.|\n)* c +robbery → armed robbery +The page is sensitive",
        kp("ads", "explain", "--text", CRIME).stdout,
    )
    assert "'d'" in kp("ads", "remove", "a", "d", status=5).stderr
    assert "either" in kp("ads", "pages", status=2).stderr


@pytest.mark.engines("elasticsearch-9")
@pytest.mark.parametrize("small_inventory", [1, 100])
def test_ads_of_the_first_release_match_as_if_loaded_now(site, site_command, monkeypatch, small_inventory):
    monkeypatch.setattr(held, "SMALL_INVENTORY", small_inventory)
    rows = "broad,colour printers\nexact,[colour printer]\nlong,cheap colour printer\nother,heat pump\n"
    rows += "tennis,tennis rackets; tennis shoes; wimbledon tickets\npolice,robbery\n"
    (site_command.folder / "ads.csv").write_text(f"id,keywords\n{rows}")
    site_command("ads", "load", "ads.csv", env={"PYTHONPATH": released()})
    text = "The colour printer is quick. We sell a colour printer to schools."
    assert {*literal_ids(match_ads_to_text(site, text))} == {"broad", "exact"}
    assert "long" in ids(match_ads_to_text(site, "A cheap color printer. Buy this cheap color printer."))
    tennis = "Federer beat Nadal to reach the Wimbledon final. The tennis champion served twenty aces."
    assert ids(match_ads_to_text(site, tennis)) == ["tennis"]
    assert [ad.id for ad in explain_ads_for_text(site, CRIME).withheld] == ["police"]
    assert match_ads_to_text(site, CRIME) == []
