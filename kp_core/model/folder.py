"""A model on disk: one immutable folder of arrays and `model.json`, mapped so that processes share it."""

import hashlib
import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kp_core.compiled import Array
from kp_core.errors import ModelError
from kp_core.facets.vocabulary import FACETS, Vocabulary
from kp_core.model import format1
from kp_core.model.parts import (
    ANALYZER,
    BOILERPLATE,
    CORPUS,
    Analyzer,
    Layout,
    analyzer_of,
    corpus_of,
    syntax_of,
)
from kp_core.ranking.inputs import Corpus
from kp_core.text.boilerplate import NO_BOILERPLATE

FORMAT = 2
MANIFEST = "model.json"


@dataclass(frozen=True, eq=False)
class Model:
    """A verified model. Its `id` is a hash of everything in the folder."""

    id: str
    folder: Path
    info: dict[str, Any] = field(repr=False)
    """How it was trained: language, documents, spaCy pipeline, tagger agreement, the topics' words."""
    analyzer: Analyzer = field(repr=False)
    corpus: Corpus = field(repr=False)
    vocabulary: Vocabulary = field(repr=False)
    """Its facet values."""
    boilerplate: Array = field(repr=False, default_factory=lambda: NO_BOILERPLATE)
    """The sorted hashes of what recurs across its corpus; see `kp_core.text.boilerplate`."""

    @property
    def analyzer_id(self) -> str:
        """The ID of the model whose analyzer it uses. One that has none uses each release's bundled one."""
        return Model.bundled().id if _has_no_analyzer(self.info) else self.id

    @property
    def language(self) -> str:
        """A code such as `en`."""
        return str(self.info["language"])

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the same folder, rather than taking a copy of the arrays."""
        return Model.load, (self.folder,)

    @staticmethod
    @cache
    def bundled() -> "Model":
        """The English model that ships with the package."""
        return Model.load(Path(__file__).parent / "en")

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Model":
        """Verify a folder and map it. Raises ModelError if it is missing, damaged or too new.

        The name `bundled` stands for the bundled model, unless there is such a folder.
        """
        folder = Path(folder).expanduser()
        if folder.name == "bundled" and not folder.exists():
            return cls.bundled()
        if not (folder / MANIFEST).is_file():
            raise ModelError(
                f"{folder} is not a model: it has no {MANIFEST}. Make one with `kp-enrich train`"
            )
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise ModelError(
                    f"The model in {folder} has format {manifest['format']}, which is too new for this "
                    f"release (format {FORMAT}). Upgrade kp-enrich"
                )
            if manifest["id"] != _identify(manifest):
                raise ValueError(f"{MANIFEST} does not match its checksum")
            info = manifest["info"]
            corpus = corpus_of(_map(folder, manifest, CORPUS), int(info["documents"]))
            boilerplate = NO_BOILERPLATE
            if "boilerplate.npy" in manifest["files"]:
                boilerplate = _map(folder, manifest, BOILERPLATE)["boilerplate"]
            reads_as_bundled = _has_no_analyzer(info) or manifest["id"] == format1.BUNDLED_ID
            if reads_as_bundled:
                analyzer = cls.bundled().analyzer
            elif manifest["format"] == 1:
                arrays = format1.migrate(_map(folder, manifest, format1.LAYOUT), info["topics"])
                analyzer = analyzer_of(arrays, info["language"], 0)
            else:
                analyzer = analyzer_of(_map(folder, manifest, ANALYZER), info["language"], syntax_of(info))
            if "facet_forms.npy" in manifest["files"]:
                vocabulary = Vocabulary.load(_map(folder, manifest, FACETS))
            else:  # The first release learnt none.
                vocabulary = cls.bundled().vocabulary if reads_as_bundled else Vocabulary.empty()
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"The model in {folder} is damaged ({error}). Copy or train it again") from error
        return cls(manifest["id"], folder, info, analyzer, corpus, vocabulary, boilerplate)

    @classmethod
    def save(
        cls,
        folder: Path,
        info: dict[str, Any],
        analyzer: Analyzer,
        corpus: Corpus,
        vocabulary: Vocabulary,
        boilerplate: Array = NO_BOILERPLATE,
    ) -> "Model":
        """Write a new folder, whole or not at all, and load it."""
        arrays = {name: getattr(corpus, name) for name in CORPUS} | (
            {} if _has_no_analyzer(info) else analyzer.arrays()
        )
        arrays |= vocabulary.arrays()
        if len(boilerplate):
            arrays["boilerplate"] = boilerplate
        check_free(folder)
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                draft = Path(scratch, "model")
                draft.mkdir()
                for name, array in arrays.items():
                    np.save(draft / f"{name}.npy", array, allow_pickle=False)
                files = {path.name: _checksum(path) for path in sorted(draft.iterdir())}
                manifest = {"format": FORMAT, "info": info, "files": files}
                text = json.dumps({"id": _identify(manifest), **manifest}, indent=1, ensure_ascii=False)
                (draft / MANIFEST).write_text(text + "\n", encoding="utf-8")
                draft.replace(folder)
        except OSError as error:
            raise ModelError(f"Cannot write the model to {folder}: {error.strerror}") from error
        return cls.load(folder)


def check_free(folder: Path) -> None:
    """Refuse to write over anything: running workers may have a model mapped."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ModelError(f"{folder} already exists, and a model is never overwritten. Name a new folder")


def _identify(manifest: Mapping[str, Any]) -> str:
    content = json.dumps([manifest["format"], manifest["info"], manifest["files"]], sort_keys=True)
    return f"{manifest['info']['language']}-{hashlib.sha256(content.encode()).hexdigest()[:12]}"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _has_no_analyzer(info: Mapping[str, Any]) -> bool:
    return bool(info["tagger"] == "bundled")


def _map(folder: Path, manifest: Mapping[str, Any], layout: Layout) -> dict[str, Array]:
    arrays = {}
    for name, form in layout.items():
        path = folder / f"{name}.npy"
        if _checksum(path) != manifest["files"][path.name]:
            raise ValueError(f"{path.name} does not match its checksum")
        arrays[name] = array = np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
        if (array.dtype, array.shape[1:]) != form or not len(array) or not array.flags.c_contiguous:
            raise ValueError(f"{path.name} has the wrong type or shape")
    return arrays
