"""Fitting the phrase scorer to documents whose keyphrases people have chosen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kp_core.analysis.batch import Batch
from kp_core.analysis.characters import decode
from kp_core.analysis.keys import room_for, write_text
from kp_core.compiled import Array, kernel
from kp_core.documents import Document
from kp_core.engine import Engine
from kp_core.evaluation.keyphrases import stem
from kp_core.model import Scorer
from kp_core.ranking.evidence import gather
from kp_core.ranking.features import NAMES, ROWS, describe
from kp_core.ranking.inputs import Settings
from kp_core.ranking.pipeline import Tables
from kp_core.ranking.scoring import BIASES, HIDDEN, OUTPUTS
from kp_core.tables import frozen
from kp_core.text.cleaning import clean_parts
from kp_core.text.edits import BREAK

_STEPS = 4000
_BATCH = 1024
_RATE = 0.01
_DECAY = np.array([5e-3] + [1.5e-3] * (HIDDEN - 1), np.float32)
_LEAST = np.array([-np.inf] + [0] * (HIDDEN - 1), np.float32)


class Examples(NamedTuple):
    """The candidates of one labelled corpus."""

    features: Array
    """float32 [candidates, ROWS]."""
    chosen: Array
    """Whether each candidate is one of its document's keyphrases."""


def candidates_of(engine: Engine, document: Document) -> tuple[list[str], Array]:
    """The text of each candidate that the scorer would see, and their features as rows."""
    parts = clean_parts(document)
    features, lines = _describe(
        engine.analyze([BREAK.join(parts)]), len(parts[0]), engine.tables, engine.settings
    )
    texts = decode(lines).split("\n")[:-1]
    return texts, features.T[: len(texts)]


def collect(engine: Engine, documents: Sequence[tuple[Document, Sequence[str]]]) -> Examples:
    """The examples in some documents, each with its keyphrases."""
    features, chosen = [], []
    for document, keyphrases in documents:
        texts, rows = candidates_of(engine, document)
        wanted = {*map(stem, keyphrases)}
        features.append(rows)
        chosen += [stem(text) in wanted for text in texts]
    return Examples(np.concatenate(features), np.array(chosen))


def fit(
    corpora: Sequence[Examples], shares: Sequence[float], seed: int = 0, without: Sequence[str] = ()
) -> Scorer:
    """Minimise log loss by Adam, drawing from each corpus by its share.

    Each corpus has a bias of its own while fitting, so that no feature has to explain how generous its
    labellers were. The features named in `without` get no weight.
    """
    random = np.random.default_rng(seed)
    features, chosen = map(np.concatenate, zip(*corpora, strict=True))
    sizes = [len(corpus.chosen) for corpus in corpora]
    mean, scale = features.mean(axis=0), 1 / np.maximum(features.std(axis=0), 0.2)
    scale[[*map(NAMES.index, without), *range(len(NAMES), ROWS)]] = 0
    inputs = np.column_stack([(features - mean) * scale, np.ones(len(features))]).astype(np.float32)
    source = np.repeat(range(len(corpora)), sizes)
    # Where few candidates are chosen, it takes more of them to learn as much.
    odds = (np.divide(shares, sizes) / np.sqrt([corpus.chosen.mean() for corpus in corpora]))[source]
    weights = random.normal(0, 0.1, (ROWS + 2, HIDDEN)).astype(np.float32)
    weights[OUTPUTS, 0], biases = 1, np.zeros(len(corpora), np.float32)
    first, second = np.zeros_like(weights), np.zeros_like(weights)
    for step, rows in enumerate(random.choice(len(inputs), (_STEPS, _BATCH), p=odds / odds.sum()), 1):
        hidden = np.maximum(inputs[rows] @ weights[:OUTPUTS], _LEAST)
        errors = (expit(hidden @ weights[OUTPUTS] + biases[source[rows]]) - chosen[rows]) / _BATCH
        backward = np.outer(errors, weights[OUTPUTS]) * (hidden > _LEAST)
        gradient = np.vstack([inputs[rows].T @ backward, errors @ hidden]) + _DECAY * weights
        gradient[OUTPUTS, 0] = 0
        first += 0.1 * (gradient - first)
        second += 0.001 * (gradient**2 - second)
        rate = _RATE * (1 - step / _STEPS) * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        weights -= rate * first / (np.sqrt(second) + 1e-8)
        biases -= 100 * rate * np.bincount(source[rows], errors, len(corpora))
    weights[:ROWS] *= scale[:, None]  # The kernel takes features as they are.
    weights[BIASES] -= mean @ weights[:ROWS]
    weights[BIASES, 0] += np.average(biases, weights=shares)
    return Scorer(frozen(weights))


@kernel
def _describe(batch: Batch, title_length: int, tables: Tables, settings: Settings) -> tuple[Array, Array]:
    """For a batch of one text: the features of its shortlist, and a line for each candidate's text."""
    title_end = batch.offsets[0] + title_length
    evidence = gather(
        batch.chars, batch.tokens, title_end, tables.lexicon.entries, tables.vectors, tables.corpus, settings
    )
    room = end = 0
    for row in evidence.shortlist:
        candidate = evidence.candidates[row]
        room += room_for(batch.tokens[candidate.at : candidate.at + candidate.size], tables.spellings)
    lines = np.empty(room, np.uint32)
    for row in evidence.shortlist:
        candidate = evidence.candidates[row]
        end = write_text(batch.chars, batch.tokens[candidate.at : candidate.at + candidate.size], lines, end)
    return describe(evidence), lines[:end]
