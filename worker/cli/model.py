"""`kp-enrich model` and its subcommands."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kp_core.errors import ModelError
from worker.cli.flags import with_settings
from worker.cli.output import plain, print_json
from worker.errors import SettingsError
from worker.settings import Settings

if TYPE_CHECKING:
    from worker.models import Registry

_with_registry = with_settings("elasticsearch_url", "elasticsearch_ca_file", "index", "model_index")
_FACET_LISTS = {"facets": "The commonest facets", "uninformative": "Common, but unfit to be facets here"}
_json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def model() -> None:
    """Share models with the workers, through the cluster.

    MODEL is a published model's ID or the start of one, or `bundled`.
    """


@model.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--activate", is_flag=True, help="Also make it the active model of its language.")
@_with_registry
def publish(folder: Path, activate: bool, settings: Settings) -> None:
    """Verify a model's FOLDER, upload it, and print its ID."""
    from kp_core.model import Model

    loaded, registry = Model.load(folder), registry_of(settings)
    registry.publish(loaded)
    click.echo(loaded.id)
    if activate:
        activate_model(registry, loaded.id, settings)
    else:
        click.echo(f"Published. Workers use it after `kp-enrich model activate {loaded.id}`.", err=True)


@model.command("list")
@_json_flag
@_with_registry
def list_models(as_json: bool, settings: Settings) -> None:
    """List the published models, and say which are active."""
    from kp_core.model import Model
    from worker.cli.tables import table
    from worker.models.registry import BUNDLED

    registry = registry_of(settings)
    active = registry.active().values()
    bundled = {"id": BUNDLED, "language": "en", "published": None, "info": Model.bundled().info}
    rows = [
        {
            **{name: manifest[name] for name in ("id", "language", "published")},
            "documents": manifest["info"].get("documents"),
            "topics": len(manifest["info"].get("topics", ())),
            "active": manifest["id"] in active,
        }
        for manifest in (bundled, *registry.manifests())
    ]
    if as_json:
        print_json(rows)
    else:
        cells = (["yes" if value is True else value or "" for value in row.values()] for row in rows)
        click.echo(table(["ID", "Language", "Published", "Documents", "Topics", "Active"], cells), nl=False)


@model.command()
@click.argument("name", metavar="MODEL|FOLDER")
@_json_flag
@_with_registry
def inspect(name: str, as_json: bool, settings: Settings) -> None:
    """Show how a model was trained, and its topics. A folder is verified, and needs no cluster."""
    from kp_core.model import Model

    if Path(name).exists() or not re.fullmatch(r"[a-z]{2,3}(-[0-9a-f]*)?", name):
        loaded = Model.load(name)
        print_model(loaded.id, loaded.info, as_json)
    else:
        manifest = registry_of(settings).find(name)
        print_model(manifest["id"], manifest["info"], as_json)


@model.command()
@click.argument("name", metavar="MODEL")
@_with_registry
def activate(name: str, settings: Settings) -> None:
    """Verify a published model, and make the workers use it for its language."""
    activate_model(registry_of(settings), name, settings)


@model.command()
@click.option("--language", help="Needed when several languages have an active model.")
@_with_registry
def rollback(language: str | None, settings: Settings) -> None:
    """Go back to the model that was active before."""
    registry = registry_of(settings)
    _report(registry, registry.roll_back(language), settings)


@model.command()
@click.argument("name", metavar="MODEL")
@click.argument("folder", type=click.Path(path_type=Path))
@_with_registry
def download(name: str, folder: Path, settings: Settings) -> None:
    """Copy a published model into a new FOLDER, as for `extract --model`."""
    from kp_core.model.folder import check_free

    check_free(folder)
    registry = registry_of(settings)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            registry.download(registry.find(name)["id"], Path(scratch))
            folder.mkdir(parents=True, exist_ok=True)
            for file in Path(scratch).iterdir():
                shutil.copy(file, folder)
    except OSError as error:
        raise ModelError(f"cannot write the model to {folder}: {error.strerror}") from error


@model.command()
@click.argument("name", metavar="MODEL")
@_with_registry
def remove(name: str, settings: Settings) -> None:
    """Delete a published model that is not active."""
    registry = registry_of(settings)
    manifest = registry.find(name)
    registry.remove(manifest)
    click.echo(f"Removed {plain(manifest['id'])}.", err=True)


def print_model(model_id: str, info: dict[str, Any], as_json: bool, topics: int | None = None) -> None:
    """Print a model's report: as JSON, or for people, with at most this many topics and segments."""
    if as_json:
        return print_json({"id": model_id, **info})

    from worker.cli.tables import table

    facts = [
        (name.replace("_", " ").capitalize(), _fact(name, value))
        for name, value in info.items()
        if name not in ("boilerplate", "samples", *_FACET_LISTS)
    ]
    click.echo(table(["Model", plain(model_id)], facts))
    if segments := [(each["documents"], each["text"]) for each in info.get("boilerplate", [])[:topics]]:
        click.echo(table(["Documents", "Boilerplate, which is not read"], segments))
    if samples := info.get("samples"):
        click.echo(table(["Sample phrase", "Key"], samples))
    for name, heading in _FACET_LISTS.items():
        if info.get(name):
            click.echo(table([heading], [[", ".join(info[name])]]))
    heading = "Words" if topics is None else "Words of the largest topics"
    return click.echo(table(["Topic", heading], enumerate(info["topics"][:topics], 1)), nl=False)


def _fact(name: str, value: Any) -> str:
    if name == "topics":
        return f"{len(value):,}"
    if name == "grammar":
        return ", ".join(value)
    if "agreement" in name and isinstance(value, float):
        return f"{value:.1%}"
    return f"{value:,}" if type(value) is int and name != "seed" else str(value)


def registry_of(settings: Settings) -> "Registry":
    from worker.cluster.gateway import Cluster
    from worker.models import Registry

    if len({index.model_index for index in settings.indices}) > 1:
        raise SettingsError("the indices have different registries: choose with --index or --model-index")
    return Registry(Cluster(settings), (settings.indices or [settings.defaults])[0].model_index)


def activate_model(registry: "Registry", name: str, settings: Settings) -> None:
    from worker.models.registry import BUNDLED

    model_id, language = BUNDLED, "en"
    if name != BUNDLED:
        with tempfile.TemporaryDirectory() as scratch:
            verified = registry.download(registry.find(name)["id"], Path(scratch))
        model_id, language = verified.id, verified.language
    registry.activate(model_id, language)
    _report(registry, language, settings)


def _report(registry: "Registry", language: str, settings: Settings) -> None:
    click.echo(
        plain(f"The active model for {language} is now {registry.active().get(language, 'none')}. ")
        + "Workers switch by themselves; `kp-enrich backfill` refreshes the documents done before.",
        err=True,
    )
    for index in settings.indices:
        if index.model:
            click.echo(f"{index.name} has its own `model` setting, which it keeps using.", err=True)
