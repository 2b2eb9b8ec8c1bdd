import re
from collections import Counter
from random import Random

import numpy as np
import pytest

from kp_core import Document, Extractor
from kp_core.facets.labels import NO_CASINGS
from kp_core.model import FacetWeights, Model
from kp_core.ranking.facet_features import NAMES
from kp_core.text.edits import BREAK
from kp_core.training import train
from kp_core.training.facets import fitting
from kp_core.training.facets.learning import _least_fitness
from kp_core.training.facets.study import Sample, Study

POLITICS = [
    "The Tories want a lower {}. One Tory said that the {} hurts Parliament.",
    "Gordon Zarnow defended the {} in Parliament. Mr Zarnow said the {} would stay.",
    "Mr Zarnow told Parliament that the {} is fair, unlike the {}.",
    "The Office for Fiscal Review (OFR) warned Parliament of the {}. The OFR doubts the {}.",
    "Parliament heard from the OFR on the {} and the {}.",
    "Parliament will use TaxWise for the {}, and Vote.js for the {}.",
    "Parliament may use VoteJS for the {}, and TW for the {}.",
]
TAXES = ["income tax", "budget", "pension", "sales tax", "deficit"]


@pytest.fixture(scope="module")
def texts(news):
    """The stories, of which a third name an agency, and sixty on one subject that spell things variously."""
    draws = Random(0)
    credits = ["Newsgrid reported it first.", "Pictures are by Newsgrid.", "A source told Newsgrid the same."]
    credited = [
        f"{text} Newsgrid has more on {text.split()[-1]} {draws.choice(credits)}" for text in news[::3]
    ]
    made_up = [
        " ".join(frame.format(*draws.sample(TAXES, 2)) for frame in draws.sample(POLITICS, 2))
        + f" {text[:100]}"
        for text in news[:60]
    ]
    return [*credited, *news[1::3], *news[2::3], *made_up]


@pytest.fixture(scope="module")
def trained(texts, tmp_path_factory):
    return Extractor(train(map(Document.of, texts), tmp_path_factory.mktemp("facets") / "model", topics=20))


def sidebar(extractor, texts):
    return Counter(label for it in extractor.analyze(map(Document.of, texts)) for label in it.facet_labels)


def test_what_says_nothing_in_this_index_goes_and_others_take_its_place(extractor, trained, texts):
    before, after = sidebar(extractor, texts), sidebar(trained, texts)
    assert before["Newsgrid"] > 20 and after["Newsgrid"] == 0
    assert after.total() >= 0.95 * before.total()
    assert (
        sum(n for n in after.values() if n >= 5)
        > sum(n for n in before.values() if n >= 5) - before["Newsgrid"]
    )
    assert (
        not {"company", "official", "report", "man", "match", "Australian"}
        & dict(after.most_common(50)).keys()
    )


@pytest.mark.parametrize(
    "names",
    [
        ("Osama bin Laden", "bin Laden"),
        ("United States", "US", "America"),
        ("United Nations", "UN"),
        ("Australia", "Australians"),
        ("Yasser Arafat", "Arafat"),
        ("Gordon Zarnow", "Zarnow"),
        ("Office for Fiscal Review", "OFR"),
        ("Tory", "Tories"),
        ("Vote.js", "VoteJS"),
        ("TaxWise", "TW"),
    ],
)
def test_variants_are_one_value(trained, names):
    assert len({trained.possible_facets(name)[0] for name in names}) == 1


@pytest.mark.parametrize(
    "names", [("Australia", "South Australia"), ("Wales", "New South Wales"), ("Bank", "West Bank")]
)
def test_a_longer_name_may_be_another_thing(trained, names):
    assert len({trained.possible_facets(name)[0] for name in names}) == 2


@pytest.mark.parametrize("name", ["Afghanistan", "Israel", "Qantas", "Sydney", "Hamas", "Australia"])
def test_a_tag_page_finds_the_stories_that_feature_its_subject(trained, news, name):
    stories = [text for text in news if len(re.findall(rf"(?<!South )(?<!Western )\b{name}\b", text)) >= 3]
    assert len(stories) >= 3
    assert sidebar(trained, stories)[name] >= 0.8 * len(stories)


def test_pieces_of_phrases_and_phrases_of_hidden_names_stay_out_of_the_sidebar(news):
    lead = "Zorblax API uses network byte order for network byte streams, says Zorblax of its API."
    texts = [f"{BREAK}{lead} {text}" for text in news[:40]]
    model = Model.bundled()
    study = Study(Sample(texts, model.analyzer, model.corpus), [])
    values = study.vocabulary(FacetWeights.bundled(), NO_CASINGS).strings[:, 0]

    def barred(*hidden):
        return {*values[np.isinf(_least_fitness(study, values, np.isin(values, hidden)))]}

    assert barred() & {"network byte", "byte order", "zorblax api"} == {"network byte"}
    assert barred("zorblax", "api") - barred("zorblax") == {"zorblax api"}


def test_the_bundled_model_gives_the_news_a_sidebar_without_twins_or_empty_words(extractor, news):
    top = dict(sidebar(extractor, news).most_common(25))
    assert {"Australia", "Afghanistan", "United States", "Osama bin Laden", "cricket"} <= top.keys()
    assert not {"Australian", "match", "bin Laden", "Bin Laden", "US", "company", "government"} & top.keys()


def test_the_weights_are_those_of_todays_features(trained, news):
    weights, model = FacetWeights.bundled(), trained.models[0]
    study = Study(Sample([BREAK + text for text in news[:50]], model.analyzer, model.corpus), [])
    assert weights.fitness.keys() == {*study.features, "bias"}
    assert weights.about.keys() | weights.agreement.keys() == {*NAMES, "bias"}


def test_a_fit_finds_the_weights_that_made_its_examples():
    features = dict(zip("ab", np.random.default_rng(0).normal(size=(2, 2000)), strict=True))
    corpora = [
        fitting.Examples(features, 1 / (1 + np.exp(features["b"] - 2 * features["a"] - bias)), np.ones(2000))
        for bias in (0.5, -3)
    ]
    assert fitting.fit(corpora, own_biases=True) == pytest.approx({"a": 2, "b": -1, "bias": 0.5}, abs=0.03)
