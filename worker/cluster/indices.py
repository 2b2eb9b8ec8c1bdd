"""What a configured name stands for: concrete indices, with the facts about each that matter to us."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from worker import jsonio
from worker.cluster.blocks import ask_around_blocks
from worker.cluster.gateway import Cluster, failure, path
from worker.errors import BlockedError, NotFoundError, RetryError
from worker.settings import IndexSettings

_BLOCKS = ("metadata", "read", "read_only_allow_delete", "write", "read_only")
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
        """Empty if the cluster hides their number."""
        return range(int(self.settings.get("index.number_of_shards", 0)))

    @property
    def created_ms(self) -> int:
        return int(self.settings.get("index.creation_date", 0))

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
        remedy = "free disk space, and it lifts" if found == "read_only_allow_delete" else "lift the block"
        return found and f"the index {self.name} has index.blocks.{found} set: {remedy}"

    @property
    def is_readable(self) -> bool:
        """Whether we can read both its documents and its settings."""
        return not any(
            self.is_on(f"index.{it}") for it in ("verified_before_close", "blocks.read", "blocks.metadata")
        )

    def require_unblocked(self) -> None:
        if self.block:
            raise BlockedError(self.block, self.name)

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
    """The indices behind `name`, or else behind the configured name, as a rule in one small request.

    Of an index with a block on its metadata, only that block is known.
    """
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
    options = {"flat_settings": True, "filter_path": [f"*.{part}" for part in wanted]}
    answers, blocked = ask_around_blocks(
        cluster, name or config.name, lambda names: cluster.request("GET", path(names), **options)
    )
    described: dict[str, Any] = {
        index: {"settings": {"index.blocks.metadata": "true"}} for index in blocked
    } | {index: about for answer in answers for index, about in answer.items()}
    streams = _stream_aliases(cluster, config.name, {it.get("data_stream") for it in described.values()})
    return [
        Index(
            found,
            about.get("settings", {}),
            about.get("mappings", {}),
            streams.get(about.get("data_stream"), about)
            .get("aliases", {})
            .get(config.name, {})
            .get("filter"),
            about.get("data_stream", ""),
            tuple(about.get("aliases", ())),
        )
        for found, about in sorted(described.items())
        if "data_stream" in about or not _is_caught_by_accident(found, config.name)
    ]


def search_readable(
    cluster: Cluster, config: IndexSettings, body: Mapping[str, Any], name: str | None = None
) -> Any:
    """Search `name`, or else the configured name, leaving out the indices that are closed or unreadable."""
    try:
        return cluster.search(name or config.name, body)
    except BlockedError:
        if not (indices := [index for index in describe(cluster, config, name) if index.is_readable]):
            raise
    query = body.get("query", {"match_all": {}})
    if any(index.filter for index in indices):
        query = within(indices, query)
    # A multi-search names its indices in the body, which holds any number of them.
    header = {"index": [index.name for index in indices], "allow_partial_search_results": False}
    lines = b"".join(jsonio.dumps(line) + b"\n" for line in (header, {**body, "query": query}))
    [answer] = cluster.request("POST", "/_msearch", lines)["responses"]
    if "error" in answer:
        raise failure(answer["status"], answer["error"], f"a search of {name or config.name}")
    return answer


def within(indices: Sequence[Index], query: Mapping[str, Any]) -> dict[str, Any]:
    """A query that finds only documents of these indices, and heeds their alias's filter by itself."""
    by_filter: dict[bytes, list[Index]] = {}
    for index in indices:
        by_filter.setdefault(jsonio.dumps(index.filter), []).append(index)
    each = [
        [{"terms": {"_index": [it.name for it in group]}}, group[0].filter or {"match_all": {}}]
        for group in by_filter.values()
    ]
    allowed = [{"bool": {"filter": it}} for it in each] or [{"match_none": {}}]
    return {"bool": {"must": query, "filter": {"bool": {"should": allowed}}}}


def describe_again(cluster: Cluster, config: IndexSettings, index: Index) -> Index:
    """The index as it is now. Raises RetryError if another has taken its name."""
    found = describe(cluster, config, index.name)
    if found and found[0].is_on("index.blocks.metadata"):
        found[0].require_unblocked()
    if [it.history_id for it in found] != [index.history_id]:
        raise RetryError(f"the index {index.name} was replaced just now")
    return found[0]


def _stream_aliases(cluster: Cluster, name: str, streams: set[str | None]) -> dict[str, Any]:
    """An alias of a data stream does not show on its indices. If `name` is one, its entry by data stream."""
    if "*" not in name and streams - {None, name}:
        with suppress(NotFoundError):
            return dict(cluster.request("GET", path("_alias", name)))
    return {}


def _has_inference(mapping: Mapping[str, Any]) -> bool:
    return any(
        _has_inference(value) if isinstance(value, dict) else name in _SIGNS_OF_INFERENCE
        for name, value in mapping.items()
    )


def _is_caught_by_accident(name: str, pattern: str) -> bool:
    """A wildcard is not meant to take in the cluster's own indices."""
    return "*" in pattern and name.startswith(".") and not pattern.startswith(".")
