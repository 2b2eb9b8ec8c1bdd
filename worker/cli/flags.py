"""The flags that commands share, made from the declarations in `worker.settings`."""

import functools
from collections.abc import Callable
from dataclasses import MISSING
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click

from kp_core import Curation, Taxonomy
from kp_core.options import ANALYZERS, METHODS, SCORINGS, TPR_RESTARTS
from worker.configuration import DECLARED, load_settings
from worker.monitoring.logs import configure_logging

CLUSTER = ("elasticsearch_url", "elasticsearch_ca_file", "index", "target_field")
REDIS = ("redis_url", "redis_prefix")
FIELDS = ("text_fields", "title_field", "language_field")
ADS = ("ads_index", "relevance_floor", "similarity_floor")
EXTRACTION = (
    "model",
    "top",
    "method",
    "scoring",
    "alpha",
    "damping",
    "window",
    "directed",
    "tpr_restart",
    "analyzer",
    "blocked",
    "synonyms",
    "keep",
    "curation",
    "taxonomy",
    "category_floor",
)

_OPTION_HELP = {
    "top": "Most keyphrases for a document.",
    "method": f"How words are ranked: {', '.join(METHODS)}.",
    "scoring": f"How phrases are scored: {', '.join(SCORINGS)}.",
    "alpha": "From 0, a layman's terms, to 1, an expert's.",
    "damping": "The walk's chance of following an edge.",
    "window": "Words fewer than this many tokens apart share an edge.",
    "directed": "Point edges only to following words.",
    "tpr_restart": f"Where tpr restarts: {', '.join(TPR_RESTARTS)}.",
    "analyzer": f"What tags the words: {', '.join(ANALYZERS)}.",
    "blocked": "Words and phrases to leave out, with commas between.",
    "synonyms": "Pairs such as 'nyc=new york', with commas between.",
    "keep": "Phrases to keep whole, with commas between.",
    "curation": "TOML file of facet values to hide, relabel, merge or allow.",
    "taxonomy": "File of your own categories, in place of IAB's.",
    "category_floor": "The least score of a category.",
}
_METAVARS: dict[Any, str] = {int: "N", float: "NUMBER", tuple[Path, ...]: "FOLDER"}
_METAVARS |= dict.fromkeys([Path | None, Curation, Taxonomy | None], "FILE")

Command = Callable[..., Any]


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command `--config` and a flag for each named setting, and call it with `settings=`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(*arguments: Any, config: Path | None, **given: Any) -> Any:
            flags = {name: given.pop(name) for name in names}
            flags = {name: ",".join(v) or None if isinstance(v, tuple) else v for name, v in flags.items()}
            settings = load_settings(config, **flags)
            configure_logging(settings.log_level, settings.log_format)
            return command(*arguments, settings=settings, **given)

        for name in reversed(names):
            _flag(name)(call)
        path = click.Path(path_type=Path, dir_okay=False)
        return click.option("--config", type=path, help="TOML file of settings; also KP_CONFIG.")(call)

    return decorate


def _flag(name: str) -> Callable[[Command], Command]:
    _, kind, default, facts = DECLARED[name]
    flag, meaning = "--" + name.replace("_", "-"), facts.get("help") or _OPTION_HELP[name]
    if kind is bool:
        return click.option(f"{flag}/--no-{flag[2:]}", name, default=None, help=meaning)
    is_list = isinstance(default, tuple)
    if default and default is not MISSING:
        meaning += f"  [default: {','.join(default) if is_list else default}]"
    choices = "|".join(get_args(kind)) if get_origin(kind) is Literal else None
    return click.option(flag, name, multiple=is_list, metavar=choices or _METAVARS.get(kind), help=meaning)
