"""The `kp-enrich` command. Commands parse, call and print, and import what is heavy only when they run."""

from typing import Any

import click

from kp_core import KpError
from worker.cli.ads import ads
from worker.cli.backfill import backfill
from worker.cli.browsing import categories, facets, related, search, trending
from worker.cli.demo import demo
from worker.cli.evaluate import evaluate
from worker.cli.extract import extract
from worker.cli.maintenance import remove, upgrade
from worker.cli.model import model
from worker.cli.output import plain
from worker.cli.queue import enqueue, failed
from worker.cli.serve import serve
from worker.cli.service import run, setup
from worker.cli.status import status
from worker.cli.train import train
from worker.errors import ExitCode, exit_code


class _Commands(click.Group):
    """Ends a command that fails in a known way with one line and a documented exit code."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KpError as error:
            click.echo(f"error: {plain(str(error))}", err=True)
            ctx.exit(exit_code(error))
        except KeyboardInterrupt:
            ctx.exit(ExitCode.INTERRUPTED)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="kp-enrich")
def main() -> None:
    """Keyphrase enrichment for Elasticsearch and OpenSearch.

    Settings come from flags, KP_* variables or a TOML file (--config), in that order.
    """


main.add_command(extract)
main.add_command(evaluate)
main.add_command(train)
main.add_command(model)
main.add_command(setup)
main.add_command(run)
main.add_command(enqueue)
main.add_command(backfill)
main.add_command(failed)
main.add_command(status)
main.add_command(upgrade)
main.add_command(remove)
main.add_command(demo)
main.add_command(search)
main.add_command(facets)
main.add_command(categories)
main.add_command(trending)
main.add_command(related)
main.add_command(ads)
main.add_command(serve)
