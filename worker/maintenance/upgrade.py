"""Moves an index from stored format 1 to the current one, in place and with no gap in its facets.

A mapped field can neither be taken away nor become an alias. So the old fields stay, and the new ones copy
their values into them, except for `status`, whose `ok` is what searches that name no field would match.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from worker.cluster import format1, mapping, safety, stored
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index, describe
from worker.cluster.layout import Layout
from worker.errors import UnsafeError
from worker.maintenance.rewriting import Outcome, Progress, Rewriter
from worker.settings import IndexSettings, Settings

_COPIED = ("phrases", "facets", "model", "stamp")


def upgrade(
    settings: Settings, cluster: Cluster, config: IndexSettings, progress: Progress, *, drop_old_names: bool
) -> Iterator[Outcome]:
    """Upgrade each index that has or had format 1. Safe to repeat, and to run beside the workers.

    With `drop_old_names`, also empty the old fields, so that no search reads them.
    """
    rewriter, is_complete, upgraded = Rewriter(settings, cluster, config, progress), True, []
    for index in describe(cluster, config):
        layout, outcome = Layout.of(index, config), Outcome(index.name)
        if layout.format != 1 and not layout.is_upgraded and not index.is_on("index.blocks.metadata"):
            continue
        try:
            if index.block:
                raise UnsafeError(index.block)
            index = _convert(cluster, rewriter, index, config, outcome)
            upgraded.append(index)
        except UnsafeError as error:
            outcome.problems.append(str(error))
        is_complete &= not outcome.problems
        yield outcome
    # Until every index has the new names, only the old ones span them all.
    for index in upgraded if drop_old_names and is_complete else ():
        yield _drop_old_names(cluster, rewriter, index, config)


def _convert(
    cluster: Cluster, rewriter: Rewriter, index: Index, config: IndexSettings, outcome: Outcome
) -> Index:
    safety.check(cluster, index, config)
    if Layout.of(index, config).format == 1:
        index = mapping.install(cluster, index, config, _new_mapping(cluster, index, config))
    layout = Layout.of(index, config)
    rewriter.rewrite(index, layout.unconverted(), partial(_converted, layout), outcome, "converting")
    return index


def _new_mapping(cluster: Cluster, index: Index, config: IndexSettings) -> dict[str, Any]:
    (hidden, public), old = config.target_names, Layout.of(index, config)
    installed = index.mappings["properties"].get(hidden, {})
    new = replace(old, field=hidden, format=stored.FORMAT, installed=installed, public=old.installed)
    if installed and not mapping.can_adopt(new):
        raise UnsafeError(f"the index {index.name} already has a field {hidden} of its own: reindex it")
    body = mapping.missing(cluster.engine, index, new)
    parts = body["properties"][hidden]["properties"]
    for name in _COPIED:
        parts[name] = (parts.get(name) or installed["properties"][name]) | {"copy_to": f"{public}.{name}"}
    # With the new number on the old stamp, a worker of format 1 refuses the index rather than undo our work.
    stamp = old.installed["properties"]["stamp"]
    body["properties"][public]["properties"]["stamp"] = stamp | {"meta": stamp["meta"] | mapping.MARK["meta"]}
    return body


def _converted(layout: Layout, source: Mapping[str, Any]) -> dict[str, Any]:
    old, new = source.get(layout.public_name), source.get(layout.field)
    if not old or not stored.is_ours(old) or not stored.is_ours(new):
        return {}
    return {layout.public_name: None, layout.field: new or format1.to_current(old)}


def _drop_old_names(cluster: Cluster, rewriter: Rewriter, index: Index, config: IndexSettings) -> Outcome:
    layout, outcome = Layout.of(index, config), Outcome(index.name)
    parts = {name: layout.installed["properties"][name] | {"copy_to": []} for name in _COPIED}
    body = {"properties": {layout.field: {"dynamic": False, "properties": parts}}}
    index = mapping.install(cluster, index, config, body)

    def unchanged(source: Mapping[str, Any]) -> dict[str, Any]:
        return {layout.field: source[layout.field]} if source.get(layout.field) else {}

    copied = {"exists": {"field": f"{layout.public_name}.stamp"}}
    rewriter.rewrite(index, copied, unchanged, outcome, "emptying the old fields")
    return outcome
