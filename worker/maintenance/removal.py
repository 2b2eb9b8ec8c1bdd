"""Takes our members out of every source, and our alias off each index. A mapping cannot be taken away."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from worker.cluster import guards, safety, stored
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index, describe, describe_again
from worker.cluster.layout import Layout
from worker.errors import NotFoundError, UnsafeError
from worker.maintenance.rewriting import Outcome, Progress, Rewriter
from worker.settings import IndexSettings, Settings


def remove(
    settings: Settings, cluster: Cluster, config: IndexSettings, progress: Progress
) -> Iterator[Outcome]:
    """Give back the sources of each index. Safe to repeat. No worker may be running for them."""
    rewriter = Rewriter(settings, cluster, config, progress)
    for index in existing(cluster, config):
        outcome = Outcome(index.name)
        try:
            _clear(cluster, rewriter, index, config, outcome)
        except UnsafeError as error:
            if not Layout.of(index, config).is_mapped:  # We have never written to it.
                continue
            outcome.problems.append(str(error))
        yield outcome


def existing(cluster: Cluster, config: IndexSettings) -> list[Index]:
    """The indices behind the name. There may be none left, while our other state is."""
    with suppress(NotFoundError):
        return describe(cluster, config)
    return []


def _clear(
    cluster: Cluster, rewriter: Rewriter, index: Index, config: IndexSettings, outcome: Outcome
) -> None:
    if index.block:
        raise UnsafeError(index.block)
    safety.check(cluster, index, config)
    layout = Layout.of(index, config)
    removal = partial(_removal, layout)
    if layout.is_mapped:
        indexed = {"bool": {"should": [{"exists": {"field": it}} for it in layout.paths("stamp")]}}
        rewriter.rewrite(index, indexed, removal, outcome, "removing")
    if not outcome.problems:  # A copy of our object can be in a source without being indexed.
        rewriter.rewrite(index, {"match_all": {}}, removal, outcome, "checking")
    index = describe_again(cluster, config, index)
    guards.change_aliases(cluster, index, [], removing=guards.our_aliases(index))


def _removal(layout: Layout, source: Mapping[str, Any]) -> dict[str, Any]:
    """Where we have written, part of our object is ours too. Elsewhere it must have our stamp."""
    written = {layout.field: layout.is_mapped} | ({layout.public_name: True} if layout.is_upgraded else {})
    return {
        name: None
        for name in (layout.field, layout.public_name)
        if (value := source.get(name))
        and (stored.format_of(value) or (written.get(name) and stored.is_ours(value)))
    }
