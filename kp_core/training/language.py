"""Learning to read a language from a teacher: its grammar, lexicon and tagger."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis.tagger import ROWS
from kp_core.analysis.teacher import Teacher, default_pipeline, load_teacher
from kp_core.compiled import Array
from kp_core.errors import ModelError
from kp_core.languages import profile_of, segmenter_of
from kp_core.languages.segmenter import Segmenter
from kp_core.model import Analyzer, Model
from kp_core.tables import frozen
from kp_core.training import distillation, encoder, multilingual, vocabulary
from kp_core.training.draft import Draft
from kp_core.training.entries import add_entries
from kp_core.training.fixed_plurals import add_fixed_plurals
from kp_core.training.grammar import add_grammar
from kp_core.training.lessons import Lesson
from kp_core.training.morphology import add_morphology
from kp_core.training.progress import Progress, in_steps

_LESSON_CHARACTERS = 32_000_000
_UNLISTED = 1e-9
"""The share of a word that only the corpus has."""
_NOT_WANTED = "none were asked for, so its pages are unchecked"

_log = logging.getLogger("kp_core")


def find_teacher(language: str, pipeline: str | None = None) -> Teacher | Segmenter:
    """What labels a language's text. Raises ModelError, with the command to run, if it is not installed."""
    teacher = load_teacher(pipeline) if pipeline else None
    language = teacher.language if teacher else language
    if profile_of(language).segmenter:
        return segmenter_of(language)
    return teacher or load_teacher(default_pipeline(language))


def learn_language(
    texts: Sequence[str], teacher: Teacher | Segmenter, categories: bool, seed: int, progress: Progress
) -> tuple[Analyzer, dict[str, Any]]:
    """An analyzer, and the facts on it. A twentieth of the texts is the test of its tagger.

    With `categories` it also learns what words mean, if it can. Otherwise its documents stay unchecked.
    """
    texts = texts[: max(_LESSON_CHARACTERS * len(texts) // sum(map(len, texts)), 1)]
    draft = vocabulary.seed_draft(teacher.language)
    lexicon, held = draft.compile(), len(texts) // 20 if isinstance(teacher, Teacher) else 0
    tests, lessons = (
        [Lesson.of(part, teacher.label(part), lexicon) for part in in_steps(own, stage, progress)]
        for own, stage in ((texts[:held], "Tagging a test"), (texts[held:], "Tagging"))
    )
    info: dict[str, Any] = {"language": teacher.language, "pipeline": teacher.name}
    info["pipeline_licence"] = teacher.licence
    analyzer = Model.bundled().analyzer
    if draft.syntax:
        progress("Learning the words", 0, None)
        _learn_words(draft, lessons)
        meanings, info["categories"] = (
            _learn_meanings(draft, lessons, progress) if categories else ((), _NOT_WANTED)
        )
        analyzer = Analyzer(draft.compile(), frozen(np.zeros(ROWS, np.uint64)), *meanings)
        info["grammar"] = [name for name, flag in lx.SYNTAX_NAMES.items() if draft.syntax & flag]
    if isinstance(teacher, Segmenter):
        return analyzer, info | {"tagger": "segmenter"}
    progress("Distilling the tagger", 0, None)
    tagger = distillation.distil(lessons, analyzer.lexicon, draft.profile, seed)
    share = round(distillation.agreement(tests, analyzer.lexicon, tagger), 4)
    return analyzer._replace(tagger=tagger), info | {"tagger_agreement": share, "tagger": "distilled"}


def _learn_words(draft: Draft, lessons: Sequence[Lesson]) -> None:
    vocabulary.add_usage(draft, lessons)
    vocabulary.add_frequencies(draft)
    vocabulary.add_english_joiners(draft)
    if draft.syntax & lx.SEGMENTED:
        return
    vocabulary.add_dates(draft)
    if draft.profile.syntax is None:
        add_grammar(draft, lessons)
    add_morphology(draft, lessons, partial(_frequency, draft, vocabulary.shares_of(draft)))
    add_entries(draft, lessons)
    add_fixed_plurals(draft, lessons)


def _learn_meanings(
    draft: Draft, lessons: Sequence[Lesson], progress: Progress
) -> tuple[Sequence[Array], str]:
    """The analyzer's last fields, and for the report where they come from or why there are none."""
    progress("Loading the multilingual encoder", 0, None)
    try:
        teacher = encoder.encoder_for(draft.language)
    except ModelError as error:
        _log.warning("Pages in %r get no categories, and are unchecked for ads. %s", draft.language, error)
        return (), f"none, so its pages are unchecked. {error}"
    return multilingual.add_meanings(draft, lessons, teacher, progress), f"by {encoder.NAME}"


def _frequency(draft: Draft, shares: Mapping[str, float], text: str) -> float:
    """A word's share of all words, as a form of a noun or an adjective."""
    word = draft.get(text)
    return 0.0 if word.traits & lx.FUNCTION else shares.get(text, _UNLISTED * bool(word.uses))
