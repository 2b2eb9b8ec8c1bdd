"""`upgrade` and `remove`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from worker.cli.flags import CLUSTER, with_settings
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
    from worker.cli.rewrite_progress import shown
    from worker.cluster.gateway import Cluster
    from worker.maintenance.upgrade import upgrade

    cluster, outcomes = Cluster(settings), list["Outcome"]()
    for config in settings.required_indices():
        with shown("upgrade") as progress:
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


def _show(outcomes: Iterable["Outcome"], done: str) -> None:
    for outcome in outcomes:
        click.echo(plain(f"{outcome.index}: {outcome.written:,} documents {done}."))
        for problem in outcome.problems:
            click.echo(f"problem: {plain(problem)}", err=True)


def _end(outcomes: Iterable["Outcome"], command: str) -> None:
    if any(it.problems for it in outcomes):
        click.echo(f"Not finished. Fix the problems, and run `kp-enrich {command}` again.", err=True)
        raise SystemExit(ExitCode.INCOMPLETE)
