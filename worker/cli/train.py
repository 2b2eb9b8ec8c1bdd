"""`kp-enrich train`."""

import logging
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kp_core.errors import ModelError
from worker.cli.flags import CLUSTER, FIELDS, with_settings
from worker.cli.model import activate_model, print_model, registry_of
from worker.cli.output import print_json
from worker.cli.reading import file_options, files_or_input, index_or_defaults
from worker.errors import SettingsError
from worker.files import read_documents
from worker.settings import Settings

if TYPE_CHECKING:
    from kp_core import Document
    from kp_core.model import Model
    from kp_core.training.mixed import Outcome
    from worker.models import Registry

log = logging.getLogger(__name__)

_AUTO = "auto"
_MIXED_SAMPLES = 5
"""So many times `--sample` is read of an index in several languages, for the smaller ones to have enough."""


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="New folder for the model.")
@click.option("--activate", is_flag=True, help="Publish it, and make the workers use it. Needs no folder.")
@click.option(
    "--language",
    default="en",
    show_default=True,
    help="Code of the documents' language. Several, as in fr,de, or `auto` for all, give a model for each.",
)
@click.option("--topics", type=int, default=100, show_default=True, help="LDA topics.")
@click.option("--sample", type=int, default=20_000, show_default=True, help="Most documents to use.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Seed of the sample and the fit.")
@click.option("--pipeline", help="spaCy pipeline that teaches the tagger. English needs none.")
@click.option(
    "--categories/--no-categories",
    default=True,
    help="Whether another language learns categories and sensitive topics, from an encoder of 470 MB.",
)
@click.option("--query", help="Sample only the index's matches of this Lucene query, such as lang:de.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@file_options
@with_settings(*FIELDS, *CLUSTER, "model_index")
def train(
    files: tuple[str, ...],
    output: Path | None,
    activate: bool,
    language: str,
    pipeline: str | None,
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
    is_mixed = language == _AUTO or "," in language
    if is_mixed and pipeline:
        raise click.UsageError("--pipeline is for one language. Each of several uses its best installed one.")
    registry = _registry_to_activate_in(settings) if activate else None
    size = recipe["sample"] * (_MIXED_SAMPLES if is_mixed else 1)
    documents = _documents(files, query, size, recipe["seed"], format, encoding, settings)

    from kp_core import training

    with tempfile.TemporaryDirectory() as scratch:
        folder = output or Path(scratch, "model")
        with _progress() as recipe["progress"]:
            if is_mixed:
                languages = [] if language == _AUTO else [*dict.fromkeys(language.replace(",", " ").split())]
                outcomes = training.train_each(documents, folder, languages=languages, **recipe)
            else:
                model = training.train(documents, folder, language=language, pipeline=pipeline, **recipe)
        if is_mixed:
            models = _report_each(outcomes, as_json)
        else:
            print_model(model.id, model.info, as_json, topics=10)
            models = [model]
        click.echo(_activate(models, registry, settings) if registry else _next_steps(models), err=True)


def _documents(
    files: tuple[str, ...],
    query: str | None,
    size: int,
    seed: int,
    format: str | None,
    encoding: str,
    settings: Settings,
) -> Iterable["Document"]:
    """Those of the files, or about `size` of the index."""
    if settings.indices and not files:
        from worker.cluster.gateway import Cluster
        from worker.models.sampling import sample_index

        return sample_index(Cluster(settings), settings.index(), size, seed, query)
    if query:
        raise click.UsageError("--query narrows an index: give --index, and no files.")
    if not files and sys.stdin.isatty():
        raise click.UsageError("Name the files to train on, or an index with --index.")
    fields = index_or_defaults(settings).fields
    read = read_documents(files_or_input(files), fields, format=format, encoding=encoding)
    return (document for _, document in read)


def _report_each(outcomes: list["Outcome"], as_json: bool) -> list["Model"]:
    """Print each model's report and what became of each language. Returns the models, or fails for none."""
    from worker.cli.tables import table

    models = [outcome.model for outcome in outcomes if outcome.model]
    if as_json:
        print_json(
            [it._asdict() | {"model": it.model and {"id": it.model.id, **it.model.info}} for it in outcomes]
        )
    else:
        for model in models:
            print_model(model.id, model.info, as_json, topics=10)
            click.echo()
        rows = (
            (it.language, it.documents, it.model.id if it.model else f"None. {it.reason}") for it in outcomes
        )
        click.echo(table(["Language", "Documents read", "Model"], rows), nl=False)
    if not models:
        raise ModelError("No language of these documents could be trained")
    return models


def _activate(models: list["Model"], registry: "Registry", settings: Settings) -> str:
    """All are uploaded first, so that a failure there changes nothing. Returns what to tell the user."""
    for model in models:
        registry.publish(model)
    for model in models:
        activate_model(registry, model.id, settings)
    return (
        f"That holds for every index whose model_index is {registry.index}. "
        "`kp-enrich backfill --dry-run` shows the sidebar; `kp-enrich model rollback` undoes this."
    )


def _next_steps(models: list["Model"]) -> str:
    folders = [shlex.quote(str(model.folder)) for model in models]
    flags = " ".join(f"--model {folder}" for folder in folders)
    publish = " && ".join(f"kp-enrich model publish --activate {folder}" for folder in folders)
    return f"Try it with `kp-enrich extract {flags} FILE`; give it to the workers with `{publish}`."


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
