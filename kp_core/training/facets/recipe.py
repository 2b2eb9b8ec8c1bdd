"""The part of the recipe that fits the facet model, and learns the bundled model's vocabulary."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kp_core.analysis.batch import TYPED, analyze
from kp_core.documents import Document
from kp_core.facets.curating import phrase_keys
from kp_core.facets.labels import NO_CASINGS, casing_table
from kp_core.facets.vocabulary import Vocabulary
from kp_core.languages.english.synonyms import synonyms
from kp_core.languages.english.wordnet import WordNet
from kp_core.model import Analyzer, FacetWeights
from kp_core.ranking.inputs import Corpus
from kp_core.ranking.meaning import UNIT
from kp_core.ranking.uses import AS_ADJECTIVE
from kp_core.tables import text_hash
from kp_core.text.cleaning import clean_parts
from kp_core.text.edits import BREAK
from kp_core.training.corpora import records
from kp_core.training.facets import fitting
from kp_core.training.facets.learning import casings_of, generalise, variant_groups
from kp_core.training.facets.study import Sample, Study
from kp_core.training.sampling import SAMPLE_CHARACTERS
from kp_core.training.trainer import learn_corpus

GENERAL = "wikipedia"
_OTHERS = ("headlines", "inspec", "500n", "duc2001", "semeval2010")
_ABOUT = {"inspec": 20_000, "duc2001": 15_000, "500n": 4000}
_AGREEMENT = {"headlines": 3000, GENERAL: 3000, "500n": 1000}
"""The corpora with keyphrases, and those with subjects, each with the weight of its examples in all."""
_LEAST_WEB_SHARE = 1.5e-8
"""Rarer spellings are mostly model numbers and user names."""


class Corpora:
    """The recipe's corpora without their `test` splits, each studied as `train` would."""

    def __init__(self, data: Path, analyzer: Analyzer, corpus: Corpus, wordnet: WordNet) -> None:
        """`corpus` is what the bundled model has learnt from the general one."""
        self.records = {
            name: [it for it in records(data, name) if it.get("split") != "test"]
            for name in (GENERAL, *_OTHERS)
        }
        general = Sample(_texts(self.records[GENERAL]), analyzer, corpus)
        self.studies = {GENERAL: Study(general, [*_synonym_keys(wordnet, analyzer)], is_general=True)}
        known = variant_groups(self.studies[GENERAL].vocabulary(FacetWeights({}, {}, {}), NO_CASINGS))
        for name in _OTHERS:
            texts = _texts(self.records[name])
            if name == "semeval2010":  # Its papers are too few to train on, but their parts are not.
                texts = [BREAK + text[at : at + 2000] for text in texts for at in range(0, len(text), 2000)]
            own = (
                corpus
                if name == "duc2001"
                else learn_corpus(texts, analyzer, "en", 100, 0, lambda *_: None)[0]
            )
            self.studies[name] = Study(Sample(texts, analyzer, own), known)

    def fit(self) -> FacetWeights:
        """Fitness first, since it weighs the examples of the other two."""
        weights = FacetWeights({}, {}, fitting.fit(fitting.fitness_examples(self.studies)))
        own = {name: study.vocabulary(weights, NO_CASINGS) for name, study in self.studies.items()}
        uses = {
            name: fitting.Uses.of(self.studies[name].sample, own[name]) for name in {*_ABOUT, *_AGREEMENT}
        }
        examples = []
        for name, share in _ABOUT.items():
            untrained = replace(self.studies[name].sample, corpus=self.studies[GENERAL].sample.corpus)
            for found in (uses[name], fitting.Uses.of(untrained, own[GENERAL])):
                examples.append(
                    fitting.about_examples(found, [it["keyphrases"] for it in self.records[name]], share)
                )
        about = fitting.fit(examples, own_biases=True)
        examples = [
            fitting.agreement_examples(uses[name], [*map(_subjects, self.records[name])], about, share)
            for name, share in _AGREEMENT.items()
        ]
        return replace(weights, about=about, agreement=fitting.fit(examples, own_biases=True))

    def vocabulary(self, weights: FacetWeights, web: Mapping[str, float]) -> Vocabulary:
        """The general one. `web` has the share of each word, as it is written, among those of the web."""
        study = self.studies[GENERAL]
        texts = [
            text for name in ("inspec", "headlines", GENERAL) for text in self.studies[name].sample.texts
        ]
        casings = casings_of(texts, study.sample.analyzer, casing_table(_web_casings(web)))
        return generalise(study, study.vocabulary(weights, casings), weights)


def _texts(corpus: list[dict[str, Any]]) -> list[str]:
    parts = (clean_parts(Document.of(it["text"], it["title"])) for it in corpus)
    return [BREAK.join(own)[:SAMPLE_CHARACTERS] for own in parts]


def _subjects(record: dict[str, Any]) -> list[str]:
    return record["subjects"] if "subjects" in record else [record.get("section") or record["category"]]


def _synonym_keys(wordnet: WordNet, analyzer: Analyzer) -> Iterator[list[int]]:
    lexicon, tagger, vectors, *_ = analyzer
    rows = dict(lexicon.words[["key", "vector"]].tolist())

    def cosine(*words: str) -> float:
        one, other = (vectors[rows.get(text_hash(word), 0)] / UNIT for word in words)
        return float(one @ other)

    for nouns, adjectives in synonyms(wordnet, cosine):
        keys = phrase_keys(analyze([*nouns, *adjectives], lexicon, tagger, modes=TYPED))
        keys[len(nouns) :] += AS_ADJECTIVE
        yield keys.tolist()


def _web_casings(web: Mapping[str, float]) -> Iterator[str]:
    """Forums often write names in lower case, so that spelling counts for less."""
    forms: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for form, share in web.items():
        if form.isalnum() and len(form) > 1:
            forms[form.lower()][form] = share
    for word, shares in forms.items():
        usual = max(shares, key=lambda form: shares[form] * (0.4 if form == word else 1))
        is_shouted = usual.isupper() and len(word) > 6
        if usual[1:] != word[1:] and not is_shouted and shares[usual] >= _LEAST_WEB_SHARE:
            yield usual
