"""`kp-enrich train`."""

import logging
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from worker.cli.flags import CLUSTER, FIELDS, with_settings
from worker.cli.model import activate_model, print_model, registry_of
from worker.cli.reading import file_options, files_or_input, index_or_defaults
from worker.errors import SettingsError
from worker.files import read_documents
from worker.settings import Settings

if TYPE_CHECKING:
    from worker.models import Registry

log = logging.getLogger(__name__)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="New folder for the model.")
@click.option("--activate", is_flag=True, help="Publish it, and make the workers use it. Needs no folder.")
@click.option("--language", default="en", show_default=True, help="Code of the documents' language.")
@click.option("--topics", type=int, default=100, show_default=True, help="LDA topics.")
@click.option("--sample", type=int, default=20_000, show_default=True, help="Most documents to use.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Seed of the sample and the fit.")
@click.option("--pipeline", help="spaCy pipeline that teaches the tagger. English needs none.")
@click.option("--query", help="Sample only the index's matches of this Lucene query, such as lang:de.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@file_options
@with_settings(*FIELDS, *CLUSTER, "model_index")
def train(
    files: tuple[str, ...],
    output: Path | None,
    activate: bool,
    query: str | None,
    as_json: bool,
    format: str | None,
    encoding: str,
    settings: Settings,
    **recipe: Any,
) -> None:
    """Train a model on FILES or, without any, on a random sample of the index.

    The same documents and seed give the same model. Reports its topics, its commonest facets, the
    boilerplate that it found, and how well its tagger agrees with spaCy's.
    """
    if not output and not activate:
        raise click.UsageError(
            "Give --output FOLDER to keep the model, --activate to use it at once, or both."
        )
    registry = _registry_to_activate_in(settings) if activate else None
    if settings.indices and not files:
        from worker.cluster.gateway import Cluster
        from worker.models.sampling import sample_index

        documents = sample_index(Cluster(settings), settings.index(), recipe["sample"], recipe["seed"], query)
    elif query:
        raise click.UsageError("--query narrows an index: give --index, and no files.")
    elif not files and sys.stdin.isatty():
        raise click.UsageError("Name the files to train on, or an index with --index.")
    else:
        fields = index_or_defaults(settings).fields
        read = read_documents(files_or_input(files), fields, format=format, encoding=encoding)
        documents = (document for _, document in read)

    from kp_core import training

    with tempfile.TemporaryDirectory() as scratch:
        with _progress() as progress:
            model = training.train(documents, output or Path(scratch, "model"), progress=progress, **recipe)
        print_model(model.id, model.info, as_json, topics=10)
        if registry:
            registry.publish(model)
            activate_model(registry, model.id, settings)
            click.echo(
                f"It serves every index whose model_index is {registry.index}. "
                "`kp-enrich backfill --dry-run` shows the sidebar; `kp-enrich model rollback` undoes this.",
                err=True,
            )
            return
    folder = shlex.quote(str(output))
    click.echo(
        f"Try it with `kp-enrich extract --model {folder} FILE`; "
        f"give it to the workers with `kp-enrich model publish --activate {folder}`.",
        err=True,
    )


def _registry_to_activate_in(settings: Settings) -> "Registry":
    """Refuse before the training what would fail, or change nothing, after it."""
    if settings.indices and all(index.model for index in settings.indices):
        raise SettingsError(
            "the `model` setting overrules an activated model: remove it, "
            "or train with --output and name that folder in it"
        )
    registry = registry_of(settings)
    registry.exists()
    return registry


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """A bar for each stage on a terminal, and a log line for each elsewhere."""
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    bars = progress.Progress(
        "{task.description}", *columns, console=Console(stderr=True), disable=not sys.stderr.isatty()
    )
    stages: dict[str, progress.TaskID] = {}

    def finish_last() -> None:
        for task in bars.tasks[-1:]:
            bars.update(task.id, total=task.total or task.completed, completed=task.total or task.completed)

    def report(stage: str, done: int, total: int | None) -> None:
        if stage not in stages:
            finish_last()
            stages[stage] = bars.add_task(stage, total=total)
            if bars.disable:
                log.info("%s", stage)
        bars.update(stages[stage], completed=done, total=total)

    with bars:
        yield report
        finish_last()
