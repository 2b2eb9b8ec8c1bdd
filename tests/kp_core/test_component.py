import spacy
from spacy.tokens import Doc

TEXT = "Heat pumps are efficient. A heat pump needs little electricity, unlike a gas boiler."


def test_spacy_finds_the_component_and_it_agrees_with_the_library(extractor):
    nlp = spacy.blank("en")
    nlp.add_pipe("kp_enrich", config={"options": {"top": 2}})
    doc, empty = nlp.pipe([TEXT, ""])
    assert [phrase[:3] for phrase in doc._.keyphrases] == extractor.extract(TEXT)[:2]
    assert [chunk.text for chunk in doc._.keyphrases[0].chunks] == ["Heat pumps", "heat pump"]
    assert (doc._.sensitive, empty._.sensitive) == ([], None) and doc._.categories
    assert (doc._.facets[0], empty._.keyphrases) == ("heat pump", [])
    assert Doc(nlp.vocab).from_bytes(nlp(TEXT).to_bytes())._.keyphrases[0].key == "heat pump"
