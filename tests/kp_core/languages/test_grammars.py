"""Phrases and keys in each language. The teachers are real, and the corpora are tiny."""

import random
import re
import sys

import pytest

from kp_core import Document, Extractor, Status
from kp_core.errors import ModelError
from kp_core.facets.labels import NO_CASINGS, guess_labels
from kp_core.languages import segmenter_of
from kp_core.training import train

KEYS = {
    "fr": {
        "taux d'intérêt": "taux d'intérêt",
        "réchauffement climatique": "réchauffement climatique",
        "Banque centrale européenne": "banque centrale européenne",
        "fortes précipitations": "forte précipitation",
        "Corée du Nord": "corée du nord",
        "Nations unies": "nations unies",
        "journaux régionaux": "journal régional",
        "nouveaux amis": "nouvel ami",
        "vacances scolaires": "vacances scolaires",
        "banques de données": "banque de données",
        "mots-clés": "mot-clé",
        "Emmanuel Macron": "emmanuel macron",
        "Dupont": "dupont",
        "parties": "partie",
        "outils spécialisés": "outil spécialisé",
        "cartes interactives": "carte interactive",
        "L'Oréal": "l'oréal",
    },
    "es": {
        "cambio climático": "cambio climático",
        "tarjetas de crédito": "tarjeta de crédito",
        "Estados Unidos": "estados unidos",
        "primeros pasos": "primer paso",
        "grandes empresas": "gran empresa",
        "elecciones generales": "elección general",
        "Banco de España": "banco de españa",
        "Julio Iglesias": "julio iglesias",
    },
    "pt": {
        "Coreia do Norte": "coreia do norte",
        "Rio de Janeiro": "rio de janeiro",
        "primeiros passos": "primeiro passo",
        "eleições presidenciais": "eleição presidencial",
        "cartões de crédito": "cartão de crédito",
    },
    "it": {
        "cambiamento climatico": "cambiamento climatico",
        "Banca d'Italia": "banca d'italia",
        "banche centrali": "banca centrale",
        "tassi di interesse": "tasso di interesse",
        "carte di credito": "carta di credito",
    },
    "de": {
        "Europäischen Union": "europäische union",
        "erneuerbare Energien": "erneuerbare energie",
        "Deutschen Bundestages": "deutscher bundestag",
        "Fahrzeugen": "fahrzeug",
        "Wiener Börse": "wiener börse",
        "alten Häusern": "altes haus",
        "kleinen Hund": "kleiner hund",
        "Angela Merkel": "angela merkel",
        "Richard von Weizsäcker": "richard von weizsäcker",
        "Vereinten Nationen": "vereinte nationen",
    },
    "nl": {
        "Europese Unie": "europese unie",
        "grote steden": "grote stad",
        "goedkope huizen": "goedkoop huis",
        "oude gebouw": "oud gebouw",
        "Vincent van Gogh": "vincent van gogh",
    },
    "pl": {
        "bankiem centralnym": "bank centralny",
        "stopy procentowe": "stopa procentowa",
        "Ministerstwo finansów": "ministerstwo finansów",
        "energii elektrycznej": "energia elektryczna",
    },
    "zh": {
        "房地产市场": "房地产市场",
        "Linux 系统": "linux系统",
        "学习工具": "学习工具",
        "机器学习": "机器学习",
    },
    "ja": {
        "不動産市場": "不動産市場",
        "再生可能エネルギー": "再生可能エネルギー",
        "Linux システム": "linuxシステム",
        "地球温暖化対策": "地球温暖化対策",
    },
}
NO_PHRASE = {
    "fr": r"mardi|novembre|octobre|^(corée|nord|président emmanuel.*|m\. .*|climatique.*|d.*intérêt)$",
    "es": r"lunes|marzo|abril|^(estados|unidos|presidente pedro.*)$",
    "pt": r"feira|outubro|^(coreia|norte|janeiro)$",
    "it": r"lunedì|marzo|^(l'|dell')|^italia$",
    "de": r"montag|\bmai\b|kanzlerin angela|zentralbank zinsen|lehrer bücher",
    "nl": r"maandag|maart|^gogh$",
    "pl": r"poniedziałek",
    "zh": r"周一|认为|总统特朗普|支持",
    "ja": r"月曜日|ため|こと|発表|便利|3年",
}


def mentions(extractor, text):
    """The key of each mention of a keyphrase, by its text, sentence by sentence."""
    sentences = re.split(r"(?<=[^M][.。])\s*", text)
    documents = [Document.of(sentence) for sentence in sentences]
    return {
        document.text[span.start : span.end]: span.key
        for document, result in zip(documents, extractor.analyze(documents, offsets=True), strict=True)
        for span in result.spans
    }


@pytest.mark.parametrize("language", KEYS)
def test_phrases_follow_the_grammar_and_have_grammatical_keys(language, reader_of, texts):
    found = mentions(reader_of(language), texts[language])
    assert {text: found.get(text) for text in KEYS[language]} == KEYS[language]
    assert not [text for text in found if re.search(NO_PHRASE[language], text.lower())]


@pytest.mark.parametrize("language", KEYS)
def test_a_typed_phrase_and_a_typed_key_find_the_documents_key(language, reader_of):
    for text, key in KEYS[language].items():
        for typed in (text, key):
            assert key in reader_of(language).possible_keys(typed)


@pytest.mark.parametrize(
    ("language", "typed", "key"),
    [
        ("fr", "grandes lignes", "grande ligne"),
        ("fr", "cartes de crédit", "carte de crédit"),
        ("fr", "taux d’intérêt", "taux d'intérêt"),
        ("es", "bicicletas eléctricas", "bicicleta eléctrica"),
        ("de", "Grundschulen", "grundschule"),
        ("de", "Quantenschulen", "quantenschule"),
        ("zh", "Linux系统", "linux系统"),
    ],
)
def test_words_that_the_corpus_lacks_inflect_by_analogy(language, typed, key, reader_of):
    assert reader_of(language).key(typed) == key


def test_an_elided_word_is_no_name_in_a_label(model_of):
    model, values = model_of("fr"), ["taux d'intérêt", "pouvoir d'achat"]
    assert guess_labels(values, model.analyzer.lexicon, NO_CASINGS) == values


def test_a_phrase_with_a_word_of_unknown_forms_is_left_whole(reader_of):
    assert reader_of("fr").key("voitures zorglubiennes") == "voitures zorglubiennes"


def test_the_grammar_of_a_language_without_a_profile_is_learnt(model_of):
    assert model_of("pl").info["grammar"] == ["own", "adjectives follow", "nouns follow", "declines"]


def test_the_users_lists_hold_in_other_languages(model_of, texts):
    options = {"blocked": ["voiture électrique"], "synonyms": {"aides publiques": "subvention"}, "top": 100}
    keys = {phrase.key for phrase in Extractor(model_of("fr"), **options).extract(texts["fr"])}
    assert "subvention" in keys
    assert not {"voiture électrique", "aide publique"} & keys


def test_each_document_goes_to_the_model_of_its_language(model_of, texts, cases):
    extractor = Extractor(["bundled", *map(model_of, KEYS)])
    lines = [("en", cases["html"]["text"])]
    lines += [(language, line) for language in KEYS for line in texts[language].splitlines()]
    results = extractor.analyze(Document.of(line) for _, line in lines)
    assert [(result.model[:2], result.status) for result in results] == [
        (code, Status.OK) for code, _ in lines
    ]


@pytest.mark.parametrize("language", ["fr", "de", "pl", "zh", "ja"])
def test_any_jumble_gives_keys_on_one_line_and_true_offsets(language, reader_of, texts):
    draws = random.Random(0)
    pieces = [
        *re.findall(r"\w{1,12}|\W", texts[language]),
        *"-'’.\n\0\ud800・…😀",
        "-\n",
        "de ",
        "A-B",
        "x" * 70,
    ]
    documents = [Document.of("".join(draws.choices(pieces, k=draws.randrange(120)))) for _ in range(300)]
    extractor = reader_of(language)
    for document, result in zip(documents, extractor.analyze(documents, offsets=True), strict=True):
        assert all(phrase.key and phrase.key == phrase.key.strip().lower() for phrase in result.keyphrases)
        assert all(0 <= span.start < span.end <= len(document.text) for span in result.spans)
    assert len(extractor.keys([document.text for document in documents])) == len(documents)


def test_a_missing_segmenter_is_named_with_its_extra(model_of, monkeypatch, tmp_path):
    model = model_of("zh")
    segmenter_of.cache_clear()
    monkeypatch.setitem(sys.modules, "rjieba", None)
    for attempt in (lambda: Extractor(model), lambda: train([], tmp_path / "zh", language="zh")):
        with pytest.raises(ModelError, match=re.escape("pip install 'kp-enrich[zh]'")):
            attempt()
