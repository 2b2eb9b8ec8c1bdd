"""Decides whether an index can be written to without harm, and gives it our mapping."""

import logging
from collections.abc import Iterator
from typing import Any

from kp_core import Fields
from worker.cluster import mapping, stored, versions
from worker.cluster.gateway import Cluster, path
from worker.cluster.indices import Index, search_readable
from worker.cluster.layout import Layout
from worker.errors import NotFoundError, RetryError, UnsafeError
from worker.settings import IndexSettings

log = logging.getLogger(__name__)

_SAMPLE_SIZE = 200
_REINDEX = "reindex into an index that keeps its whole _source"
_STORING_MODES = ("standard", "lookup")
"""The values of `index.mode` that keep the source as it was sent, unless told otherwise."""
_UNWRITABLE = {
    "index.derived_source.enabled": f"derives its _source, so a write changes other fields: {_REINDEX}",
    "index.disable_sequence_numbers": "has no sequence numbers, which our write needs: reindex with them",
    "index.append_only.enabled": "is append-only: reindex without index.append_only.enabled",
    "index.xpack.ccr.following_index": "follows another index: enrich its leader",
}


def check(cluster: Cluster, index: Index, config: IndexSettings) -> None:
    """Raise UnsafeError, with cause and remedy, if writing would lose data or cannot work. Writes nothing."""
    if fault := next(_faults(cluster, index, config), None):
        raise UnsafeError(f"the index {index.name} {fault}")
    versions.choose(index, config)


def triage(
    cluster: Cluster, indices: list[Index], config: IndexSettings
) -> tuple[list[Index], list[str], list[str]]:
    """The indices that can be written to now, the reasons for those refused, and those for the blocked."""
    usable, refusals, blocks = [], [], []
    for index in indices:
        try:
            check(cluster, index, config)
        except UnsafeError as error:
            refusals.append(str(error))
            continue
        except RetryError as error:
            blocks.append(f"the index {index.name} cannot be checked yet: {error}")
            continue
        if index.block:
            blocks.append(index.block)
        else:
            usable.append(index)
    return usable, refusals, blocks


def prepare(cluster: Cluster, index: Index, config: IndexSettings) -> Index:
    """Check the index and install what it lacks of the mapping. Raises BlockedError while it is blocked."""
    index.require_unblocked()
    check(cluster, index, config)
    if body := mapping.missing(cluster.engine, index, Layout.of(index, config)):
        index = mapping.install(cluster, index, config, body)
        check(cluster, index, config)
    return index


def is_mapped(index: Index, config: IndexSettings) -> bool:
    return Layout.of(index, config).is_mapped


def check_text_fields(cluster: Cluster, indices: list[Index], config: IndexSettings) -> None:
    """Refuse text fields that no document has and no mapping knows: all would be stored as empty."""
    hits = _sample(cluster, config, config.name, list(config.text_fields))
    fields = Fields(config.text_fields, title=None)
    if not hits or any(fields.document(hit.get("_source", {})).parts for hit in hits):
        return
    known = cluster.request("GET", path(indices[-1].name, "_mapping"))
    types = dict(_field_types(next(iter(known.values()))["mappings"]))
    names = ", ".join(config.text_fields)
    if any(name in types for name in config.text_fields):
        log.warning("no sampled document of %s has text in its _source at %s", config.name, names)
        return
    candidates = [name for name, kind in types.items() if "text" in kind][:10]
    remedy = f"set KP_TEXT_FIELDS to some of {', '.join(candidates)}" if candidates else "set KP_TEXT_FIELDS"
    raise UnsafeError(f"the index {config.name} has no field {names}: {remedy}")


def _faults(cluster: Cluster, index: Index, config: IndexSettings) -> Iterator[str]:
    if not index.shards and not index.is_on("index.blocks.metadata"):
        yield "hides its shards, as Serverless does, so documents would be missed: use another cluster"
    source = index.mappings.get("_source", {})
    mode = str(index.settings.get("index.mode", "standard")).lower()
    usual = "synthetic" if mode == "logsdb" else "stored"
    storage = str(index.settings.get("index.mapping.source.mode") or source.get("mode") or usual).lower()
    if source.get("enabled") is False or storage == "disabled":
        yield f"has _source disabled, so there is no text to read: {_REINDEX}"
    if listed := next((name for name in ("excludes", "includes") if source.get(name)), None):
        yield f"has _source.{listed}, so a write would lose the fields left out: {_REINDEX}"
    if mode not in (*_STORING_MODES, "logsdb"):
        yield f"has index.mode {mode}, which is not known to keep each _source as it was sent: {_REINDEX}"
    if storage != "stored":
        yield f"has a {storage} _source, so a write would change other fields: {_REINDEX}"
    if index.mappings.get("enabled") is False:
        yield "has its mapping disabled, so keyphrases could not be searched: reindex with it enabled"
    yield from (fault for setting, fault in _UNWRITABLE.items() if index.is_on(setting))
    yield from _target_faults(cluster, index, config)


def _target_faults(cluster: Cluster, index: Index, config: IndexSettings) -> Iterator[str]:
    layout, other_name = Layout.of(index, config), "set KP_TARGET_FIELD to another name"
    name, parts = layout.field, layout.installed.get("properties", {})
    if layout.is_mapped:
        if layout.format > stored.FORMAT:
            yield f"holds our format {layout.format}, newer than this release knows: upgrade kp-enrich"
    elif "stamp" in parts:
        if not mapping.can_adopt(layout):
            yield (
                f"was given copies of {name} before it had their mapping, and mapped them in a way that we "
                "cannot use: create it again, with what `kp-enrich setup --print-mapping` prints in its "
                f"mapping or template, or {other_name}"
            )
    elif layout.installed or name in index.mappings.get("runtime", {}):
        yield f"already has a field {name} of its own: {other_name}"
    # Where the mapping is not dynamic, a field can be in use without showing in it.
    elif str(index.mappings.get("dynamic")).lower() in ("false", "runtime") and not index.block:
        hits = _sample(cluster, config, index.name, [name])
        if not all(stored.is_ours(hit.get("_source", {}).get(name)) for hit in hits):
            yield f"has documents with a field {name} of their own: {other_name}"


def _sample(cluster: Cluster, config: IndexSettings, name: str, fields: list[str]) -> list[dict[str, Any]]:
    """Some documents' values, a few at a time in case they are large, up to the first that has any."""
    hits: list[dict[str, Any]] = []
    for size in (5, _SAMPLE_SIZE):
        try:
            body = {"size": size, "_source": fields, "track_total_hits": False}
            hits = search_readable(cluster, config, body, name)["hits"]["hits"]
        except NotFoundError:
            break
        if any(hit.get("_source") for hit in hits):
            break
    return hits


def _field_types(parent: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, field in parent.get("properties", {}).items():
        yield prefix + name, field.get("type", "object")
        yield from _field_types(field, f"{prefix}{name}.")
