"""Training from start to end: sample, find boilerplate, learn the language, count, fit topics, save."""

import os
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kp_core.analysis.batch import analyze
from kp_core.analysis.typed import AS_COMMON, Typist
from kp_core.documents import Document, language_code
from kp_core.errors import ModelError, OptionError
from kp_core.extractor import Extractor
from kp_core.facets.vocabulary import Vocabulary
from kp_core.model import Analyzer, Model
from kp_core.model.folder import check_free
from kp_core.ranking.inputs import Corpus
from kp_core.text.boilerplate import blank
from kp_core.text.edits import BREAK
from kp_core.training import boilerplate, lda, sampling
from kp_core.training.facets.learning import learn_vocabulary
from kp_core.training.progress import Progress, in_steps
from kp_core.training.statistics import Census

if TYPE_CHECKING:
    from kp_core.analysis.teacher import Teacher
    from kp_core.languages.segmenter import Segmenter

LEAST_DOCUMENTS = 200
LEAST_WORDS = 500
MOST_TOPICS = 1000
_SAMPLE_DOCUMENTS, _SAMPLE_PHRASES = 8, 3


class SmallCorpusError(ModelError):
    """A corpus has too few documents or shared words for a model of it to help."""


class Training(NamedTuple):
    """The settings of a training run, which `train` describes."""

    topics: int
    seed: int
    categories: bool
    progress: Progress

    def check(self, sample: int, folder: Path) -> None:
        """Refuse before the work what would fail after it."""
        if not 2 <= self.topics <= MOST_TOPICS or sample < LEAST_DOCUMENTS or not 0 <= self.seed < 2**32:
            raise OptionError(
                f"Training takes 2 to {MOST_TOPICS} topics, a sample of {LEAST_DOCUMENTS} or more, "
                "and a seed of 0 or more"
            )
        check_free(folder)


def train(
    documents: Iterable[Document],
    folder: str | os.PathLike[str],
    *,
    language: str = "en",
    topics: int = 100,
    seed: int = 0,
    sample: int = 20_000,
    pipeline: str | None = None,
    categories: bool = True,
    progress: Progress = lambda *_: None,
) -> Model:
    """Train a model on a random sample of documents and save it in a new folder.

    English keeps the bundled lexicon and word vectors, and also the tagger unless `pipeline` names a spaCy
    pipeline to teach another. With `categories`, another language gets its word vectors from a multilingual
    encoder, which is downloaded. Raises ModelError for a corpus too small to help.
    """
    training = Training(topics, seed, categories, progress)
    training.check(sample, Path(folder))
    language, teacher = language_code(language) or language, None
    if language != Model.bundled().language or pipeline:
        from kp_core.training.language import find_teacher  # spaCy is slow to import.

        teacher = find_teacher(language, pipeline)
        language = teacher.language
    return fit(_draw(documents, language, sample, seed, progress), teacher, Path(folder), training)


def fit(
    documents: list[list[str]], teacher: "Teacher | Segmenter | None", folder: Path, training: Training
) -> Model:
    """The model of a sample, given the plain title and parts of each document. English needs no teacher."""
    (topics, seed, categories, progress), bundled = training, Model.bundled()
    texts, found = _without_boilerplate(documents, progress)
    if teacher:
        from kp_core.training.language import learn_language

        analyzer, info = learn_language(texts, teacher, categories, seed, progress)
    else:
        kept = {name: bundled.info[name] for name in ("language", "pipeline", "tagger_agreement")}
        analyzer, info = bundled.analyzer, kept | {"tagger": "bundled"}
    corpus, facts = learn_corpus(texts, analyzer, info["language"], topics, seed, progress)
    known = bundled.vocabulary if info["language"] == bundled.language else Vocabulary.empty()
    vocabulary, sidebar = learn_vocabulary(texts, analyzer, corpus, known, progress)
    info |= facts | boilerplate.report(found) | sidebar
    info["samples"] = _samples(Model("", folder, info, analyzer, corpus, vocabulary), texts)
    return Model.save(folder, info, analyzer, corpus, vocabulary, boilerplate.hashes(found))


def draw_sample(
    documents: Iterable[Document], language: str, size: int, seed: int, progress: Progress
) -> list[str]:
    """The plain text of up to `size` documents, in random order."""
    return [*map(BREAK.join, _draw(documents, language, size, seed, progress))]


def _draw(
    documents: Iterable[Document], language: str, size: int, seed: int, progress: Progress
) -> list[list[str]]:
    drawn = sampling.draw(documents, [language], size, seed, progress)[language].shuffled()
    _require(len(drawn), LEAST_DOCUMENTS, f"documents with text in the language {language!r}", language)
    return drawn


def _without_boilerplate(
    documents: list[list[str]], progress: Progress
) -> tuple[list[str], list[boilerplate.Segment]]:
    """The texts as extraction will read them, and their boilerplate."""
    progress("Finding boilerplate", 0, None)
    found = boilerplate.find_boilerplate(documents)
    hashes = boilerplate.hashes(found)
    return [BREAK.join(blank(part, hashes) for part in parts) for parts in documents], found


def _samples(model: Model, texts: Sequence[str]) -> list[list[str]]:
    """The text and key of the best phrases of a few documents, for a speaker of the language to judge."""
    found = Extractor(model, top=_SAMPLE_PHRASES).extract_many(texts[:_SAMPLE_DOCUMENTS])
    return [[*pair] for pair in dict.fromkeys(phrase[:2] for phrases in found for phrase in phrases)]


def take_census(texts: Sequence[str], analyzer: Analyzer, progress: Progress) -> Census:
    """Count the words and phrases of the texts that are in the analyzer's language."""
    census = Census()
    for part in in_steps(texts, "Counting", progress):
        census.add(analyze(part, analyzer.lexicon, analyzer.tagger))
    return census


def learn_corpus(
    texts: Sequence[str], analyzer: Analyzer, language: str, topics: int, seed: int, progress: Progress
) -> tuple[Corpus, dict[str, Any]]:
    """Statistics and topics, and the facts on them for `Model.info`."""
    census = take_census(texts, analyzer, progress)
    if census.foreign > len(census.bags):
        raise ModelError(
            f"Most of these documents are not in the language {language!r}. "
            "Name theirs with --language, or give --language auto"
        )
    _require(len(census.bags), max(LEAST_DOCUMENTS, topics), f"documents for {topics} topics", language)
    vocabulary = lda.choose_vocabulary(census)
    _require(len(vocabulary), LEAST_WORDS, "nouns and adjectives that documents share", language)
    done, total = count(1), len(census.bags) * lda.schedule(len(census.bags))[1]
    bags = lda.Bags(census.bags, vocabulary, lambda: progress("Fitting topics", next(done), total))
    fitted = lda.fit_lda(bags, topics, seed)
    spellings = [census.spellings[stem] for stem in vocabulary.tolist()]
    words = lda.top_words(fitted, Typist(analyzer.lexicon, analyzer.tagger).spell(spellings, AS_COMMON))
    facts = {"documents": len(bags), "vocabulary": len(vocabulary), "seed": seed, "topics": words}
    return lda.summarise(census, vocabulary, fitted), facts


def _require(found: int, least: int, what: str, language: str) -> None:
    if found < least:
        advice = "Use more documents, or keep the bundled model" if language == "en" else "Use more documents"
        raise SmallCorpusError(
            f"The corpus is too small to help: it needs {least} {what}, and has {found}. {advice}"
        )
