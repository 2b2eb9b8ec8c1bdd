"""The extractor of each queue, kept in step with the active models."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import kp_core
from worker import jsonio
from worker.cluster import stored
from worker.cluster.gateway import Cluster
from worker.errors import RetryError
from worker.models import ActiveModels
from worker.settings import IndexSettings, Settings


class ActiveExtractor(NamedTuple):
    """An extractor, the IDs of its models, and what its stamps start with."""

    extractor: "kp_core.Extractor"
    models: list[str]
    recipe: str


class Extractors:
    """Holds no connection, so it survives a fork."""

    def __init__(self, settings: Settings, *, in_background: bool = False) -> None:
        self._models = ActiveModels(settings, in_background=in_background)
        self._active: dict[str, ActiveExtractor] = {}

    def current(self, cluster: Cluster, config: IndexSettings, *, fresh: bool = False) -> ActiveExtractor:
        """`fresh` rules out an answer from before the latest activation."""
        models = self._models.current(cluster, config, fresh=fresh)
        ids, known = [model.id for model in models], self._active.get(config.name)
        if known is None or known.models != ids:
            extractor = kp_core.Extractor(list(models), **config.keywords)
            known = self._active[config.name] = ActiveExtractor(
                extractor, ids, stored.recipe(extractor.fingerprint)
            )
        return known

    def configuration(self, cluster: Cluster, config: IndexSettings) -> str:
        """Load the queue's extractor, and hash what workers must share to store the same results.

        Activated models are left out, since all workers follow those by themselves.
        """
        with suppress(RetryError):
            self.current(cluster, config)
        models = list(self._models.current(cluster, config)) if config.model else None
        fingerprint = kp_core.Extractor(models, **config.keywords).fingerprint
        rest = repr(replace(config, url_field="", filter_fields=(), model=(), options=kp_core.Options()))
        return hashlib.sha256(jsonio.dumps([fingerprint, rest])).hexdigest()[:16]
