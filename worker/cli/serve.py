"""`kp-enrich serve`."""

import click

from worker.cli.flags import ADS, CLUSTER, EXTRACTION, FIELDS, REDIS, with_settings
from worker.settings import Settings


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, set KP_SERVE_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 picks one.")
@with_settings(*CLUSTER, *REDIS, *FIELDS, *EXTRACTION, *ADS, "filter_fields", "url_field")
def serve(host: str, port: int, settings: Settings) -> None:
    """Serve a read-only HTTP API for search, facets, ads and extraction, and a page to try it on."""
    from worker.serve import run_server

    run_server(settings, host, port, announce=lambda url: click.echo(f"Serving on {url}"))
