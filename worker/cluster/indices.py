"""What a configured name stands for: concrete indices, with the facts about each that matter to us."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from worker.cluster.gateway import Cluster, path
from worker.errors import RetryError
from worker.settings import IndexSettings

_BLOCKS = ("write", "read_only", "read_only_allow_delete", "read")
# Parameters that only Elasticsearch's `semantic_text` and OpenSearch's `semantic` fields have.
_SIGNS_OF_INFERENCE = ("inference_id", "raw_field_type")
_UNIT_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}


@dataclass(frozen=True)
class Index:
    """One concrete index, as it was a moment ago."""

    name: str
    settings: Mapping[str, Any]
    """Flat, as in `index.uuid`."""
    mappings: Mapping[str, Any]
    """The top-level options, and of the properties only ours and the signs of inference."""
    filter: Mapping[str, Any] | None = None
    """The filter of the configured alias, if it has one."""
    data_stream: str = ""
    """The one that it backs, if any."""
    aliases: Sequence[str] = ()

    @property
    def uuid(self) -> str:
        return str(self.settings.get("index.uuid", self.name))

    @property
    def history_id(self) -> str:
        """Changes when the index is re-created or restored, after which sequence numbers start afresh."""
        return f"{self.uuid}{self.settings.get('index.history.uuid', '')}"

    @property
    def shards(self) -> range:
        return range(int(self.settings.get("index.number_of_shards", 1)))

    @property
    def largest_page(self) -> int:
        """The most hits that one search can return."""
        return min(10_000, int(self.settings.get("index.max_result_window", 10_000)))

    @property
    def block(self) -> str | None:
        """Why it cannot be written to for now."""
        if self.is_on("index.verified_before_close"):
            return f"the index {self.name} is closed: open it"
        found = next((block for block in _BLOCKS if self.is_on(f"index.blocks.{block}")), None)
        return found and f"the index {self.name} has index.blocks.{found} set: lift the block"

    @property
    def has_inference(self) -> bool:
        """Whether it has a field that calls a model whenever a whole document is indexed."""
        return _has_inference(self.mappings)

    def is_on(self, setting: str) -> bool:
        return str(self.settings.get(setting)).lower() == "true"

    def seconds(self, setting: str, default: float) -> float:
        """A duration setting. Negative means never."""
        match = re.fullmatch(r"(-?[\d.]+)\s*([a-z]*)", str(self.settings.get(setting, "")).strip().lower())
        return float(match[1]) * _UNIT_SECONDS.get(match[2], 1) if match else default


def describe(cluster: Cluster, config: IndexSettings, name: str | None = None) -> list[Index]:
    """The indices behind `name`, or else behind the configured name, in one small request."""
    wanted = [
        "settings",
        "aliases",
        "data_stream",
        "mappings._source",
        "mappings.dynamic",
        "mappings.enabled",
        "mappings.runtime",
    ]
    wanted += [f"mappings.properties.{field}" for field in config.target_names]
    wanted += [f"mappings.**.{sign}" for sign in _SIGNS_OF_INFERENCE]
    answer = cluster.request(
        "GET", path(name or config.name), flat_settings=True, filter_path=[f"*.{part}" for part in wanted]
    )
    return [
        Index(
            found,
            about.get("settings", {}),
            about.get("mappings", {}),
            about.get("aliases", {}).get(config.name, {}).get("filter"),
            about.get("data_stream", ""),
            tuple(about.get("aliases", ())),
        )
        for found, about in sorted(answer.items())
        if "data_stream" in about or not _is_caught_by_accident(found, config.name)
    ]


def describe_again(cluster: Cluster, config: IndexSettings, index: Index) -> Index:
    """The index as it is now. Raises RetryError if another has taken its name."""
    found = describe(cluster, config, index.name)
    if [it.history_id for it in found] != [index.history_id]:
        raise RetryError(f"the index {index.name} was replaced just now")
    return found[0]


def _has_inference(mapping: Mapping[str, Any]) -> bool:
    return any(
        _has_inference(value) if isinstance(value, dict) else name in _SIGNS_OF_INFERENCE
        for name, value in mapping.items()
    )


def _is_caught_by_accident(name: str, pattern: str) -> bool:
    """A wildcard is not meant to take in the cluster's own indices."""
    return "*" in pattern and name.startswith(".") and not pattern.startswith(".")
