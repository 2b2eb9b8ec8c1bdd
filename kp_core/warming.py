"""Runs each kernel once, so that no request waits for one and processes forked later share them.

The first time, that compiles them. numba compiles on one core, so a second process then takes the ranking.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np

from kp_core.analysis.batch import Batch
from kp_core.analysis.characters import encode
from kp_core.analysis.lists import NO_LISTS
from kp_core.analysis.tokens import TOKEN
from kp_core.categories import Taxonomy
from kp_core.categories.categorizer import Categorizer
from kp_core.categories.vectors import DIMENSIONS
from kp_core.compiled import awaits_compiling
from kp_core.documents import Document
from kp_core.engine import Engine
from kp_core.facets.curating import phrase_keys
from kp_core.facets.labels import guess_labels
from kp_core.model import FacetWeights, Model, Scorer
from kp_core.options import Options
from kp_core.ranking.inputs import Settings
from kp_core.ranking.pipeline import Tables, rank
from kp_core.text.boilerplate import NO_BOILERPLATE, blank
from kp_core.text.cleaning import clean_parts

_COLLECT_EVERY = 300_000
"""Objects. The compiler makes millions, and by default spends a tenth of its time on collecting them."""


@lru_cache(maxsize=1)
def load_kernels(model: Model) -> None:
    """Those that extraction and typed phrases need."""
    document = Document.of("kernel é\n")
    with _collecting_seldom():
        with _ranking_compiled_beside():
            blank("kernel", NO_BOILERPLATE)
            plain, categorizer = clean_parts(document), Categorizer(Taxonomy.iab(), (), 1)
            engine = Engine(model, Scorer.bundled(), Options(), categorizer)
            engine.typist.compile_lists(["kernel"], {}, [])
            phrase_keys(engine.analyze(["kernel"]))
            guess_labels(["kernel"], model.analyzer.lexicon, model.vocabulary.casings)
        engine.extract([document], [plain], facets=True, offsets=True)


def compile_ranking() -> None:
    """Rank a batch of no texts, which needs no other kernel."""
    model, none, start = Model.bundled(), np.zeros(0, np.int64), np.zeros(1, np.int64)
    lexicon, _, vectors, *_ = model.analyzer
    scorer, facets = Scorer.bundled().weights, (model.vocabulary.tables, FacetWeights.bundled().table)
    tables = Tables(lexicon, vectors, model.corpus, scorer, NO_LISTS.spellings, *facets)
    batch = Batch(encode(" "), start, np.zeros(0, TOKEN), start, np.zeros(0))
    with _collecting_seldom():
        rank(batch, none, np.zeros((0, DIMENSIONS), np.int8), tables, Settings.of(Options()))


@contextmanager
def _ranking_compiled_beside() -> Iterator[None]:
    """If the other process fails, this one compiles the ranking when it first needs it."""
    is_python = Path(sys.executable or "").name.startswith("python")  # Not a program that embeds it.
    if not is_python or (os.cpu_count() or 1) < 2 or not awaits_compiling(rank):
        yield
        return
    command = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.compile_ranking()"]
    environment, null = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdin=null, stdout=null, stderr=null) as process:
        try:
            yield
            process.wait()
        finally:
            process.kill()


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(_COLLECT_EVERY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
