"""`setup` and `run`."""

import click

from worker.cli.flags import CLUSTER, EXTRACTION, FIELDS, REDIS, with_settings
from worker.cli.output import plain
from worker.settings import Settings


@click.command()
@with_settings(*CLUSTER, *REDIS, *FIELDS, "versioning")
def setup(settings: Settings) -> None:
    """Check the servers and the index, and install the mapping.

    Safe to repeat. Every write from the first setup on is enriched; older documents wait for backfill.
    """
    from worker.cluster.gateway import Cluster
    from worker.cluster.safety import keeps_versions
    from worker.pipeline.setup import set_up
    from worker.queue.store import Store

    cluster, store = Cluster(settings), Store(settings)
    prepared = set_up(settings, cluster, store)
    lines = [f"{cluster.engine} at {cluster.address} and Redis at {store.address} are ready."]
    for config, ready, passed_over in prepared:
        for index in ready:
            how = ", keeping external versions" if keeps_versions(index, config) else ""
            lines.append(f"{index.name}: {', '.join(config.text_fields)} -> {config.target_field}{how}")
        lines += [f"Passed over: {reason}" for reason in passed_over]
        if not ready:
            lines.append(f"{config.name}: no index matches yet; each is set up when it appears")
    if any(
        it.config.versioning == "auto" and not keeps_versions(i, it.config)
        for it in prepared
        for i in it.ready
    ):
        lines.append("If your application writes with version_type=external, set KP_VERSIONING=external.")
    lines.append("Next: `kp-enrich run`, and `kp-enrich backfill` for the documents that are already there.")
    click.echo("\n".join(map(plain, lines)))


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
