"""Which models a process should use now."""

import logging
import math
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kp_core import KpError
from kp_core.errors import ModelError
from worker.cluster.gateway import Cluster
from worker.errors import AccessError, RetryError
from worker.models.copies import local_copy
from worker.models.registry import BUNDLED, Registry
from worker.settings import IndexSettings, Settings

if TYPE_CHECKING:
    from kp_core.model import Model

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_PATIENCE_SECONDS = 0.5
_RETRY_REFUSED_SECONDS = 30.0


class _Answer(NamedTuple):
    models: tuple["Model", ...]
    expires: float


class ActiveModels:
    """Follows activations without a restart. Thread-safe, and holds no connection, so it survives a fork."""

    def __init__(self, settings: Settings, *, in_background: bool = False) -> None:
        """With `in_background`, a thread asks the registry, so a slow cluster holds no caller up for long."""
        self._cache, self._in_background = settings.model_cache, in_background
        self._lock = threading.Lock()
        self._folders: dict[Path, Model] = {}
        self._answers: dict[str, _Answer] = {}
        self._polls: dict[str, tuple[threading.Thread, float]] = {}
        self._refused: dict[str, float] = {}
        self._troubles: dict[str, str] = {}

    def current(self, cluster: Cluster, index: IndexSettings, *, fresh: bool = False) -> tuple["Model", ...]:
        """One model a language: the index's own folders, or else the active ones and the bundled English.

        The answer may be a second old, unless `fresh`. Where the active model is damaged or too new, the
        one before it serves. Raises RetryError only if the registry has never answered, or if `fresh`.
        """
        from kp_core.model import Model

        if index.model:
            with self._lock:
                self._folders |= {f: Model.load(f) for f in index.model if f not in self._folders}
                return tuple(self._folders[folder] for folder in index.model)
        name = index.model_index
        known = self._answers.get(name)
        if fresh or not known or time.monotonic() >= known.expires:
            if known and self._in_background and not fresh:
                self._poll_in_background(cluster, name)
            else:
                self._poll(cluster, name, must_answer=fresh or not known)
        return self._answers[name].models

    def _poll_in_background(self, cluster: Cluster, name: str) -> None:
        """Start a poll unless one is under way, and wait for it only while it is young."""
        with self._lock:
            if name not in self._polls or not self._polls[name][0].is_alive():
                thread = threading.Thread(target=self._poll, args=(cluster, name), daemon=True)
                thread.start()
                self._polls[name] = thread, time.monotonic() + _PATIENCE_SECONDS
            thread, patient_until = self._polls[name]
        thread.join(max(0, patient_until - time.monotonic()))

    def _poll(self, cluster: Cluster, name: str, *, must_answer: bool = False) -> None:
        from kp_core.model import Model

        known = self._answers.get(name)
        models = known.models if known else (Model.bundled(),)
        started, pause = time.monotonic(), _POLL_SECONDS
        try:
            models = self._resolve(Registry(cluster, name), models)
            self._troubles.pop(name, None)
        except KpError as error:
            if isinstance(error, RetryError) and must_answer:
                raise
            if self._troubles.get(name) != str(error):
                log.warning("Cannot tell which models are active, so the current ones serve: %s", error)
            self._troubles[name] = str(error)
            if isinstance(error, AccessError):  # Each denial is a line in the cluster's audit log.
                pause = _RETRY_REFUSED_SECONDS
        self._answers[name] = _Answer(models, started + pause)

    def _resolve(self, registry: Registry, serving: tuple["Model", ...]) -> tuple["Model", ...]:
        history = registry.history()
        history["en"] = [BUNDLED, *history.get("en", [])]
        loaded = {model.id: model for model in serving}
        models = []
        for language in sorted(history, key=lambda language: (language != "en", language)):
            usable = (loaded.get(each) or self._load(registry, each) for each in reversed(history[language]))
            if model := next((model for model in usable if model and model.language == language), None):
                models.append(loaded.get(model.id, model))
                if model.id not in loaded:
                    log.info("Using the model %s for the language %s", model.id, language)
        return tuple(models)

    def _load(self, registry: Registry, model_id: str) -> "Model | None":
        from kp_core.languages import profile_of, segmenter_of
        from kp_core.model import Model

        if model_id == BUNDLED:
            return Model.bundled()
        if time.monotonic() - self._refused.get(model_id, -math.inf) < _RETRY_REFUSED_SECONDS:
            return None
        try:
            model = local_copy(registry, model_id, self._cache)
            if profile_of(model.language).segmenter:
                segmenter_of(model.language)  # If it is not installed, the other languages must go on.
            return model
        except ModelError as error:
            log.error("Refused the active model, so the one before it serves: %s", error)
            self._refused[model_id] = time.monotonic()
            return None
