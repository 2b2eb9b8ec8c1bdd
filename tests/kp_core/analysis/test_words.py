import textwrap

import pytest


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "Her mother-in-law bought a state-of-the-art speaker.",
            {"mother-in-law", "state-of-the-art speaker"},
        ),
        (
            "They use Wi-Fi, 5G, IPv6, F#, TCP/IP and Vue.js.",
            {"Wi-Fi", "5G", "IPv6", "F#", "TCP/IP", "Vue.js"},
        ),
        ("A Boeing 747 carried Windows 11 to AT&T.", {"Boeing 747", "Windows 11", "AT&T"}),
        ("J. R. R. Tolkien saw the U.S. Army in St. Louis.", {"J. R. R. Tolkien", "U.S. Army", "St. Louis"}),
        ("Take vitamin C. Sleep helps too.", {"vitamin C"}),
        ("Alzheimer’s disease affects O'Brien.", {"Alzheimer’s disease", "O'Brien"}),
        (
            "Osama bin Laden met the Food and Drug Administration.",
            {"Osama bin Laden", "Food and Drug Administration"},
        ),
        ("New South Wales is wet.", {"New South Wales"}),
        ("The cafe\u0301 is in Sa\u0303o Paulo \ud800 now.", {"café", "São Paulo"}),
        ("The Federal Re-\nserve has raised the long-\r\nterm rate.", {"Federal Reserve", "long-term rate"}),
        ("Shopping List\nOlive Oil\nBrown Rice", {"Shopping List", "Olive Oil", "Brown Rice"}),
        ("apples\npears\nolive oil", {"apples", "pears", "olive oil"}),
        ("Senate Passes Climate Bill", {"Senate", "Climate Bill"}),
        ("Drought Threatens Wheat Harvest", {"Drought", "Wheat Harvest"}),
        ("NASA DELAYS MOON LANDING", {"NASA", "MOON LANDING"}),
        ("Unions back pay deal", {"Unions", "pay deal"}),
        ("Firms face tax inquiry", {"Firms", "tax inquiry"}),
        ("Cast Iron Frying Pan", {"Cast Iron Frying Pan"}),
        ("Running", {"Running"}),
    ],
)
def test_words_stay_whole_and_phrases_end_where_they_should(text, wanted, phrases):
    assert wanted <= phrases(text)


@pytest.mark.parametrize(
    "noise",
    [
        "jane.doe+news@mail.example.org",
        "@support_team",
        "example.com",
        "docs.example.io/3/library",
        "ftp://files.example.org",
        "C:\\Users\\bob\\notes.txt",
        "/var/log/nginx/error",
        "9f86d081884c7d659a2feaa0c55ad015",
        "550e8400-e29b-41d4-a716-446655440000",
        "aGVsbG8gd29y/GQgdGhpcyBp+yBiYXNlNjQ=",
        "token=secret",
        "😀🎉 ===== :-) [12] †",
    ],
)
def test_noise_reaches_no_phrase(noise, phrases):
    assert phrases(f"The billing error {noise} was in the price list.") == {"billing error", "price list"}


def test_noun_chains_are_cut_short(phrases):
    found = phrases("The city council budget committee meeting agenda item review process took hours.")
    assert max(len(text.split()) for text in found) <= 5


def test_line_ends_change_nothing(extractor, news):
    for article in news[:30]:
        text = textwrap.fill(article, 70)
        variants = [text.replace("\n", end) for end in ("\r\n", "\r")]
        assert extractor.extract_many(variants) == [extractor.extract(text)] * 2
