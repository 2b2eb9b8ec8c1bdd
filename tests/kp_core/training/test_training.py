import numba
import numpy as np
import pytest

from kp_core import Document, Extractor, Options, Status
from kp_core.engine import Engine
from kp_core.errors import ModelError
from kp_core.model import Model, Scorer
from kp_core.ranking.graph import NODE
from kp_core.ranking.topics import topic_mix
from kp_core.training import lda, scorer, train, train_each, trainer
from kp_core.training.statistics import word_rows
from tests.support.models import german


def quiet(*_):
    pass


@pytest.fixture(scope="module")
def fitted(news):
    bundled = Model.bundled()
    census = trainer.take_census(news, bundled.analyzer, quiet)
    bags = lda.Bags(census.bags, lda.choose_vocabulary(census))
    model = lda.fit_lda(bags, 10, seed=0)
    return bags, model, lda.summarise(census, bags.vocabulary, model)


def test_topic_inference_agrees_with_gensim(fitted):
    bags, model, corpus = fitted
    infer = numba.njit(lambda nodes, corpus: topic_mix(nodes, corpus))
    distances = []
    for (stems, counts), bag in zip(bags.bags, bags, strict=True):
        nodes = np.zeros(len(stems), NODE)
        nodes["word"], nodes["count"] = word_rows(bags.vocabulary, stems), counts
        (gamma,), _ = model.inference([bag])
        distances.append(np.abs(infer(nodes, corpus) - gamma / gamma.sum()).sum())
    assert np.median(distances) < 0.002
    assert np.quantile(distances, 0.9) < 0.1  # gensim's random start can end in another optimum.


def test_every_word_keeps_its_weight_in_the_topics(fitted):
    corpus = fitted[2]
    assert np.add.reduceat(corpus.memberships["count"], corpus.starts[1:-1]).min() > 1


def test_salience_by_a_worked_example():
    """Two even topics. A word in one alone has TS = log 2; a word in both alike has none."""
    table = lda.salience(np.array([[2.0, 0], [0, 2], [6, 6]]), np.array([2.0, 2, 12]))
    assert table[1:, 0] == pytest.approx(np.array([2, 2, 12]) / 16 / (152 / 256))
    assert table[1:, 1] == pytest.approx([4, 4, 0], abs=1e-4)


def test_training_follows_its_seed_and_learns_the_corpus(news, tmp_path, extractor):
    one, same, other = (
        train(map(Document.of, news), tmp_path / str(name), topics=10, seed=seed)
        for name, seed in enumerate([1, 1, 2])
    )
    assert one.id == same.id != other.id
    assert any("palestinian" in topic and "arafat" in topic for topic in one.info["topics"])
    ours, bundled = Extractor(one).extract_many(news), extractor.extract_many(news)
    shared = [
        len({p.key for p in a} & {p.key for p in b}) / len(b) for a, b in zip(ours, bundled, strict=True)
    ]
    assert 0.7 < np.mean(shared) < 1


def test_sampling_is_even_and_bounded():
    documents = (Document.of(f"{number} ") for number in range(10_000))
    numbers = [int(text) for text in trainer.draw_sample(documents, "en", 400, 0, quiet)]
    assert len(set(numbers)) == 400
    assert 4500 < np.mean(numbers) < 5500


def test_every_missing_teacher_is_named_before_any_training(news, tmp_path):
    texts = [
        *news,
        *["Hallitus on päättänyt rakentaa uusia kouluja ensi vuonna."] * 200,
        *["Уряд вирішив побудувати нові школи наступного року."] * 200,
    ]
    with pytest.raises(
        ModelError, match=r"download fi_core_news_sm.*download uk_core_news_sm.*--language en$"
    ):
        train_each(map(Document.of, texts), tmp_path / "models")
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        (["A heat pump."] * 20, {}, "too small to help: it needs 200 documents"),
        (["A heat pump."] * 300, {}, "too small to help: it needs 500 nouns"),
        (["Die Brücke über den Fluss ist nicht mehr neu."] * 300, {}, "--language"),
        ([], {"language": "fi"}, "python -m spacy download fi_core_news_sm"),
        ([], {"language": "klingon"}, "knows no language"),
    ],
)
def test_what_cannot_be_trained_is_explained_and_leaves_nothing(texts, settings, message, tmp_path):
    with pytest.raises(ModelError, match=message):
        train(map(Document.of, texts), tmp_path / "model", **settings)
    assert not [*tmp_path.iterdir()]


def test_the_scorer_learns_what_its_labels_prefer(news, extractor):
    labels = [
        [p.text for p in found if " " not in p.text]
        for found in extractor.replace(top=60).extract_many(news[:80])
    ]
    engine = Engine(Model.bundled(), Scorer.bundled(), Options())
    examples = scorer.collect(
        engine, [(Document.of(text), own) for text, own in zip(news, labels, strict=False)]
    )
    retrained = Extractor(scorer=scorer.fit([examples], [1.0]))
    assert np.mean([" " not in p.text for found in retrained.extract_many(news[200:]) for p in found]) > 0.9


@pytest.mark.usefixtures("spacy_models")
def test_a_german_model_serves_beside_the_english_one(tmp_path, cases):
    turkish = ["Hükümet bu yıl yeni okullar için daha fazla para ayırdı."] * 210
    documents = map(
        Document.of, [*turkish, cases["html"]["text"], *german(), *["This is the heat pump."] * 200]
    )
    outcomes = train_each(documents, tmp_path, topics=5, categories=False)
    assert [(it.language, it.documents, it.reason[:32]) for it in outcomes] == [
        ("de", 220, ""),
        ("tr", 210, "spaCy has no pipeline for it"),
        ("en", 201, "The corpus is too small to help:"),
    ]
    model = Model.load(tmp_path / "de")
    assert model.id == outcomes[0].model.id
    assert model.info["tagger_agreement"] > 0.95
    texts = [cases["german"]["text"], cases["html"]["text"], cases["chinese"]["text"]]
    bridge, pump, chinese = Extractor(["bundled", model]).analyze(map(Document.of, texts))
    assert bridge.model == model.id
    assert {"brücke", "stadt"} <= {phrase.key for phrase in bridge.keyphrases[:5]}
    assert (pump.model, pump.keyphrases[0].key) == (Model.bundled().id, "heat pump")
    assert chinese.status == Status.UNSUPPORTED_LANGUAGE
    both = Extractor(["bundled", model])
    assert [both.only(language).key("pumps") for language in both.languages] == ["pump", "pumps"]
    assert both.only("de").fingerprint == Extractor(model).fingerprint != both.fingerprint
    assert Extractor(model).analyze([Document.of(texts[1])])[0].status == Status.UNSUPPORTED_LANGUAGE


@pytest.mark.usefixtures("spacy_models")
def test_another_pipeline_teaches_english_a_tagger_of_its_own(news, tmp_path, cases):
    texts = [text[:500] for text in news]
    model = train(map(Document.of, texts), tmp_path / "en", pipeline="en_core_web_sm", topics=5)
    assert model.info["tagger_agreement"] > 0.95
    assert not np.array_equal(model.analyzer.tagger, Model.bundled().analyzer.tagger)
    assert Extractor(model).extract(cases["html"]["text"])[0].key == "heat pump"
