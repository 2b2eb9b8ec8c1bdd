"""`upgrade` and `remove`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from worker.cli.flags import CLUSTER, REDIS, with_settings
from worker.cli.output import plain
from worker.errors import ExitCode
from worker.settings import Settings

if TYPE_CHECKING:
    from worker.maintenance.rewriting import Outcome


@click.command()
@click.option(
    "--drop-old-names",
    is_flag=True,
    help="Also empty keyphrases.*, which searches that name no field read. Query _keyphrases.* from then on.",
)
@with_settings(*CLUSTER, "versioning")
def upgrade(settings: Settings, drop_old_names: bool) -> None:
    """Move indices from stored format 1 to format 2, in place.

    Facets keep working throughout, and the workers can stay up. Safe to interrupt and to repeat.
    """
    from worker.cli.progress import resumable
    from worker.cluster.gateway import Cluster
    from worker.maintenance.upgrade import upgrade

    cluster, outcomes = Cluster(settings), list["Outcome"]()
    for config in settings.required_indices():
        with resumable("upgrade") as progress:
            found = list(upgrade(settings, cluster, config, progress, drop_old_names=drop_old_names))
        _show(found, "rewritten")
        hidden, public = config.target_names
        if not found:
            click.echo(f"{config.name}: no index has format 1.")
        elif not any(it.problems for it in found):
            names = f"Query {hidden}.*" if drop_old_names else f"Its status is {hidden}.status"
            click.echo(f"{config.name}: sources have {hidden} in place of {public}. {names}.")
        outcomes += found
    _end(outcomes, "upgrade")


@click.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--hidden-indices", is_flag=True, help="Also delete the ads and the published models.")
@with_settings(*CLUSTER, *REDIS, "versioning")
def remove(settings: Settings, yes: bool, hidden_indices: bool) -> None:
    """Take our object out of every document, and delete our keys in Redis.

    Each source is then as your application wrote it. The mapping stays. Safe to interrupt and to repeat.
    """
    from worker.cli.progress import resumable
    from worker.cluster.gateway import Cluster
    from worker.maintenance import removal
    from worker.queue.installation import forget
    from worker.queue.store import Store

    cluster, store, configs = Cluster(settings), Store(settings), settings.required_indices()
    removal.check(settings, cluster, store)
    doomed = removal.hidden_indices(settings, cluster, store) if hidden_indices else []
    if not yes:
        names = ", ".join(config.name for config in configs)
        deleted = f", and the indices {', '.join(doomed)}" if doomed else ""
        _confirm(
            f"This takes the keyphrases out of every document of {names} at {cluster.address}. "
            f"It deletes their keys in Redis at {store.address}{deleted}."
        )
    with resumable("remove") as progress:
        outcomes = [it for config in configs for it in removal.remove(settings, cluster, config, progress)]
    _show(outcomes, "given back")
    removal.check(settings, cluster, store)
    for config in configs:
        forget(store, config)
    click.echo("Our keys in Redis are deleted.")
    for name in doomed:
        removal.delete_index(cluster, name)
        click.echo(f"The index {plain(name)} is deleted.")
    click.echo("The mapping stays, since only a reindex can take fields out of it.")
    _end(outcomes, "remove")


def _confirm(warning: str) -> None:
    click.echo(plain(warning), err=True)
    try:
        click.confirm("Go on?", abort=True, err=True)
    except click.Abort:
        hint = "" if sys.stdin.isatty() else " To go on without a question, give --yes."
        click.echo(f"Nothing was changed.{hint}", err=True)
        raise SystemExit(ExitCode.FAILED) from None


def _show(outcomes: Iterable["Outcome"], done: str) -> None:
    for outcome in outcomes:
        click.echo(plain(f"{outcome.index}: {outcome.written:,} documents {done}."))
        for problem in outcome.problems:
            click.echo(f"problem: {plain(problem)}", err=True)


def _end(outcomes: Iterable["Outcome"], command: str) -> None:
    if any(it.problems for it in outcomes):
        click.echo(f"Not finished. Fix the problems, and run `kp-enrich {command}` again.", err=True)
        raise SystemExit(ExitCode.INCOMPLETE)
