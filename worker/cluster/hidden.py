"""The hidden indices in which we keep models and ads. Nothing is written to one that lacks our mark."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from worker.cluster.gateway import Cluster, path
from worker.errors import NotFoundError, RequestError, UnsafeError

_SETTINGS = {"index.hidden": True, "number_of_shards": 1, "auto_expand_replicas": "0-1"}


@dataclass(frozen=True, kw_only=True)
class HiddenIndex:
    """A kind of hidden index. The user chooses its name."""

    description: str
    """For messages, as in "a model registry"."""
    setting: str
    """The variable that names it."""
    mark: str
    """The key of the mapping's `_meta` that holds its format."""
    format: int
    properties: Mapping[str, Any]

    def exists(self, cluster: Cluster, name: str) -> bool:
        """Raises UnsafeError for an index that is not of this kind, or is too new."""
        try:
            indices = cluster.request("GET", path(name, "_mapping"))
        except NotFoundError:
            return False
        formats = [index["mappings"].get("_meta", {}).get(self.mark) for index in indices.values()]
        self.check_format(name, formats[0] if len(formats) == 1 else None)
        return True

    def create(self, cluster: Cluster, name: str) -> None:
        """Create it, unless it exists."""
        if self.exists(cluster, name):
            return
        cluster.refuse_serverless()
        mappings = {"_meta": {self.mark: self.format}, "dynamic": False, "properties": self.properties}
        try:
            cluster.request("PUT", path(name), {"settings": _SETTINGS, "mappings": mappings})
        except RequestError as error:
            if error.kind != "resource_already_exists_exception" or not self.exists(cluster, name):
                raise

    def check_format(self, name: str, found: object) -> None:
        if not isinstance(found, int):
            raise UnsafeError(f"{name} is not {self.description}: set {self.setting} to an unused name")
        if found > self.format:
            raise UnsafeError(
                f"{name} has format {found}, but this release reads {self.format}: upgrade kp-enrich"
            )
