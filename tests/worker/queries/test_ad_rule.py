"""The rule that matches an ad with a page, on worked examples, and the files that list ads."""

import pytest

from kp_core import Document, Extractor
from kp_core.errors import InputError
from worker.queries import Ad, read_ads
from worker.queries.ads.keywords import parse
from worker.queries.ads.relevance import read_pages, relevance

WEIGHTS = {"air source heat pump": 0.8, "solar panel": 0.5, "installer": 0.4, "women's shoe": 0.3, "tea": 0.1}
TEXT = "Installers fit <i>air source</i> heat pumps. One of them lost two lawsuits over a house fire."


@pytest.fixture(scope="module")
def fit():
    extractor = Extractor(synonyms={"pv": "solar panel"})
    [page] = read_pages([(WEIGHTS, Document.of(TEXT, "Free advice"))], extractor, 0.15)
    return lambda keywords, negatives=(): relevance(
        page.matches(parse(keywords, extractor), parse(negatives, extractor))
    )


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
def test_negative_keywords_see_the_whole_text(fit, negative):
    assert fit(["solar panel"], [negative]) == 0


@pytest.mark.parametrize("negative", ["law", "forest fire", '"fire house"', "i"])
def test_negative_keywords_need_all_their_words(fit, negative):
    assert fit(["solar panel"], [negative]) == 0.5


@pytest.mark.parametrize("negative", ["fire", "house", "firehouse", '"fire house"', '"old fire"'])
def test_negative_keywords_see_a_pair_of_words_joined_and_apart(negative):
    extractor = Extractor()
    [page] = read_pages([(WEIGHTS, Document.of("The old fire house has solar panels."))], extractor, 0.15)
    assert page.matches(parse(["solar panel"], extractor))
    assert not page.matches(parse(["solar panel"], extractor), parse([negative], extractor))


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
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
    ],
)
def test_a_fault_names_file_line_and_cause(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{cause}"):
        read(tmp_path, "a.jsonl", f'{{"id": "a", "keywords": "a"}}\n{line}\n')
