import pytest


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        (
            "solar panel",
            ["Solar Panels", "SOLAR PANELS", "solar-panel", "solar‑panels", "solar\u00a0panel's"],
        ),
        ("user guide", ["user's guide", "users’ guides"]),
        ("women's shoe", ["Women’s Shoes"]),
        ("self-driving car", ["self driving cars", "Self–Driving Car"]),
        ("email", ["e-mails", "E-Mail", "emails"]),
        ("wi-fi", ["WiFi", "Wi Fi"]),
        ("multiagent system", ["multi-agent systems"]),
        ("us army", ["U.S. Army", "US Army"]),
        ("café", ["cafe\u0301s", "CAFÉ"]),
        ("bill of rights", ["Bill of Rights", "bills of rights"]),
        ("amazon.com", ["Amazon.com", "AMAZON.COM"]),
        ("pump", ["pump-s"]),
        ("color printer", ["colour printers", "Colour Printers"]),
        ("anesthetic", ["anaesthetics"]),
        ("civil defense organization", ["civil defence organisations"]),
        ("tire center", ["tyre centres"]),
        ("dataset", ["data sets", "data-set"]),
        ("username", ["user names", "user-name"]),
        ("gpu", ["GPUs", "gpus"]),
    ],
)
def test_variants_have_one_key(key, spellings, extractor):
    assert set(extractor.keys([key, *spellings])) == {key}


def test_plurals_become_real_words(extractor):
    plurals = "batteries movies boxes mice analyses midwives firemen webhooks airbags Democrats leaves"
    singulars = "battery movie box mouse analysis midwife fireman webhook airbag democrat leaf"
    assert extractor.keys(plurals.split()) == singulars.split()


def test_names_and_what_only_looks_plural_survive(extractor):
    keys = ["united states", "paris", "news", "physics", "kubernetes", "node.js", ".net", "c++", "species"]
    keys += ["status", "los angeles", "texas", "wales", "diabetes", "data", "human rights", "zorblaxes"]
    assert extractor.keys(keys) == extractor.keys([key.title() for key in keys]) == keys


def test_a_name_keeps_its_plural_in_a_document(extractor):
    text = "We met Brooke Shields, who sells Solar Panels in the Southern Highlands."
    assert {phrase.key for phrase in extractor.extract(text)} == {
        "brooke shields",
        "solar panel",
        "southern highlands",
    }


def test_an_unknown_word_and_its_plural_are_one_phrase(extractor):
    found = extractor.extract("They sell zorblats. Each zorblat is blue, and the zorblats are cheap.")
    assert [phrase.key for phrase in found] == ["zorblat"]


def test_keys_of_documents_are_the_keys_of_typed_phrases(extractor, news):
    found = [phrase for result in extractor.extract_many(news) for phrase in result if phrase.text.islower()]
    assert extractor.keys([phrase.text for phrase in found]) == [phrase.key for phrase in found]


def test_every_key_can_be_typed_as_a_keyword(extractor, news):
    texts = [*news, "We shop at PregnancyStore.com for the WH-1000XM5."]
    assert all(
        extractor.terms_many([phrase.key for found in extractor.extract_many(texts) for phrase in found])
    )


def test_terms_are_every_word_in_the_singular(extractor):
    assert extractor.terms("The <b>Heat-Pumps</b> of 2 children's zorblats!") == [
        *("the", "heat", "pump", "of", "2", "child", "zorblat")
    ]


BRANDS = """
Google Sheets, Microsoft Teams, Amazon Web Services, Delta Air Lines, General Mills, Texas Instruments, Crocs,
Teams, Windows, Golden Globes, Chicago Bulls, Apple Maps, Rolling Stones, Five Guys, American Airlines,
Doctors Without Borders, Labour Party, Ministry of Defence, Dick's Sporting Goods, Procter & Gamble
"""


@pytest.mark.parametrize("brand", [brand.strip() for brand in BRANDS.split(",")])
def test_a_name_has_one_key_whether_it_is_read_or_typed(brand, extractor):
    found = extractor.extract(f"The report praised {brand} on Monday. Analysts expect {brand} to grow.")
    assert {phrase.text: phrase.key for phrase in found}[brand] == extractor.key(brand) == brand.lower()
    assert brand.lower() in extractor.possible_keys(brand.lower())


def test_a_typed_plural_may_be_a_name_or_not(extractor):
    assert extractor.possible_keys("Teams") == ["teams", "team"]
    assert extractor.possible_keys("teams") == ["team", "teams"]
    assert extractor.possible_keys("heat pump") == ["heat pump"]


def test_british_and_american_mentions_count_together(analyze):
    spans = analyze(
        "The colour scheme is dull. A new color scheme would help, and colour schemes are cheap."
    ).spans
    assert [span.key for span in spans].count("color scheme") == 3


@pytest.mark.parametrize(
    ("spaced", "solid"), [("her ring", "herring"), ("the rapist", "therapist"), ("car pet", "carpet")]
)
def test_nothing_matches_across_a_word_boundary(spaced, solid, extractor, analyze):
    text = f"We saw the {solid}. Later {spaced} was gone, and the {solid} too."
    assert {text[span.start : span.end] for span in analyze(text).spans if span.key == solid} == {solid}
    assert extractor.replace(synonyms={solid: "zorblat"}).key(spaced) == spaced


def test_a_prefix_joins_no_function_word(extractor):
    assert extractor.terms("pre and post surgery, pre surgery") == [
        "pre",
        "and",
        "post",
        "surgery",
        "presurgery",
    ]
