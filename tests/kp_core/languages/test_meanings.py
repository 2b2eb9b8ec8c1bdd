"""Categories, sensitive topics and ads in another language. The multilingual encoder is the real one."""

import numpy as np
import pytest

from kp_core import Document, Extractor
from kp_core.training import encoder
from kp_core.training.language import find_teacher, learn_language
from worker.queries import Ad
from worker.queries.ads.negatives import read_negatives
from worker.queries.ads.page import extracted_pages
from worker.queries.ads.relevance import Floors, fit
from worker.queries.ads.targeting import read_targeting
from worker.settings import Settings

SPORT = "Die Schule gewinnt das Spiel. Der Trainer lobt die Spieler, und die Fans im Stadion lieben Fußball."
CRIME = "Die Polizei sucht nach dem Mord einen Täter. Das Opfer wurde mit einer Waffe getötet."
MUSIC = "Die Band spielt im Konzert die Musik aus dem neuen Album, und das Publikum singt jedes Lied."


@pytest.fixture(scope="module")
def both(model_of):
    return Extractor(["bundled", model_of("de")])


def test_the_encoder_gives_translations_one_vector_whatever_their_batch():
    teacher = encoder.encoder_for("de")
    english = teacher.encode(["The dog barks.", "Interest rates rose.", "war"])
    others = teacher.encode(["Der Hund bellt.", "Les taux d'intérêt ont augmenté.", "战争"])
    assert np.array_equal(english @ others.T > 0.9, np.eye(3))
    assert teacher.encode(["war"])[0] == pytest.approx(english[2], abs=1e-5)


def test_german_pages_get_categories_and_sensitive_topics(both):
    sport, music, crime = both.analyze(map(Document.of, [SPORT, MUSIC, CRIME]))
    assert [it.categories[0].lineage[0].name for it in (sport, music)] == ["Sports", "Entertainment"]
    assert sport.sensitive == music.sensitive == []
    assert crime.sensitive[0].name.startswith("Crime")


def test_keywords_and_negatives_are_read_in_the_language_of_the_page(both):
    sport, music = extracted_pages([Document.of(SPORT), Document.of(MUSIC)], both)
    floors = Floors(Settings.relevance_floor, Settings.similarity_floor, Settings.sense_floor)
    ads = read_targeting([Ad("schools", ["[Schulen]"]), Ad("league", ["Sport Liga"])], sport.extractor)
    assert [[match.kind for match in fit(sport, ad, floors).matches] for ad in ads] == [
        ["exact"],
        ["related"],
    ]
    assert not any(fit(music, ad, floors).matches for ad in ads)
    [negatives] = read_negatives([["Konzerten"]], music.extractor)
    assert [negatives.found_in(page.text) for page in (sport, music)] == [None, "Konzerten"]


def test_a_model_without_meanings_leaves_its_pages_unchecked(model_of):
    [result] = Extractor(model_of("fr")).analyze(
        [Document.of("La police cherche le meurtrier de la victime.")]
    )
    assert result.keyphrases
    assert (result.categories, result.sensitive) == ([], None)


def test_training_goes_on_without_an_encoder_for_the_language(texts, monkeypatch, caplog):
    monkeypatch.setattr(encoder, "_LANGUAGES", {"en"})
    monkeypatch.setattr("kp_core.training.vocabulary.LEAST_FREQUENCY", 40)
    analyzer, info = learn_language(texts["zh"].splitlines(), find_teacher("zh"), True, 0, lambda *_: None)
    assert not analyzer.topic_vectors.any()
    assert "unchecked" in info["categories"]
    assert "does not know the language 'zh'" in caplog.text
