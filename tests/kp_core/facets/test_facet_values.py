from collections import Counter

import pytest

from kp_core import Document


def test_facets_are_the_concepts_inside_phrases(analyze):
    facets = analyze("President Barack Obama announced a new heat pump subsidy on Tuesday.").facets
    assert set(facets[:2]) == {"barack obama", "heat pump"}


@pytest.mark.parametrize(
    ("compound", "core"),
    [
        ("heat pump subsidy", "heat pump"),
        ("air source heat pump", "heat pump"),
        ("store credit card", "credit card"),
        ("credit card fraud", "credit card"),
        ("mortgage interest rate", "interest rate"),
        ("kitchen fire extinguisher", "fire extinguisher"),
        ("blood pressure monitor", "blood pressure"),
        ("rooftop solar panel installer", "solar panel"),
    ],
)
def test_a_compound_gives_the_known_pair_in_it_and_no_other(compound, core, analyze):
    facets = analyze(f"The {compound} is popular. We like the {compound}.").facets
    assert [value for value in facets if value.count(" ") == 1] == [core]


def test_a_name_that_the_model_never_saw_can_be_a_facet(analyze):
    facets = analyze(
        "Mr Smith said 40 percent of people used Zorblax last year. Zorblax is a database."
    ).facets
    assert "zorblax" in facets
    assert not {"mr", "mr smith", "percent", "people", "year", "last year"} & set(facets)


def test_facets_are_shared_more_than_keyphrases_are(extractor, news):
    results = extractor.analyze(map(Document.of, news))
    facets = Counter(value for result in results for value in result.facets)
    keys = Counter(phrase.key for result in results for phrase in result.keyphrases)
    assert sum(n for n in facets.values() if n >= 5) > 1.5 * sum(n for n in keys.values() if n >= 5)
