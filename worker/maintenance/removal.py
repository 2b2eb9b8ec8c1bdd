"""Takes the product out of an index: our members, alias, Redis keys and hidden indices. The mapping stays."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from worker.cluster import guards, safety, stored
from worker.cluster.gateway import Cluster, path
from worker.cluster.indices import Index, describe, describe_again
from worker.cluster.layout import Layout
from worker.errors import NotFoundError, UnsafeError
from worker.maintenance.rewriting import Outcome, Progress, Rewriter
from worker.models.registry import Registry
from worker.queries import Site
from worker.queries.ads import store as ads
from worker.queue import installation, workers
from worker.queue.store import Store
from worker.settings import IndexSettings, Settings


def check(settings: Settings, cluster: Cluster, store: Store) -> None:
    """Raise UnsafeError if the keys in Redis are another cluster's, or a worker would undo the removal."""
    installation.check_cluster(store, cluster.identity())
    for config in settings.required_indices():
        queue = installation.queue_name(store, config)
        if worker := next((it for it in workers.alive(store) if queue in it.configurations), None):
            raise UnsafeError(
                f"the worker on {worker.host} (pid {worker.pid}) would enrich {config.name} again: "
                "stop every `kp-enrich run` for it first"
            )


def hidden_indices(settings: Settings, cluster: Cluster, store: Store) -> list[str]:
    """Those of ours that exist. One that indices can share is left out while Redis knows of another index."""
    configs, names = settings.required_indices(), []
    is_last = set(installation.read_targets(store)) <= {installation.queue_name(store, it) for it in configs}
    for config in configs:
        with Site(settings, config.name) as site:
            if (is_last or not settings.ads_index) and ads.has_ads(site):
                names.append(ads.index_name(site))
        if is_last and Registry(cluster, config.model_index).exists():
            names.append(config.model_index)
    return list(dict.fromkeys(names))


def delete_index(cluster: Cluster, name: str) -> None:
    with suppress(NotFoundError):
        cluster.request("DELETE", path(name))


def remove(
    settings: Settings, cluster: Cluster, config: IndexSettings, progress: Progress
) -> Iterator[Outcome]:
    """Give back the sources of each index. Safe to repeat."""
    rewriter = Rewriter(settings, cluster, config, progress)
    for index in existing(cluster, config):
        outcome = Outcome(index.name)
        try:
            _clear(cluster, rewriter, index, config, outcome)
        except UnsafeError as error:
            if not safety.is_mapped(index, config) and not index.is_on("index.blocks.metadata"):
                continue  # We have never written to it.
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
