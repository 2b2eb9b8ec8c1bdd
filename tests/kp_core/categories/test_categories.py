import numpy as np
import pytest

from kp_core import Document, Extractor, Taxonomy
from kp_core.categories import classifier
from kp_core.errors import OptionError

SHOP = {
    "Heating > Heat pumps": ["air source", "refrigerant"],
    "Heating > Boilers": ["gas boiler", "flue", "combi"],
    "Garden > Lawn care": ["mower", "grass"],
    "garden > Plants": [],
}


def paths(extraction):
    return [category.lineage[-1].path for category in extraction.categories]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Federer beat Nadal in five sets to win the Wimbledon final.", "Sports > Tennis"),
        ("The coach praised his players after the team won the championship game.", "Sports"),
        (
            "Whisk the eggs with sugar, then bake the cake and cover it in frosting.",
            "Food & Drink > Desserts and Baking",
        ),
        (
            "Astronomers used the telescope to find a planet orbiting a distant star.",
            "Science > Space and Astronomy",
        ),
        ("How to train your puppy to walk on a leash", "Pets > Dogs"),
    ],
)
def test_a_category_is_as_deep_as_the_evidence(analyze, text, path):
    assert paths(analyze(text))[0] == path


@pytest.mark.parametrize(
    "text", ["Coming soon", "Yes, I agree with the second point.", "Our hours have changed."]
)
def test_a_text_without_a_subject_gets_no_category(analyze, text):
    assert (analyze(text).categories, analyze(text).sensitive) == ([], [])


def test_a_place_is_not_travel(analyze):
    assert (
        paths(analyze("Radioactive water is leaking from a damaged nuclear plant in Japan."))[0] != "Travel"
    )
    assert paths(analyze("Where to stay and what to see on a vacation in Japan"))[0].startswith("Travel")


def test_categories_are_few_ordered_and_above_the_floor(extractor, news):
    documents = [*map(Document.of, news)]
    strict = extractor.replace(category_floor=0.7).analyze(documents)
    for found, fewer in zip(extractor.analyze(documents), strict, strict=True):
        scores = [category.score for category in found.categories]
        assert scores == sorted(scores, reverse=True) and len(scores) <= 3 and sum(scores) <= 1.02
        assert min(scores, default=1) >= 0.2 and all(category.score >= 0.7 for category in fewer.categories)
        assert len({category.lineage[0] for category in found.categories}) == len(scores)
        assert extractor.categories(np.frombuffer(found.vector, np.int8)) == [found.categories]


def test_scores_match_a_plain_softmax(extractor, news):
    taxonomy = Taxonomy.iab()
    described = extractor.vectors(taxonomy.texts).astype(float)
    lineages = [taxonomy.lineage(topic) for topic, texts in taxonomy.descriptions.items() for _ in texts]
    priors = [classifier._DEEPER ** (len(lineage) - 2) for lineage in lineages]
    for found in extractor.analyze(map(Document.of, news[:50])):
        odds = priors * np.exp(
            described @ np.frombuffer(found.vector, np.int8) / 127**2 / classifier._TEMPERATURE
        )
        total = odds.sum() + np.exp(classifier._NONE_COSINE / classifier._TEMPERATURE)
        for category in found.categories:
            own = odds[[category.lineage[-1] in lineage for lineage in lineages]].sum()
            assert category.score == pytest.approx(own / total, abs=0.011)


def test_related_phrases_have_close_vectors(extractor):
    rackets, wimbledon, mortgage, unknown = (
        extractor.vectors(["Tennis rackets", "wimbledon", "mortgage", "qzxv"]) / 127
    )
    assert rackets @ wimbledon > 0.6 and rackets @ mortgage < 0.2 and not unknown.any()
    assert rackets @ rackets == pytest.approx(1, abs=0.03)


def test_a_users_own_taxonomy_takes_the_place_of_iab(extractor):
    own = Extractor(taxonomy=Taxonomy.of(SHOP))
    texts = [
        "An air source heat pump moves warmth indoors with a compressor.",
        "Sow tomato seedlings and flowering shrubs in spring.",
        "The senate passed the budget bill.",
        "Police arrested a man for murder.",
    ]
    found = own.analyze(map(Document.of, texts))
    assert [paths(each) for each in found] == [["Heating > Heat pumps"], ["Garden > Plants"], [], []]
    assert found[0].categories[0].id == "Heating > Heat pumps" and found[3].sensitive
    assert (
        len(
            {
                extractor.fingerprint,
                own.fingerprint,
                own.replace(taxonomy=Taxonomy.of({"Golf": []})).fingerprint,
            }
        )
        == 3
    )


def test_categories_that_nothing_could_get_are_named(caplog):
    with pytest.raises(OptionError, match="knows no word of the taxonomy"):
        Extractor(taxonomy=Taxonomy.of({"Qzxv": []}))
    Extractor(taxonomy=Taxonomy.of({"Qzxv": [], "Golf": []}))
    assert "Qzxv" in caplog.text and "Golf" not in caplog.text


def test_the_bundled_taxonomy_is_whole_and_every_description_is_understood(extractor):
    general, sensitive = Taxonomy.iab(), Taxonomy.sensitive()
    assert (len([*general]), len([*sensitive]), len(general.children())) == (692, 11, 36)
    assert extractor.vectors([*general.texts, *sensitive.texts]).any(axis=1).all()


def test_a_topic_is_found_by_id_name_or_path():
    iab = Taxonomy.iab()
    assert {iab.find(typed).id for typed in ("539", " tennis", "SPORTS>Tennis")} == {"539"}
    assert iab.find("food and drink") == iab.lineage("216")[0]
    with pytest.raises(OptionError, match="did you mean 'Sports > Tennis'"):
        iab.find("Tenis")
    with pytest.raises(OptionError, match="could be 'Men > Shoes' or 'Women > Shoes'"):
        Taxonomy.of({"Men > Shoes": [], "Women > Shoes": []}).find("shoes")


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ({"Heating >": []}, "empty name"),
        ({">".join("a" * 11): []}, "10 levels"),
        ({str(number): [] for number in range(10_001)}, "10,000 categories"),
        ({"Heating": "boiler"}, "list of example phrases"),
    ],
)
def test_a_bad_taxonomy_is_refused(examples, message):
    with pytest.raises(OptionError, match=message):
        Taxonomy.of(examples)
