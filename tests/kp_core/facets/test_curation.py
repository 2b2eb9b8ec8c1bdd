import pytest

from kp_core import Curation, Document, Extractor
from kp_core.errors import OptionError

CHESS = "Chess is old, and people love chess. Computer chess is new. Computer chess needs a chess engine."
PARTY = "The Tories lost the seat. Voters left the Tories over the railway, and the railway is late."


def read(text, **rules):
    return Extractor(curation=Curation(**rules)).analyze([Document.of(text)])[0]


def shown(text, **rules):
    found = read(text, **rules)
    return dict(zip(found.facets, found.facet_labels, strict=True))


@pytest.mark.parametrize("name", ["chess", "Chess", " CHESS "])
def test_hiding_takes_one_value_and_leaves_longer_ones_and_keyphrases(name):
    before, after = read(CHESS), read(CHESS, hide=[name])
    assert {"chess", "computer chess"} <= {*before.facets}
    assert {*before.facets} - {*after.facets} == {"chess"}
    assert after.keyphrases == before.keyphrases


def test_a_value_that_the_model_never_saw_can_be_hidden_and_relabelled():
    text = "Zorblax is a database. We like Zorblax."
    assert "zorblax" not in shown(text, hide=["Zorblax"])
    assert shown(text, labels={"zorblax": "ZorbLAX™"})["zorblax"] == "ZorbLAX™"


def test_hiding_a_plural_name_leaves_the_common_noun():
    text = "Microsoft sells Windows. Shops stock Windows. A window broke, and the window was costly."
    assert "windows" in shown(text)
    assert shown(text, hide=["window"]).keys() >= {"windows"}
    assert "windows" not in shown(text, hide=["Windows"])


def test_relabelling_changes_nothing_else():
    assert shown(PARTY, labels={"Railways": "Trains"}) == shown(PARTY) | {"railway": "Trains"}


def test_merged_values_count_as_one_with_their_variants():
    merged = shown(PARTY, merge={"Conservative Party": ["Tories", "Conservatives"]})
    assert merged["conservative party"] == "Conservative Party"
    assert not {"tory", "tories"} & merged.keys()
    text = "Australian farmers fear drought. The Australian harvest is small, say Australian officials."
    assert "oceania" in shown(text, merge={"Oceania": ["Australia"]})


def test_a_merge_of_nothing_parts_a_variant_from_its_value():
    text = "Holland grows tulips. Tourists visit Holland."
    assert "netherlands" in shown(text)
    assert shown(text, merge={"Holland": []})["holland"] == "Holland"


def test_a_controlled_vocabulary_allows_its_values_alone_by_any_of_their_names():
    vocabulary = {"Heat pumps": ["ASHP"], "Research and Development": ["R&D"], "Solar": [], "England": []}
    text = "Our R&D team in New England tests each ASHP. Solar panels power the heat-pump and the boiler."
    assert {*shown(text, vocabulary=vocabulary).values()} == {
        "Heat pumps",
        "Research and Development",
        "Solar",
    }
    assert shown(CHESS, vocabulary=vocabulary) == {}
    assert {*shown(text, vocabulary=vocabulary, hide=["solar"], labels={"ASHP": "Heating"}).values()} == {
        "Heating",
        "Research and Development",
    }
    assert read(text, vocabulary=vocabulary).keyphrases == read(text).keyphrases


def test_a_typed_variant_or_label_finds_its_value(extractor):
    assert extractor.possible_facets("Holland")[0] == "netherlands"
    assert Extractor(curation=Curation(merge={"rail": ["trains"]})).possible_facets("Train")[0] == "rail"


def test_no_variant_leads_to_a_blocked_word():
    text = "Australian farmers fear drought. The Australian harvest is small, say Australian officials."
    assert "australia" in shown(text)
    assert "australia" not in Extractor(blocked=["Australia"]).analyze([Document.of(text)])[0].facets


def test_the_curation_decides_the_fingerprint_wherever_its_file_is(tmp_path, extractor):
    (tmp_path / "facets.toml").write_text('\ufeffhide = ["chess"]\r\n', encoding="utf-8")
    loaded, given = Curation.load(tmp_path / "facets.toml"), Curation(hide=("chess",))
    assert (
        Extractor(curation=loaded).fingerprint
        == Extractor(curation=given).fingerprint
        != extractor.fingerprint
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("hide = [", "not valid"),
        ('hidden = ["a"]', "'hidden' is none of"),
        ('hide = "game"', "must be a list"),
        ('[merge]\ntories = "Conservatives"', "a list of names"),
        ("[labels]\nnode.js = 'Node'", "one label"),
        ('[labels]\na = "two\\nlines"', "one line"),
        ('hide = ["!!"]', "needs words"),
        ('[vocabulary]\nCats = ["pets"]\nDogs = ["Pet"]', "under both 'Cats' and 'Dogs'"),
        ('[vocabulary]\nCats = []\n[merge]\nDogs = ["Cats"]', "vocabulary lacks"),
    ],
)
def test_a_faulty_curation_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "facets.toml").write_text(content)
    with pytest.raises(OptionError, match=message):
        Extractor(curation=Curation.load(tmp_path / "facets.toml"))
