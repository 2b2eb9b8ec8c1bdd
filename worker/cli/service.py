"""`setup` and `run`."""

import json
import shlex
from typing import TYPE_CHECKING

import click

from kp_core import KpError
from worker.cli.flags import CLUSTER, EXTRACTION, FIELDS, REDIS, with_settings
from worker.cli.output import plain
from worker.errors import ExitCode
from worker.settings import IndexSettings, Settings

if TYPE_CHECKING:
    from worker.cluster.gateway import Cluster


@click.command()
@click.option(
    "--print-mapping", is_flag=True, help="Print the mapping as JSON, for your templates; change nothing."
)
@click.option(
    "--take-over",
    is_flag=True,
    help="Make the Redis prefix this cluster's, give bare IDs to the first index, "
    "and delete the queues of other indices that no worker serves.",
)
@click.option(
    "--skip-blocked", is_flag=True, help="Stop waiting for blocked indices; leave them to a backfill."
)
@with_settings(*CLUSTER, *REDIS, *FIELDS, "versioning")
def setup(settings: Settings, print_mapping: bool, take_over: bool, skip_blocked: bool) -> None:
    """Check the servers and the index, and install the mapping.

    Safe to repeat. Every write from the first setup on is enriched; older documents wait for backfill.
    """
    from worker.cluster import mapping, versions
    from worker.cluster.gateway import Cluster
    from worker.cluster.layout import Layout
    from worker.monitoring.exposure import exposure
    from worker.queue.installation import queue_name, read_default_index
    from worker.queue.store import Store
    from worker.setup import set_up
    from worker.watching import start

    cluster = Cluster(settings)
    if print_mapping:
        click.echo(
            json.dumps(
                mapping.whole(cluster.engine, settings.index() if settings.indices else settings.defaults),
                indent=2,
            )
        )
        return
    store = Store(settings)
    prepared = set_up(settings, cluster, store, strict=not skip_blocked, take_over=take_over)
    lines = [f"{cluster.engine} at {cluster.address} and Redis at {store.address} are ready."]
    for each in prepared:
        config, ready = each.config, each.ready
        if skip_blocked:
            start.skip_blocked(cluster, store, config, queue_name(store, config), each.indices)
        for index in ready:
            layout, how = Layout.of(index, config), versions.choose(index, config).value
            lines.append(f"{index.name}: {', '.join(config.text_fields)} -> {layout.field}, {how}")
            if layout.field != layout.public_name and len(layout.names("facets")) == 1:
                lines.append(f"{index.name}: {layout.public_name} is taken, so query {layout.path('facets')}")
        lines += [f"Warning: {it.message}" for it in exposure(cluster, ready, config)]
        lines += [f"Passed over: {reason}" for reason in (*each.refusals, *each.blocks)]
        if not each.indices and not each.refusals:
            lines.append(f"{config.name}: no index matches yet; each is set up when it appears")
    if (default_index := read_default_index(store)) != settings.indices[0].name:
        lines.append(f"Bare IDs belong to {default_index}, which was set up first; --take-over changes that.")
    if untrained := [it.config.name for it in prepared if it.ready and _is_untrained(cluster, it.config)]:
        lines.append(
            f"For facets that suit {untrained[0]}, train on its documents before the backfill: "
            f"`kp-enrich train --activate --index {shlex.quote(untrained[0])}`, with the same settings."
        )
    lines.append("Next: `kp-enrich run`, and `kp-enrich backfill` for the documents that are already there.")
    click.echo("\n".join(map(plain, lines)))
    if any(each.refusals for each in prepared):
        raise SystemExit(ExitCode.INCOMPLETE)


def _is_untrained(cluster: "Cluster", config: IndexSettings) -> bool:
    """Whether only the bundled model serves an index, as far as this user may see."""
    from worker.models.registry import BUNDLED, Registry

    try:
        return not config.model and {*Registry(cluster, config.model_index).active().values()} == {BUNDLED}
    except KpError:
        return True


@click.command()
@with_settings(
    *CLUSTER, *REDIS, *FIELDS, *EXTRACTION, "versioning", "concurrency", "batch_size", "watch", "log_level"
)
def run(settings: Settings) -> None:
    """Run Celery workers and the watcher until stopped.

    Safe to run on many machines at once. On SIGTERM it finishes the batches in hand.
    """
    from worker.runtime.celery_app import run_worker

    raise SystemExit(run_worker(settings))
