from collections import defaultdict
from random import Random

import pytest

from kp_core import Document
from kp_core.facets.labels import guess_labels
from kp_core.model import Model


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The iPhone sells well. Reviewers like the iPhone.", "iPhone"),
        ("IPHONE SALES SOAR\n\nMy iphone broke, so I bought another iphone.", "iPhone"),
        ("The WHO warned of cholera. Doctors trust the WHO.", "WHO"),
        ("Floods hit New South Wales. Towns in New South Wales are cut off.", "New South Wales"),
        ("Heat Pumps Are Coming\n\nHeat pumps replace boilers.", "heat pump"),
        ("We moved to PostgreSQL. Now postgresql holds the orders.", "PostgreSQL"),
    ],
)
def test_a_label_is_how_people_write_the_value(analyze, text, label):
    assert label in analyze(text).facet_labels


@pytest.mark.parametrize(
    "label",
    [
        "Zorblax",
        "Zorblax Baker",
        "Bank of Zorblax",
        "Zorblax's Garden",
        "XKQ sensor",
        "NASA gearbox",
        "gearbox oil",
        "é",
        "é'",
    ],
)
def test_an_unknown_value_gets_a_label_from_its_words(label):
    model = Model.bundled()
    [guess] = guess_labels([label.lower()], model.analyzer.lexicon, model.vocabulary.casings)
    assert guess == label or (len(label) < 3 and guess.lower() == label)


def test_a_value_has_one_label_however_documents_write_it(extractor, news):
    draws, labels = Random(0), defaultdict(set)
    texts = [*news, *(draws.choice([str.lower, str.upper, str.title])(text) for text in news)]
    for found in extractor.analyze(map(Document.of, texts)):
        assert len(set(found.facets)) == len(found.facets) <= 10
        for value, label in zip(found.facets, found.facet_labels, strict=True):
            labels[value].add(label)
    assert len(labels) > 1000
    assert {value: own for value, own in labels.items() if len(own) > 1} == {}
