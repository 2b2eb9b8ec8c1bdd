"""Our mapping: what an index still lacks of it, and how it is installed."""

from collections.abc import Iterator, Mapping
from typing import Any

from worker.cluster import stored
from worker.cluster.gateway import Cluster, Engine, path
from worker.cluster.indices import Index, describe_again
from worker.cluster.layout import WORDS, Layout
from worker.errors import RequestError, UnsafeError
from worker.settings import IndexSettings

MARK = {"meta": {stored.FORMAT_KEY: str(stored.FORMAT)}}
"""What the mapping of `stamp` holds once an index has been given ours."""


def whole(engine: Engine, config: IndexSettings) -> dict[str, Any]:
    """The mapping for an index or a template that has none of ours."""
    index = Index("", {}, {})
    return missing(engine, index, Layout.of(index, config))


def missing(engine: Engine, index: Index, layout: Layout) -> dict[str, Any]:
    """The body of the request that completes an index's mapping. Empty if it is complete, or of format 1."""
    if layout.format == 1:
        return {}
    properties, runtime = {}, index.mappings.get("runtime", {})
    if parts := dict(_missing_parts(layout)):
        properties[layout.field] = {"dynamic": False, "properties": parts}
    is_free = not any(name.partition(".")[0] == layout.public_name for name in runtime)
    if layout.field != layout.public_name and is_free and (aliases := _aliases(engine, layout)):
        properties[layout.public_name] = aliases
    # Under `dynamic: runtime`, copies that came before the mapping made fields that would hide ours.
    hiding = dict.fromkeys(name for name in runtime if parts and name.startswith(f"{layout.field}."))
    return {section: it for section, it in (("properties", properties), ("runtime", hiding)) if it}


def can_adopt(layout: Layout) -> bool:
    """Whether the field's mapping comes from copies of our object, with types that serve our queries."""
    installed = layout.installed.get("properties", {})
    if "stamp" not in installed or not installed.keys() <= stored.MAPPINGS.keys():
        return False
    return all(
        _has_keyword(it) for name, it in installed.items() if stored.MAPPINGS[name]["type"] == "keyword"
    )


def install(cluster: Cluster, index: Index, config: IndexSettings, body: Mapping[str, Any]) -> Index:
    """Put a mapping, and return the index as it then is."""
    try:
        cluster.request("PUT", path(index.name, "_mapping"), body)
    except RequestError as error:
        if error.status != 400:
            raise
        raise UnsafeError(f"the index {index.name} does not take the mapping: {error}") from error
    return describe_again(cluster, config, index)


def _missing_parts(layout: Layout) -> Iterator[tuple[str, dict[str, Any]]]:
    installed = layout.installed.get("properties", {})
    for name, wanted in stored.MAPPINGS.items():
        found = installed.get(name, {})
        mapping = {**(found or wanted), **(MARK if name == "stamp" else {})}
        if found.get("type") == wanted["type"] and "fields" in wanted:
            mapping["fields"] = wanted["fields"] | found.get("fields", {})
        if mapping != found:
            yield name, mapping


def _aliases(engine: Engine, layout: Layout) -> dict[str, Any]:
    """The mapping of the public name. Empty if the owner has a field of that name."""
    installed = layout.public.get("properties", {})
    if layout.public and not layout.is_upgraded and installed.get("stamp", {}).get("type") != "alias":
        return {}
    # A disabled object takes any value, so the aliases never make one of the owner's writes fail.
    options = dict(layout.public) or {"enabled": False, **_dotted_names(engine)}
    parts = [name for name, mapping in stored.MAPPINGS.items() if mapping.get("index", True)]
    if options.keys() & {"subobjects", "disable_objects"}:
        parts.append(WORDS)
    aliases = {part: {"type": "alias", "path": layout.path(part)} for part in parts if part not in installed}
    return options | {"properties": aliases} if aliases else {}


def _dotted_names(engine: Engine) -> dict[str, bool]:
    """The option with which an object can hold both `phrases` and `phrases.words`, where there is one."""
    if engine.is_opensearch:
        return {"disable_objects": True} if engine.version >= (3, 5) else {}
    return {} if () < engine.version < (8, 3) else {"subobjects": False}


def _has_keyword(mapping: Mapping[str, Any]) -> bool:
    below = mapping.get("fields", {}).values() if mapping.get("type") == "text" else [mapping]
    return any(it.get("type") == "keyword" and it.get("index", True) for it in below)
