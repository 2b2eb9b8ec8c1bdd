"""`enqueue` and `failed`."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import Any

import click

from worker.cli.flags import REDIS, with_settings
from worker.cli.output import print_json
from worker.cli.reading import file_options, files_or_input
from worker.errors import DocumentError
from worker.references import encode_entry
from worker.settings import Settings


@click.command()
@click.argument("ids", nargs=-1)
@click.option(
    "--file", "files", multiple=True, metavar="FILE", help="IDs, one a line, or records with an id."
)
@click.option("--routing", help="The documents' routing value.")
@file_options
@with_settings("index", *REDIS)
def enqueue(
    settings: Settings, ids: tuple[str, ...], files: tuple[str, ...], routing: str | None, **reading: Any
) -> None:
    """Ask for documents to be enriched, by ID.

    IDs come from the arguments, from files, or from standard input. Records may name an index and a routing.
    """
    from worker.queue import ingest, workers
    from worker.queue.store import Store

    files += ("-",) * ("-" in ids)
    records = _records(files_or_input(files), reading) if files or not ids else ()
    count = ingest.enqueue(
        chain((it for it in ids if it != "-"), records), routing=routing, settings=settings
    )
    click.echo(f"Queued {count:,} {'ID' if count == 1 else 'IDs'}.")
    if not workers.alive(Store(settings)):
        click.echo("No worker is running: start one with `kp-enrich run`.", err=True)


def _records(files: Any, reading: dict[str, Any]) -> Iterator[dict[str, Any]]:
    from worker.files import read_records

    for record in read_records(files, ["id", "_id"], ["index", "routing"], plain="lines", **reading):
        values: dict[str, Any] = {
            key: record.data.get(f"_{key}", record.data.get(key)) for key in ("id", "index", "routing")
        }
        try:
            encode_entry(**values)
        except DocumentError as error:
            raise record.error(str(error)) from None
        yield {key: value for key, value in values.items() if value is not None}


@click.command()
@click.option("--reason", help="Only those set aside for this reason.")
@click.option("--id", "ids", multiple=True, help="Only the document with this ID.")
@click.option("--replay", is_flag=True, help="Queue them again.")
@click.option("--clear", is_flag=True, help="Forget them.")
@click.option(
    "--limit", type=click.IntRange(min=0), default=20, show_default=True, help="Most rows in the table."
)
@click.option("--json", "as_json", is_flag=True, help="Print them all as a JSON list.")
@with_settings(*REDIS)
def failed(
    settings: Settings,
    reason: str | None,
    ids: tuple[str, ...],
    replay: bool,
    clear: bool,
    limit: int,
    as_json: bool,
) -> None:
    """List the documents that were set aside, with reasons, or replay them."""
    from worker.cli.tables import table
    from worker.queue.failures import DeadLetters
    from worker.queue.store import Store

    if replay and clear:
        raise click.UsageError("Give --replay or --clear, not both.")
    failures = DeadLetters(Store(settings))
    chosen = [it for it in failures.read() if reason in (None, it.reason) and (not ids or it.id in ids)]
    if replay:
        count = failures.replay(chosen, settings.batch_size)
        rest = f"; {len(chosen) - count:,} malformed cannot be" if count < len(chosen) else ""
        click.echo(f"Replayed {count:,}{rest}.")
    elif clear:
        failures.clear(chosen)
        click.echo(f"Cleared {len(chosen):,}.")
    elif as_json:
        keys = ("index", "id", "routing", "reason", "detail")
        print_json([{key: getattr(it, key) for key in keys} | {"at": _time(it.at_ms)} for it in chosen])
    elif chosen:
        rows = ((_time(it.at_ms), it.index, it.id, it.reason, it.detail) for it in chosen[:limit])
        click.echo(table(("When", "Index", "ID", "Reason", "Detail"), rows), nl=False)
        reasons = ", ".join(f"{n:,} {name}" for name, n in Counter(it.reason for it in chosen).most_common())
        click.echo(f"{len(chosen):,} set aside: {reasons}. Once the cause is fixed, use --replay.")
    else:
        click.echo("Nothing has been set aside.")


def _time(ms: int) -> str:
    return datetime.fromtimestamp(ms // 1000, UTC).isoformat()
