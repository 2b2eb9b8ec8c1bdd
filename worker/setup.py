"""Checks both servers and every index, installs the mapping, and marks where watching starts."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field

from kp_core import KpError
from worker.cluster import guards, safety
from worker.cluster.gateway import Cluster
from worker.cluster.indices import Index, describe
from worker.errors import AccessError, NotFoundError, RetryError, SettingsError, UnsafeError
from worker.queue import installation
from worker.queue.store import Store
from worker.settings import IndexSettings, Settings
from worker.watching import start


@dataclass
class Prepared:
    """What set-up found behind one configured name."""

    config: IndexSettings
    indices: list[Index] = field(default_factory=list)
    ready: list[Index] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    """Why some of the others cannot be written to for now."""
    refusals: list[KpError] = field(default_factory=list)
    """Why the rest cannot be enriched as they are."""


def set_up(
    settings: Settings, cluster: Cluster, store: Store, *, strict: bool = True, take_over: bool = False
) -> list[Prepared]:
    """Safe to repeat. If `strict`, nothing is installed unless every index is safe to write to.

    Workers are not `strict`: they refuse to start only if that leaves nothing to enrich. Either way, an index
    that turns out not to take the mapping stops none of the others.
    """
    configs = settings.required_indices()
    store.check()
    cluster.refuse_serverless()
    found = [_check(cluster, config, strict) for config in configs]
    _refuse_overlaps(found)
    _refuse_if_hopeless(found)
    queues = installation.join(store, cluster.identity(), configs, take_over=take_over).targets
    for queue, it in zip(queues, found, strict=True):
        if it.indices or not it.refusals:
            start.begin(cluster, store, it.config, queue, it.indices)
        _install_mapping(cluster, it, strict)
    _refuse_if_hopeless(found)
    return found


def _check(cluster: Cluster, config: IndexSettings, strict: bool) -> Prepared:
    found = Prepared(config)
    try:
        found.indices = describe(cluster, config)
    except NotFoundError:
        remedy = f"create it, check KP_INDEX, or give the pattern {config.name}* to wait for it"
        found.refusals.append(SettingsError(f"the index {config.name} does not exist: {remedy}"))
    found.ready, refusals, found.blocks = safety.triage(cluster, found.indices, config)
    found.refusals += map(UnsafeError, refusals)
    if strict and found.refusals:
        raise found.refusals[0]
    if strict and found.blocks and not found.ready:
        raise UnsafeError(found.blocks[0])
    if found.ready:
        with _passing_over_outages(strict):
            safety.check_text_fields(cluster, found.ready, config)
    for index in found.ready if strict else ():
        with suppress(AccessError, RetryError):  # Setting up needs no right to write documents.
            guards.require_whole_view(cluster, index)
    return found


def _install_mapping(cluster: Cluster, found: Prepared, strict: bool) -> None:
    checked, found.ready = found.ready, []
    for index in checked:
        try:
            with _passing_over_outages(strict):
                index = safety.prepare(cluster, index, found.config)
            found.ready.append(index)
        except (UnsafeError, AccessError) as error:
            found.refusals.append(error)


def _passing_over_outages(strict: bool) -> nullcontext[None] | suppress:
    """A worker starts even while an index lacks a shard. It prepares the index before it first writes."""
    return nullcontext() if strict else suppress(RetryError)


def _refuse_if_hopeless(found: Sequence[Prepared]) -> None:
    if all(it.refusals and not it.ready and not it.blocks for it in found):
        raise found[0].refusals[0]


def _refuse_overlaps(found: Sequence[Prepared]) -> None:
    owners: dict[tuple[str, str, str], str] = {}
    for config, index in ((it.config, index) for it in found for index in it.indices):
        owner = owners.setdefault((index.name, config.public_target, repr(index.filter)), config.name)
        if owner != config.name:
            raise SettingsError(
                f"both {owner} and {config.name} take in the index {index.name}: "
                "narrow one, or give them different target fields"
            )
