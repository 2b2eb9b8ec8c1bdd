import numpy as np
import pytest

from kp_core import Options
from kp_core.analysis import tags
from kp_core.engine import Engine
from kp_core.model import Model, Scorer

pytestmark = pytest.mark.usefixtures("spacy_models")


def test_the_fast_tagger_agrees_with_spacy_on_text_it_never_saw(news):
    fast, spacy = (
        Engine(Model.bundled(), Scorer.bundled(), Options(analyzer=name)).analyze(news[:25]).tokens["tag"]
        for name in ("fast", "spacy")
    )
    kinds = [np.isin(own, tags.NOUNS) + 2 * np.isin(own, tags.MODIFIERS) for own in (fast, spacy)]
    assert 0.97 < (kinds[0] == kinds[1]).mean() < 1


def test_spacy_is_selectable_behind_the_same_interface(extractor, cases):
    found = extractor.replace(analyzer="spacy").extract_many([cases["html"]["text"], "", "\ud800 🎉"])
    assert [[phrase.key for phrase in result][:1] for result in found] == [["heat pump"], [], []]
