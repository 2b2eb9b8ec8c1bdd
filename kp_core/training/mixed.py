"""Training on a corpus in several languages: a model for each."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kp_core.documents import Document, language_code
from kp_core.errors import ModelError
from kp_core.model import Model
from kp_core.training import sampling
from kp_core.training.progress import Progress
from kp_core.training.trainer import LEAST_DOCUMENTS, SmallCorpusError, Training, fit

if TYPE_CHECKING:
    from kp_core.analysis.teacher import Teacher
    from kp_core.languages.segmenter import Segmenter


class Outcome(NamedTuple):
    """How many documents were read in a language, and its model or why it has none."""

    language: str
    documents: int
    model: Model | None
    reason: str = ""


def train_each(
    documents: Iterable[Document],
    folder: str | os.PathLike[str],
    *,
    languages: Sequence[str] = (),
    topics: int = 100,
    seed: int = 0,
    sample: int = 20_000,
    categories: bool = True,
    progress: Progress = lambda *_: None,
) -> list[Outcome]:
    """`train` for each of some languages, or for all that the documents have, commonest first.

    Each model is a folder inside `folder`, named by its language. A language with too few documents or no
    spaCy pipeline gets none. Before any training, raises ModelError with all that has to be installed.
    """
    from kp_core.analysis.teacher import PIPELINE_LANGUAGES  # spaCy is slow to import.

    training = Training(topics, seed, categories, progress)
    training.check(sample, Path(folder))
    codes = [language_code(language) or language for language in languages]
    _find_teachers(codes)
    samples = sampling.draw(documents, codes, sample, seed, progress)
    large = [language for language, own in samples.items() if own.seen >= LEAST_DOCUMENTS]
    teachers = _find_teachers([language for language in large if language in PIPELINE_LANGUAGES])
    outcomes = []
    for language, own in samples.items():
        model, reason = None, ""
        if language not in large:
            reason = f"It needs {LEAST_DOCUMENTS} documents"
        elif language not in teachers:
            reason = "spaCy has no pipeline for it"
        else:
            named = training._replace(progress=_naming(language, progress))
            try:
                model = fit(own.shuffled(), teachers[language], Path(folder, language), named)
            except SmallCorpusError as error:
                reason = str(error)
        outcomes.append(Outcome(language, own.seen, model, reason))
    return outcomes


def _find_teachers(languages: Sequence[str]) -> dict[str, "Teacher | Segmenter | None"]:
    from kp_core.training.language import find_teacher

    teachers, missing = {}, []
    for language in languages:
        try:
            teachers[language] = None if language == Model.bundled().language else find_teacher(language)
        except ModelError as error:
            missing.append(f"{error}. ")
    if missing:
        others = f"Or leave those out, with --language {','.join(teachers)}" if teachers else ""
        raise ModelError(
            f"Nothing was trained, since some languages have no teacher. {''.join(missing)}{others}"
        )
    return teachers


def _naming(language: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{language}: {stage}", done, total)
