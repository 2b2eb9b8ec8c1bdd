import pytest

from kp_core import Document, Status


@pytest.mark.parametrize(
    "text",
    [
        "Le gouvernement a annoncé une nouvelle réforme des retraites.",
        "El gobierno anunció una nueva reforma de las pensiones.",
        "De regering heeft een nieuwe hervorming aangekondigd.",
        "Hallitus ilmoitti uudesta eläkeuudistuksesta tiistaina Helsingissä.",
        "Neue Brücke für die Stadt",
        "Правительство объявило о новой реформе.",
        "政府は新しい年金改革を発表した。",
        "정부는 새로운 연금 개혁을 발표했다.",
        "أعلنت الحكومة عن إصلاح جديد",
    ],
)
def test_other_languages_get_a_status_and_no_junk(text, analyze, extractor):
    assert analyze(text).status == Status.UNSUPPORTED_LANGUAGE
    assert extractor.extract(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "kubectl nginx redis oom pod crashloop grafana",
        "Sony WH-1000XM5 Bose QC45 Sennheiser Momentum",
        "pls fix asap srv db conn err",
        "Los Angeles, Las Vegas, El Paso, Rio de Janeiro",
        "MIT die casting, no van",
        "Tokyo (東京) ramen guide",
        "Crème brûlée recipe",
    ],
)
def test_terse_english_is_english(text, analyze):
    assert analyze(text).status == Status.OK


@pytest.mark.parametrize(
    ("language", "status"),
    [
        ("EN-gb", "ok"),
        ("English", "ok"),
        ("?", "ok"),
        ("fr", "unsupported_language"),
        ("deu", "unsupported_language"),
    ],
)
def test_a_language_field_is_believed(language, status, extractor):
    assert extractor.analyze([Document.of("A heat pump.", language=language)])[0].status == status


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Coq au vin and tarte tatin for beginners", "ok"),
        ("Día de los Muertos parade returns to Ciudad de México", "ok"),
        ("Bayern München beat Borussia Mönchengladbach", "ok"),
        ("Il governo approva la nuova legge.", "unsupported_language"),
        ("Nieuwe brug over de rivier geopend", "unsupported_language"),
        ("Los precios suben otra vez", "unsupported_language"),
    ],
)
def test_short_texts_go_by_their_ordinary_words_not_their_names(text, status, analyze):
    assert analyze(text).status == status


def test_a_bilingual_text_gives_the_phrases_of_its_english_half(phrases):
    english = "The swimming pool will close for boiler repairs. Season tickets stay valid until the summer."
    german = "Das Schwimmbad wird wegen einer Reparatur geschlossen. Die Karten bleiben gültig."
    assert {"swimming pool", "boiler repairs"} <= phrases(f"{german}\n\n{english}") <= phrases(english)
