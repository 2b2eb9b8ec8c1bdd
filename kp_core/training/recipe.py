"""The recipe of the bundled English model and of the phrase scorer.

    python -m kp_core.training.recipe DATA WORDNET WORK

DATA holds the corpora that docs/quality.md lists, and WORDNET the database of WordNet 3.0. The model is
written to WORK/en, the facet model to WORK/facets.json and the scorer to WORK/scorer.json. WORK also keeps
what the teachers said, which takes most of the time; and if it has the model already, only the scorer is
fitted again.

The scorer is supervised: it is fitted on the `train` and `dev` splits of the labelled corpora, never on
`test`. Of the three corpora that F1 is reported on, the model sees only the text of Inspec's `train` split.
"""

import gzip
import hashlib
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import wordfreq

from kp_core.analysis import tags
from kp_core.analysis.lexicon import Lexicon
from kp_core.analysis.teacher import load_teacher
from kp_core.compiled import Array
from kp_core.documents import Fields
from kp_core.engine import Engine
from kp_core.languages.english.dictionary import add_dictionary, web_shares
from kp_core.languages.english.products import product_titles
from kp_core.languages.english.weak_words import add_weak_words
from kp_core.languages.english.wordnet import WordNet
from kp_core.model import Analyzer, Model, Scorer
from kp_core.options import Options
from kp_core.text.edits import BREAK
from kp_core.training import distillation, scorer, topics, vectors, vocabulary
from kp_core.training.corpora import SOURCES, labelled, records
from kp_core.training.entries import add_entries
from kp_core.training.facets.recipe import Corpora
from kp_core.training.lessons import Lesson
from kp_core.training.topicality import add_topicality
from kp_core.training.trainer import draw_sample, learn_corpus

TRANSFORMER, LARGE = "en_core_web_trf", "en_core_web_lg"
"""The teachers. Only the transformer reads headlines well, and it is ten times slower."""
_LESSON_TEXTS = 500
_PRODUCT_TITLES = 60_000


def fit_scorer(data: Path, model: Model) -> Scorer:
    """The scorer for a model's features."""
    engine = Engine(model, Scorer.bundled(), Options())
    examples = [scorer.collect(engine, labelled(data, source)) for source in SOURCES]
    return scorer.fit(examples, [source.share for source in SOURCES])


def build_model(data: Path, wordnet: WordNet, work: Path) -> Model:
    """Learn the language from the teachers, then statistics and topics from Wikipedia, as `train` would."""
    analyzer, agreement = _learn_english(data, wordnet, work)
    texts = draw_sample(map(Fields().document, records(data, "wikipedia")), "en", 20_000, 0, _report)
    corpus, facts = learn_corpus(texts, analyzer, "en", 100, 0, _report)
    # The pipeline is the one that `analyzer="spacy"` loads.
    info = {
        "language": "en",
        "pipeline": "en_core_web_sm",
        "tagger_agreement": agreement,
        "tagger": "distilled",
    }
    _report("Fitting the facet model", 0, None)
    corpora = Corpora(data, analyzer, corpus, wordnet)
    weights = corpora.fit()
    weights.save(work / "facets.json")
    return Model.save(work / "en", info | facts, analyzer, corpus, corpora.vocabulary(weights, web_shares()))


def _learn_english(data: Path, wordnet: WordNet, work: Path) -> tuple[Analyzer, float]:
    """The analyzer, and how well its tagger agrees with the teachers on some held-out lessons."""
    draft = vocabulary.seed_draft("en")
    seed = draft.compile()
    headlines = [*_lessons(_texts(records(data, "headlines")), TRANSFORMER, seed, work)]
    wikipedia = [*_lessons(_texts(records(data, "wikipedia"), 5000), LARGE, seed, work)]
    news = _texts([record for record in records(data, "500n") if record["split"] == "dev"], 4000)
    abstracts = _texts([record for record in records(data, "inspec") if record["split"] == "train"])
    verbs = [synset for synset in wordnet.synsets.values() if synset.tag == tags.VERB]
    examples = [example[0].upper() + example[1:] for synset in verbs for example in synset.examples]
    tests = [headlines.pop(), wikipedia.pop()]
    hard = [*headlines, *_lessons(abstracts, TRANSFORMER, seed, work)]
    others = [*_lessons(news, TRANSFORMER, seed, work), *_lessons(examples, TRANSFORMER, seed, work)]
    lessons = [*hard, *others, *wikipedia]
    _report("Learning the lexicon", 0, None)
    encoded = _encoded([word for word in wordfreq.top_n_list("en", 90_000) if word.isalpha()], work)
    vocabulary.add_usage(draft, lessons)
    vocabulary.add_frequencies(draft)
    add_dictionary(draft, wordnet, encoded, partial(_encoded, work=work))
    add_entries(draft, lessons)
    table, words = vectors.add_vectors(draft, encoded)
    add_topicality(draft, lessons, table)
    add_weak_words(draft, wordnet, lessons)
    lexicon = draft.compile()
    _report("Distilling the tagger", 0, None)
    products = product_titles(draft, wordnet, _PRODUCT_TITLES, Random(0))
    tagger = distillation.distil([*lessons, *hard], lexicon, draft.profile, 0, products)  # Hard ones twice.
    _report("Learning the topic vectors", 0, None)
    openings = [*_texts(records(data, "headlines")), *_texts(records(data, "wikipedia"), 600)]
    second = _encoded(words, work, partial(vectors.encode_with, topics.SECOND_ENCODER), "second-encoder")
    topic_vectors = topics.topic_vectors(
        np.array([np.hstack([second[word], encoded[word]]) for word in words]), lexicon, openings
    )
    sensitive_words = topics.sensitive_table(topics.english_sensitive_words())
    analyzer = Analyzer(lexicon, tagger, table, topic_vectors, sensitive_words)
    return analyzer, round(distillation.agreement(tests, lexicon, tagger), 4)


def _lessons(texts: Sequence[str], pipeline: str, lexicon: Lexicon, work: Path) -> Iterator[Lesson]:
    for first in range(0, len(texts), _LESSON_TEXTS):
        part = texts[first : first + _LESSON_TEXTS]
        kept = work / f"{pipeline}-{_digest(part)}.json.gz"
        if not kept.exists():
            _report(f"Tagging with {pipeline}", first, len(texts))
            with import_module("torch").autocast("cpu") if pipeline == TRANSFORMER else nullcontext():
                kept.write_bytes(gzip.compress(json.dumps(load_teacher(pipeline).label(part)).encode(), 1))
        labels = json.loads(gzip.decompress(kept.read_bytes()))
        yield Lesson.of(part, [[tags.Label(*label) for label in own] for own in labels], lexicon)


def _encoded(
    words: list[str],
    work: Path,
    encode: Callable[[Sequence[str]], Array] = vectors.encode,
    name: str = "encoder",
) -> dict[str, Array]:
    kept = work / f"{name}-{_digest(words)}.npy"
    if not kept.exists():
        np.save(kept, encode(words))
    return dict(zip(words, np.load(kept), strict=True))


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def _texts(corpus: list[dict[str, Any]], characters: int | None = None) -> list[str]:
    return [f"{record['title']}{BREAK}{record['text']}"[:characters] for record in corpus]


def _report(stage: str, done: int, total: int | None) -> None:
    if done % 500 == 0 or done == total:
        print(stage, *([done, "of", total] if total else []), file=sys.stderr)


def main(data: Path, wordnet: Path, work: Path) -> None:
    """Build whatever WORK lacks."""
    work.mkdir(parents=True, exist_ok=True)
    model = Model.load(work / "en") if (work / "en").exists() else build_model(data, WordNet(wordnet), work)
    fit_scorer(data, model).save(work / "scorer.json")
    print(model.id)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
