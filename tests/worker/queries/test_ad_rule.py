"""The rule that matches an ad with a page, on worked examples."""

import random

import pytest

from kp_core import Document, Extractor, Taxonomy
from worker.queries import Ad
from worker.queries.ads import relevance, sampling
from worker.queries.ads.loading import with_topic_ids
from worker.queries.ads.negatives import read_negatives
from worker.queries.ads.page import extracted_pages, pages_of
from worker.queries.ads.relevance import Floors
from worker.queries.ads.suitability import text_objection, topic_objection
from worker.queries.ads.targeting import read_targeting
from worker.settings import Settings

FLOORS = Floors(Settings.relevance_floor, Settings.similarity_floor, Settings.sense_floor)
ANY = FLOORS._replace(relevance=0)
WEIGHTS = {"air source heat pump": 0.8, "solar panel": 0.5, "installer": 0.4, "women's shoe": 0.3, "tea": 0.1}
TEXT = "Installers fit <i>air source</i> heat pumps. One of them lost two lawsuits over a house fire."


@pytest.fixture(scope="module")
def extractor():
    return Extractor(synonyms={"pv": "solar panel"})


def stored_page(extractor, text=TEXT, **parts):
    """It has no vector, so it matches only literally."""
    value = {"phrases": [*WEIGHTS], "scores": [*WEIGHTS.values()], "model": "en-0", "sensitive": []} | parts
    return pages_of([(value, Document.of(text, "Free advice"))], extractor)[0]


def fit_of(page, *keywords, floors=FLOORS):
    return relevance.fit(page, read_targeting([Ad("ad", keywords)], page.extractor)[0], floors)


def blocks(negative, page):
    return bool(text_objection(page, {"": read_negatives([[negative]], page.extractor)[0]}))


@pytest.fixture(scope="module")
def fit(extractor):
    return lambda keywords: relevance.relevance(fit_of(stored_page(extractor), *keywords).matches)


@pytest.mark.parametrize(
    ("keyword", "expected"),
    [
        ("[Solar Panels]", 0.5),
        ("[Air-Source Heat Pumps]", 0.8),
        ("[PV]", 0.5),
        ("[heat pump]", 0),
        ("[panel solar]", 0),
        ('"heat pumps"', 0.8 * 0.5**0.5),
        ("“heat pumps”", 0.8 * 0.5**0.5),
        ('"pump heat"', 0),
        ('"air pump"', 0),
        ('"solar installer"', 0),
        ("pumps, heat", 0.8 * 0.5**0.5),
        ("+air +pump", 0.8 * 0.5**0.5),
        ("shoes for women", 0.3),
        ("solar installers", 0.5 * 0.4),
        ("heat wave", 0),
        ("tea", 0),
    ],
)
def test_match_types(fit, keyword, expected):
    assert fit([keyword]) == pytest.approx(expected, abs=1e-4)


def test_phrases_add_up_but_variants_of_one_do_not(fit):
    assert fit(["solar panel", "installer"]) == 0.9
    assert fit(["solar panel", "[solar panels]", '"solar"', "panel"]) == 0.5
    assert fit(["solar installer", "panel installer", "heat installer"]) == 0.2


@pytest.mark.parametrize("negative", ["Lawsuit", "free", "fire house", '"house fires"', "[house fire]"])
def test_negative_keywords_see_the_whole_text(extractor, negative):
    assert blocks(negative, stored_page(extractor))


@pytest.mark.parametrize("negative", ["law", "forest fire", '"fire house"', "i"])
def test_negative_keywords_need_all_their_words(extractor, negative):
    assert not blocks(negative, stored_page(extractor))


@pytest.mark.parametrize("negative", ["fire", "house", "firehouse", '"fire house"', '"old fire"'])
def test_negative_keywords_see_a_pair_of_words_joined_and_apart(extractor, negative):
    assert blocks(negative, stored_page(extractor, "The old fire house has solar panels."))


@pytest.mark.parametrize(
    "forms",
    [
        "crash crashes crashed crashing",
        "kill kills killed killing killings",
        "die dies died dying",
        "injure injured injuring",
        "bury buries buried burying",
        "stab stabs stabbed stabbing",
        "shoot shot shooting shootings",
        "steal stole stolen",
        "cancel cancelled canceled cancelling",
        "speed speeding sped",
        "sue sued suing sues",
        "child children child's",
        "virus viruses",
        "gas gases gassed",
    ],
)
def test_a_negative_keyword_covers_its_inflections(extractor, forms):
    for form in forms.split():
        page = stored_page(extractor, f"The plane {form} there.")
        for negative in forms.split():
            assert blocks(negative, page) and blocks(f'"plane {negative}"', page), (negative, form)


@pytest.mark.parametrize(
    "pair", ["university universe", "car caring", "war ward", "new news", "animal animation", "wound wind"]
)
def test_a_negative_keyword_does_not_cover_a_word_that_only_looks_alike(extractor, pair):
    one, other = pair.split()
    assert not blocks(one, stored_page(extractor, other)) and not blocks(other, stored_page(extractor, one))


def page_of(extractor, text):
    return extracted_pages([Document.of(text)], extractor)[0]


TENNIS = (
    "Federer beat Nadal in five sets to reach the Wimbledon final. The tennis champion served twenty aces."
)


def test_broad_keywords_match_in_meaning_and_say_why(extractor):
    page, keywords = page_of(extractor, TENNIS), ["tennis rackets", "tennis shoes", "wimbledon tickets"]
    [match] = fit_of(page, *keywords).matches
    assert (match.kind, match.keyword in keywords) == ("related", True)
    assert {"wimbledon final", "tennis champion"} & {*match.phrases}
    assert 0 < match.relevance < FLOORS.relevance
    assert not fit_of(page, *(f'"{it}"' for it in keywords), *(f"[{it}]" for it in keywords)).matches
    assert not fit_of(page, "savings account", "mortgage refinance").matches


@pytest.mark.parametrize(
    ("keywords", "right", "wrong"),
    [
        (
            ["spirits", "wine", "craft beer"],
            "Sales of spirits rose, as drinkers chose premium spirits such as gin and aged whisky.",
            "Team spirit won the match, said the coach. The players showed team spirit in defence.",
        ),
        (
            ["apples", "fresh fruit", "pears"],
            "The apple harvest is early, and orchards are pressing apples for cider.",
            "Apple released a new laptop. Apple said that its software and processors are faster.",
        ),
        (
            ["mouse", "keyboards", "computer accessories"],
            "This wireless mouse pairs with any laptop, and the mouse has a USB receiver.",
            "Mice with the mutant gene lived longer, and the mice grew fewer tumours, biologists found.",
        ),
    ],
)
def test_a_word_in_the_wrong_sense_is_no_match(extractor, keywords, right, wrong):
    assert fit_of(page_of(extractor, right), *keywords).matches[0].kind == "broad"
    found = fit_of(page_of(extractor, wrong), *keywords)
    assert not found.matches and found.wrong_senses[0].keyword == keywords[0]
    assert fit_of(page_of(extractor, wrong), f'"{keywords[0]}"', *keywords[1:], floors=ANY).matches


def test_a_word_with_one_sense_is_not_doubted(extractor):
    page = page_of(extractor, "Tennis is booming, and clubs teach tennis to children.")
    for others in ([], ["[tennis]"], ["mortgage refinance", "savings account"]):
        assert fit_of(page, "tennis", *others).matches[0].kind == "broad"


CRIME, TERRORISM = "XtODT3", "8FD8nI"


@pytest.mark.parametrize(
    ("sensitive", "asks", "reason"),
    [
        ([], {}, None),
        ([CRIME], {}, "sensitive"),
        ([CRIME], {"allow_sensitive": ["Crime"]}, None),
        ([CRIME, TERRORISM], {"allow_sensitive": ["crime"]}, "sensitive"),
        ([CRIME, TERRORISM], {"allow_sensitive": ["all"]}, None),
        (["unchecked"], {"allow_sensitive": [it.id for it in Taxonomy.sensitive()]}, "unchecked"),
        (None, {}, "unchecked"),
        (None, {"allow_sensitive": ["unchecked"]}, None),
        ([], {"categories": ["Sports", "Travel"]}, None),
        ([], {"categories": ["Sports > Golf"]}, "other_category"),
        ([], {"categories": ["Sports"], "excluded_categories": ["tennis"]}, "excluded_category"),
    ],
)
def test_topics_that_rule_an_ad_out(extractor, sensitive, asks, reason):
    lineage = [it.id for it in extractor.taxonomy.lineage(extractor.taxonomy.find("Tennis").id)]
    page = stored_page(extractor, sensitive=sensitive, categories=lineage, category_scores=[0.9, 0.9])
    objection = topic_objection(page, with_topic_ids(Ad("ad", ["tea"], **asks), extractor.taxonomy))
    assert (objection and objection.reason) == reason


@pytest.mark.parametrize(("total", "fitting"), [(10_000, 10), (10_000, 300), (10_000, 9900), (250, 40)])
def test_the_bounds_of_a_sample_hold_nineteen_times_in_twenty(total, fitting):
    chance = random.Random(total + fitting)
    samples = (sum(page < fitting for page in chance.sample(range(total), 200)) for _ in range(1000))
    counts = [sampling.count(found, 200, total) for found in samples]
    assert sum(it.at_least <= fitting <= it.at_most for it in counts) >= 950
    assert sum(it.estimate for it in counts) / 1000 == pytest.approx(fitting, rel=0.2)
