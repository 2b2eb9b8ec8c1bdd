"""The files that list ads: our own columns, and exports of Google Ads Editor."""

import csv
import io
import random

import pytest

from kp_core.errors import InputError
from worker.queries import Ad, NegativeList, Paused, read_ads


def read(tmp_path, name, content, encoding="utf-8"):
    (tmp_path / name).write_bytes(content.encode(encoding))
    return list(read_ads([tmp_path / name]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"id": 7, "keywords": ["[a b]", "\\"c d\\""], "negative_keywords": "e", "bid": 1.5}'),
        ("a.json", '[{"id": "7", "keywords": ["[a b]", "\\"c d\\"", "-e"], "bid": "1.5", "url": null}]'),
        ("a.csv", 'id,keywords,negative_keywords,bid,notes\n7,"[a b]; ""c d""",-e,$1.50,x\n'),
        ("a.csv", '\ufeffID;Keywords;Negative Keywords;Bid\r\n7;"[a b], ""c d""";e;1,50 €\r\n'),
    ],
)
def test_files_as_people_save_them_give_the_same_ad(tmp_path, name, content):
    assert read(tmp_path, name, content) == [Ad("7", ["[a b]", '"c d"'], ["e"], 1.5)]


@pytest.mark.parametrize(
    "bid", ["1250.5", "1,250.50", "1.250,50", "1\xa0250,5 €", "１２５０．５", "1.2505e3"]
)
def test_a_bid_may_be_written_in_any_way_that_is_not_ambiguous(tmp_path, bid):
    assert read(tmp_path, "a.csv", f'id,keywords,bid\n7,tea,"{bid}"\n')[0].bid == 1250.5


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"keywords": "a"}', "needs an id"),
        ('{"id": "b", "keywords": []}', "no keywords"),
        ('{"id": "b", "keywords": "a", "bid": -1}', "bid must be"),
        ('{"id": "b", "keywords": "a", "bid": "1,500"}', "bid must be"),
        ('{"id": "b", "keywords": "a", "bid": true}', "bid must be"),
        ('{"id": "b", "keywords": "a", "bid": "1e999"}', "bid must be"),
        ('{"id": "b", "keywords": "a", "title": {}}', "title must be"),
        ('{"id": "b", "keywords": "a", "negatives": "x"}', "negative_keywords"),
        ('{"id": "b", "keywords": "a", "Max CPC": 2}', "rename 'Max CPC' to 'bid'"),
        ('{"id": "b", "keywords": "a", "exclude_categories": "Cars"}', "to 'excluded_categories'"),
        ('{"id": "b", "keywords": "a", "negative_list": "x"}', "to 'negative_lists'"),
        ('{"id": "b", "keyword": "a"}', "no keywords"),
    ],
)
def test_a_fault_names_file_line_and_cause(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{cause}"):
        read(tmp_path, "a.jsonl", f'{{"id": "a", "keywords": "a"}}\n{line}\n')


def test_a_list_may_take_many_rows_and_a_name_may_hold_commas(tmp_path):
    rows = [
        "id,keywords,list,negative_keywords,negative_lists,categories,allow_sensitive",
        ",,tragedy,crash; killed,,,",
        'a,,,,tragedy,Sports > Tennis; 153,"Death, Injury, or Military Conflict"',
        ",,tragedy,-died,,,",
    ]
    [ad, shared] = read(tmp_path, "a.csv", "\n".join(rows))
    assert shared == NegativeList("tragedy", ["crash", "killed", "died"])
    assert (ad.negative_lists, ad.categories) == (["tragedy"], ["Sports > Tennis", "153"])
    assert ad.allow_sensitive == ["Death, Injury, or Military Conflict"]


COLUMNS = ["Campaign", "Budget", "Ad Group", "Max CPC", "ID", "Location", "Keyword", "Criterion Type"]
COLUMNS += ["Headline 1", "Final URL", "Shared set name", "Campaign Status", "Ad Group Status", "Status"]


def keyword(group, text, kind, **more):
    return {"Campaign": "Air", "Ad Group": group, "Keyword": text, "Criterion Type": kind} | more


ROWS = [
    {"Campaign": "Air", "Budget": "50.00", "Campaign Status": "Enabled"},
    {"Campaign": "Air", "ID": "2036", "Location": "Australia", "Status": "Enabled"},
    {"Campaign": "Air", "Ad Group": "Flights", "Max CPC": "0.80", "Ad Group Status": "Enabled"},
    keyword("Flights", "cheap flights", "Broad", Status="Enabled"),
    keyword("Flights", "café tickets", "Phrase", **{"Max CPC": "1,20"}),
    keyword("Flights", "[red eye]", "Exact", **{"Max CPC": "0.00"}),
    keyword("Flights", "old", "Broad", Status="Paused"),
    keyword("Flights", "flight simulator", "Negative Phrase"),
    keyword("", "crash", "Campaign Negative Broad"),
    keyword("", "[lost luggage]", "Campaign negative"),
    {"Campaign": "Air", "Ad Group": "Flights", "Headline 1": "Gone", "Status": "Paused"},
    {"Campaign": "Air", "Ad Group": "Flights", "Headline 1": "Fly", "Final URL": "https://example.com/f"},
    keyword("Bags", "luggage", "Broad", **{"Ad Group Status": "Paused"}),
    keyword("Beds", "hotels", "Broad", Campaign="Stays"),
    keyword("Beds", "hostels", "Broad", **{"Campaign": "Winter", "Campaign Status": "Paused"}),
    {"Shared set name": "Tragedy", "Keyword": "killed", "Criterion Type": "Negative Broad"},
    {"Campaign": "Air", "Shared set name": "Tragedy"},
]


def export(rows, separator="\t", columns=COLUMNS):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(("separator", "encoding"), [("\t", "utf-16"), (",", "utf-8-sig"), (";", "utf-8")])
def test_an_export_gives_an_ad_for_each_ad_group(tmp_path, separator, encoding):
    assert read(tmp_path, "a.csv", export(ROWS, separator), encoding) == [
        NegativeList("Negatives of Air", ["crash", "[lost luggage]"]),
        NegativeList("Tragedy", ["killed"]),
        Ad(
            "Air/Flights",
            ["cheap flights", '"café tickets"', "[red eye]"],
            ['"flight simulator"'],
            1.2,
            "Fly",
            "https://example.com/f",
            keyword_bids=[0.8, 1.2, 0.8],
            negative_lists=["Negatives of Air", "Tragedy"],
        ),
        Paused("Air/Bags"),
        Ad("Stays/Beds", ["hotels"], [], title="Beds", negative_lists=[]),
        Paused("Winter/Beds"),
    ]


def test_negative_keywords_are_not_lost_to_the_spelling_of_a_name(tmp_path, caplog):
    rows = [keyword("Café", "tea", "Broad"), keyword("CAFE\u0301", "iced", "Negative", Campaign="air")]
    rows += [keyword("", "free", "Campaign negative", Campaign="Ari")]
    [_, ad] = read(tmp_path, "a.csv", export(rows))
    assert (ad.id, ad.negative_keywords) == ("Air/Café", ["iced"])
    assert "but no keywords: 'Ari'" in caplog.text


def test_the_order_of_rows_and_files_makes_no_difference(tmp_path):
    def summary(entries):
        ads = [it for it in entries if isinstance(it, Ad)]
        return {it.id: ({k: it.bid_for(k) for k in it.keywords}, it.negative_lists, it.title) for it in ads}

    expected, chance = summary(read(tmp_path, "all.csv", export(ROWS))), random.Random(3)
    for _ in range(20):
        rows, cut = chance.sample(ROWS, len(ROWS)), chance.randrange(len(ROWS))
        (tmp_path / "a.csv").write_text(export(rows[:cut]))
        (tmp_path / "b.csv").write_text(export(rows[cut:], ",", COLUMNS[::-1]))
        assert summary(read_ads([tmp_path / "a.csv", tmp_path / "b.csv"])) == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (keyword("G", "tea", "Genau"), "line 2: Criterion Type must be"),
        (keyword("G", "tea", ""), "line 2: Criterion Type must be"),
        (keyword("G", "[tea]", "Phrase"), "line 2: .* is written as exact"),
        (keyword("G", "tea", "Broad", Status="Pausiert"), "line 2: Status must be"),
        (keyword("G", "tea", "Broad", **{"Max CPC": "1,500"}), "line 2: Max CPC must be"),
        (keyword("", "tea", "Broad"), "line 2: a keyword needs a Campaign and an Ad Group"),
        (keyword("G", "tea", "Negative Exact"), "only negative keywords"),
    ],
)
def test_a_row_that_could_be_misread_is_refused(tmp_path, row, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "a.csv", export([row]))
