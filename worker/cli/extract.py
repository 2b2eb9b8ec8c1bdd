"""`kp-enrich extract`."""

import gc
import sys
from collections.abc import Sequence
from typing import Any

import click

from kp_core import Category, Document, Extraction, KpError, Status
from worker import jsonio
from worker.cli.flags import EXTRACTION, FIELDS, with_settings
from worker.cli.output import plain
from worker.cli.reading import file_options, files_or_input, index_or_defaults, load_extractor
from worker.files import read_documents
from worker.settings import Settings


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines on a terminal too.")
@click.option("--offsets", is_flag=True, help="Give the place of each mention of a keyphrase.")
@file_options
@with_settings(*FIELDS, *EXTRACTION, "index", "concurrency")
def extract(
    files: tuple[str, ...],
    as_json: bool,
    offsets: bool,
    format: str | None,
    encoding: str,
    settings: Settings,
) -> None:
    """Print the keyphrases and facets of files, without any server.

    FILES are text, HTML, JSON, JSON Lines, CSV or TSV, gzipped or not, or folders of those. Without any,
    standard input is read. Prints a JSON line for each document, or tables on a terminal.
    """
    files_to_read = files_or_input(files)

    from worker.files.batches import map_batches

    index = index_or_defaults(settings)
    extractor = load_extractor(index)
    gc.freeze()  # Else each full collection walks numba's modules, and a fork copies their pages.
    render = _json_line if as_json or not sys.stdout.isatty() else _table

    def job(batch: list[tuple[str, Document]]) -> bytes:
        ids, documents = zip(*batch, strict=True)
        return b"".join(map(render, ids, extractor.analyze(documents, offsets=offsets)))

    read = read_documents(files_to_read, index.fields, format=format, encoding=encoding)
    printed = False
    for lines in map_batches(job, ((record.id, document) for record, document in read), settings.concurrency):
        try:
            click.echo(lines, nl=False)
        except BrokenPipeError:
            raise  # The reader has seen enough, and click ends quietly.
        except OSError as error:
            raise KpError(f"cannot write the results: {error.strerror}") from error
        printed = True
    if not printed:
        click.echo("The input holds no documents.", err=True)


def _json_line(document_id: str, extraction: Extraction) -> bytes:
    phrases: list[dict[str, Any]] = [
        {"text": text, "key": key, "score": score} for text, key, score in extraction.keyphrases
    ]
    if extraction.spans is not None:
        mentions = {phrase["key"]: phrase.setdefault("offsets", []) for phrase in phrases}
        for key, field, start, end in extraction.spans:
            mentions[key].append({"field": field, "start": start, "end": end})
    line = {
        "id": document_id,
        "status": extraction.status,
        "keyphrases": phrases,
        "facets": extraction.facets,
        "facet_labels": extraction.facet_labels,
        "categories": _topics(extraction.categories),
        "sensitive": None if extraction.sensitive is None else _topics(extraction.sensitive),
    }
    return jsonio.dumps(line) + b"\n"


def _topics(found: Sequence[Category]) -> list[dict[str, Any]]:
    return [{"id": id_, "name": name, "score": score} for id_, name, score, _ in found]


def _table(document_id: str, extraction: Extraction) -> bytes:
    from worker.cli.tables import table

    title = click.style(plain(document_id), bold=True)
    if extraction.status != Status.OK:
        return f"{title}: {extraction.status}\n\n".encode()
    columns = ["Keyphrase", "Key", "Score"]
    rows = [[text, key, f"{score:.3f}"] for text, key, score in extraction.keyphrases]
    if extraction.spans is not None:
        columns.append("Offsets")
        for row in rows:
            row.append(
                ", ".join(f"{s.field}[{s.start}:{s.end}]" for s in extraction.spans if s.key == row[1])
            )
    sensitive = ["unchecked"] if extraction.sensitive is None else [it.name for it in extraction.sensitive]
    lines = [
        f"Facets: {', '.join(extraction.facet_labels)}",
        f"Categories: {'; '.join(it.lineage[-1].path for it in extraction.categories) or 'none'}",
        f"Sensitive: {'; '.join(sensitive) or 'no'}",
    ]
    return "".join([title, "\n", table(columns, rows), *(f"{plain(it)}\n" for it in lines), "\n"]).encode()
