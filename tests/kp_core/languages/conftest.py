import tomllib
from functools import cache
from pathlib import Path

import pytest

from kp_core import Extractor
from kp_core.facets.vocabulary import Vocabulary
from kp_core.model import Model
from kp_core.training import multilingual, vocabulary
from kp_core.training.language import find_teacher, learn_language
from tests.support.tools import pipelines_folder

TEXTS = tomllib.loads(Path(__file__).with_name("texts.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def texts():
    return TEXTS


@pytest.fixture(scope="session")
def model_of(spacy_models, tmp_path_factory):
    """A language's model, which learnt to read from a few sentences and borrows the English statistics."""

    @cache
    def learn(language):
        lessons = TEXTS[language].splitlines() * 10
        with pytest.MonkeyPatch.context() as patch:
            if language not in ("de", "zh", "ja"):  # conda-forge has few of the small pipelines.
                patch.syspath_prepend(pipelines_folder(f"{language}_core_news_md"))
            patch.setattr(vocabulary, "LEAST_FREQUENCY", 32)  # A tenth of the words, in a tenth of the time.
            patch.setattr(multilingual, "ENGLISH_WORDS", 1200)
            patch.setattr(multilingual, "MOST_WORDS", 2000)
            categories = language == "de"  # The encoder is slow, and one language shows that it works.
            analyzer, info = learn_language(lessons, find_teacher(language), categories, 0, lambda *_: None)
        folder = tmp_path_factory.mktemp(language) / "model"
        return Model.save(
            folder, info | {"documents": 200}, analyzer, Model.bundled().corpus, Vocabulary.empty()
        )

    return learn


@pytest.fixture(scope="session")
def reader_of(model_of):
    return cache(lambda language: Extractor(model_of(language), top=100))
