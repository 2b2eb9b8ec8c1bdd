"""Checks both servers and every index, installs the mapping, and marks where watching starts."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from worker.cluster import guards, safety
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index, describe
from worker.cluster.sequence import START, Shard, checkpoints, shard_key
from worker.errors import AccessError, NotFoundError, RequestError, RetryError, SettingsError, UnsafeError
from worker.queue.cursors import Cursors
from worker.queue.store import Store
from worker.settings import IndexSettings, Settings


class Prepared(NamedTuple):
    """What set-up found behind one configured name."""

    config: IndexSettings
    ready: list[Index]
    passed_over: list[str]
    """Why each of the others cannot be written to."""


def set_up(settings: Settings, cluster: Cluster, store: Store, *, strict: bool = True) -> list[Prepared]:
    """Safe to repeat. Nothing is installed unless every index passes.

    Workers are not `strict`: they wait for a block to be lifted, and pass over an unsafe index among several.
    """
    configs = settings.required_indices()
    store.check()
    described = [(config, _describe(cluster, config)) for config in configs]
    _refuse_overlaps(described)
    checked = [_sort(cluster, config, indices, strict) for config, indices in described]
    for (config, indices), (_, usable, _) in zip(described, checked, strict=True):
        # Without cursors, an index that has our mapping is read from its start, so that nothing is missed.
        is_new = not any(safety.is_mapped(index, config) for index in indices)
        Cursors(store, config.name).begin(_positions(cluster, config, indices) if is_new else {})
        usable[:] = [_install(cluster, config, index, strict) for index in usable]
    return checked


def _describe(cluster: Cluster, config: IndexSettings) -> list[Index]:
    try:
        return describe(cluster, config)
    except NotFoundError as error:
        remedy = f"create it, check KP_INDEX, or give the pattern {config.name}* to wait for it"
        raise SettingsError(f"the index {config.name} does not exist: {remedy}") from error


def _sort(cluster: Cluster, config: IndexSettings, indices: list[Index], strict: bool) -> Prepared:
    usable, refusals, blocks = safety.triage(cluster, indices, config)
    if refusals and (strict or len(refusals) == len(indices)):
        raise UnsafeError(refusals[0])
    if strict and blocks and not usable:
        raise UnsafeError(blocks[0])
    if usable:
        with _passing_over_outages(strict):
            safety.check_text_fields(cluster, usable, config)
    if strict:
        for index in usable:
            with suppress(AccessError, RetryError):  # Setting up needs no right to write documents.
                guards.require_whole_view(cluster, index)
    return Prepared(config, usable, refusals + blocks)


def _install(cluster: Cluster, config: IndexSettings, index: Index, strict: bool) -> Index:
    with _passing_over_outages(strict):
        return safety.prepare(cluster, index, config)
    return index


def _passing_over_outages(strict: bool) -> nullcontext[None] | suppress:
    """A worker starts even while an index lacks a shard. It prepares the index before it first writes."""
    return nullcontext() if strict else suppress(RetryError)


def _positions(cluster: Cluster, config: IndexSettings, indices: list[Index]) -> dict[str, int]:
    """How far each shard has got by now."""
    try:
        found = checkpoints(cluster, config.name)
    except (AccessError, RequestError):
        shards = (Shard(cluster, index, n) for index in indices if not index.block for n in index.shards)
        return {shard.key: shard.extent()[0] for shard in shards}
    return {
        shard_key(index.history_id, number): max(START, checkpoint.settled)
        for index in indices
        for number, checkpoint in found.get((index.name, index.uuid), {}).items()
    }


def _refuse_overlaps(described: Sequence[tuple[IndexSettings, list[Index]]]) -> None:
    owners: dict[tuple[str, str, str], str] = {}
    for config, indices in described:
        for index in indices:
            owner = owners.setdefault((index.name, config.target_names[0], repr(index.filter)), config.name)
            if owner != config.name:
                raise SettingsError(
                    f"both {owner} and {config.name} take in the index {index.name}: "
                    "narrow one, or give them different target fields"
                )
