"""`kp-enrich demo`."""

import itertools
from pathlib import Path

import click

from worker.cli.flags import with_settings
from worker.cli.reading import file_options
from worker.monitoring.logs import configure_logging
from worker.settings import Settings


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path, allow_dash=True))
@click.option("--serve", is_flag=True, help="Stay up afterwards, with a page for search, facets and ads.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="That page's port; by default a free one."
)
@click.option(
    "--load-only",
    is_flag=True,
    help="Start nothing: put the documents into the configured index, if new or empty, with sample ads.",
)
@file_options
@with_settings("text_fields", "title_field")
def demo(
    settings: Settings,
    files: tuple[Path, ...],
    serve: bool,
    port: int,
    load_only: bool,
    format: str | None,
    encoding: str,
) -> None:
    """Watch 300 news stories, or your own FILES, get enriched.

    Starts OpenSearch, Redis and workers on this machine, and stops them afterwards. The first run downloads
    the two servers and a JDK from conda-forge.
    """
    # People read the demo, even through a pipe. On a first run the imports log too.
    configure_logging(settings.log_level, "text")

    from worker.cli import demo_tour as tour
    from worker.demo import articles
    from worker.demo.deployment import local_deployment

    documents = articles.read(files, settings.defaults.fields, format, encoding) if files else articles.news()
    # A file that cannot be read should say so before any server starts.
    documents = itertools.chain(list(itertools.islice(documents, 1000)), documents)
    if load_only:
        tour.load_only(settings, documents)
        return
    click.echo("Starting OpenSearch and Redis")
    with local_deployment() as deployment:
        tour.enrich(deployment, documents)
        tour.show_results(deployment)
        tour.show_live_write(deployment)
        tour.show_ads(deployment)
        if serve:
            tour.stay_up(deployment, port, settings)
    click.echo("\nThe servers are stopped, and their data is removed.")
    if not serve:
        click.echo("`kp-enrich demo --serve` stays up, with a page to try.")
