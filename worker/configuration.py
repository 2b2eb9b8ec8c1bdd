"""Reads `Settings` from flags, `KP_*` variables and one TOML file, in that order of precedence.

Every command and producer pays for this at start-up, which importing pydantic-settings would double.
"""

import difflib
import logging
import math
import os
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

from kp_core import Curation, Options, Taxonomy
from worker.errors import SettingsError
from worker.secrets import Secret, Url
from worker.settings import IndexSettings, Settings

log = logging.getLogger(__name__)


class Declared(NamedTuple):
    """One setting: the class that holds it, its type, and what `worker.settings` says of it."""

    owner: type
    kind: Any
    default: Any
    facts: Mapping[str, Any]


DECLARED = {
    field.name: Declared(owner, kind, field.default, field.metadata)
    for owner in (Settings, IndexSettings, Options)
    for field, kind in zip(fields(owner), get_type_hints(owner).values(), strict=True)
    if field.metadata or owner is Options
} | {"index": Declared(Settings, tuple[str, ...], (), {"help": "Index, alias, pattern or data stream."})}

_SECRET_FILES = {f"{name}_file": name for name, it in DECLARED.items() if it.kind in (Secret, Url)}
_NAMES = [*DECLARED, *_SECRET_FILES]
_PER_INDEX = [name for name, it in DECLARED.items() if it.owner is not Settings]
# Kubernetes sets variables such as KP_ENRICH_SERVICE_HOST for every service whose name starts with "kp-".
_NOT_SETTINGS = re.compile(r"KP_(CONFIG|TEST_.*|(.*_)?(SERVICE_(HOST|PORT.*)|PORT(_\d+_.*)?))")
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True}
_BOOLEANS |= {"false": False, "no": False, "off": False, "0": False}


def load_settings(
    config: Path | str | None = None, *, environ: Mapping[str, str] | None = None, **flags: Any
) -> Settings:
    """Read and validate every setting. Keywords count as flags, and None as not given."""
    environ = os.environ if environ is None else environ
    config = config or environ.get("KP_CONFIG")
    in_file, tables = _read_file(Path(config)) if config else ({}, {})
    given = {name: value for name, value in flags.items() if value is not None}
    overrides = _read_variables(environ) | _parse_all(given, "the flags", Path())
    common = in_file | overrides
    names = overrides.get("index") or [*tables, *(n for n in in_file.get("index", ()) if n not in tables)]
    return Settings(
        indices=tuple(_index(name, in_file | tables.get(name, {}) | overrides) for name in names),
        defaults=_index("", common),
        **_owned(Settings, common),
    )


def _index(name: str, values: Mapping[str, Any]) -> IndexSettings:
    return IndexSettings(
        name=name, options=Options(**_owned(Options, values)), **_owned(IndexSettings, values)
    )


def _owned(owner: type, values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in values.items() if DECLARED[name].owner is owner and name != "index"
    }


def _read_file(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The file's top-level settings, and those of each of its indices by name."""
    try:
        top = tomllib.loads(_read_text(path, "the settings file"))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}") from None
    listed, tables = top.pop("indices", []), {}
    for table in listed if isinstance(listed, list) else [None]:
        if not isinstance(table, dict) or not isinstance(name := table.pop("name", None), str) or not name:
            raise SettingsError(f'{path}: start each index with [[indices]] and a line name = "..."')
        if name in tables:
            raise SettingsError(f"{path}: the index {name!r} is configured twice")
        if misplaced := next((key for key in table if key in _NAMES and key not in _PER_INDEX), None):
            raise SettingsError(f"{path}: {misplaced} holds for all indices, so put it above [[indices]]")
        tables[name] = _parse_all(table, f"{path}, index {name}", path.parent)
    return _parse_all(top, str(path), path.parent), tables


def _read_variables(environ: Mapping[str, str]) -> dict[str, Any]:
    values = {}
    for variable, value in environ.items():
        name = variable.removeprefix("KP_").lower()
        if not variable.startswith("KP_"):
            continue
        if name in _NAMES:
            # Compose and Helm pass an unset variable as an empty one. A field's name can be empty on purpose.
            if (value or name.endswith("title_field")) and not value.startswith("tcp://"):
                values[name] = value
        elif not _NOT_SETTINGS.fullmatch(variable):
            if meant := _closest(name, _NAMES, 0.8):
                raise SettingsError(f"{variable} is not a setting; did you mean KP_{meant.upper()}?")
            log.warning("%s is not a setting, and is ignored", variable)
    return _parse_all(values, "the KP_* variables", Path())


def _closest(name: str, names: Iterable[str], cutoff: float) -> str | None:
    return next(iter(difflib.get_close_matches(name, names, 1, cutoff)), None)


def _parse_all(raw: Mapping[str, Any], source: str, folder: Path) -> dict[str, Any]:
    """Give each value its declared type. Relative paths start at `folder`."""
    values = {}
    for name, value in raw.items():
        if name not in _NAMES:
            meant = _closest(name, [*_NAMES, "indices"], 0.6)
            raise SettingsError(
                f"{name} in {source} is not a setting" + (f"; did you mean {meant}?" if meant else "")
            )
        if name in _SECRET_FILES:
            if _SECRET_FILES[name] in raw:
                raise SettingsError(f"give {_SECRET_FILES[name]} or {name} in {source}, not both")
            name, value = _SECRET_FILES[name], _read_text(folder / str(value), name).rstrip("\r\n")
        try:
            values[name] = _parse(DECLARED[name].kind, value, folder)
            _check_range(values[name], DECLARED[name].facts)
        except ValueError as error:
            raise SettingsError(f"{name} in {source} must be {error}") from None
    return values


def _parse(kind: Any, value: Any, folder: Path) -> Any:
    """Convert a TOML value or a string, or raise ValueError with what was expected."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (tuple, Sequence):
        items = (
            [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value
        )
        if not isinstance(items, list | tuple):
            raise ValueError("a list")
        return tuple(_parse(arguments[0], item, folder) for item in items)
    if origin is Mapping:
        return _parse_pairs(value)
    if kind in (bool, int, float):
        return _parse_scalar(kind, str(value).strip().lower())
    if kind is Url and isinstance(value, list):
        value = ",".join(map(str, value))
    if not isinstance(value, str | Path):
        raise ValueError("text, in quotes")
    if origin is Literal:
        if value not in arguments:
            raise ValueError(f"one of {', '.join(arguments)}, not {value!r}")
        return value
    if kind is Curation:
        return Curation.load((folder / Path(value).expanduser()).absolute())
    if Taxonomy in arguments:
        from worker.files.taxonomy import read_taxonomy

        return read_taxonomy(folder / Path(value).expanduser())
    if Path in (kind, *arguments):
        return folder / Path(value).expanduser()
    return Secret(str(value)) if kind is Secret else kind(str(value).strip())


def _parse_pairs(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return dict(value)
    pairs = [pair.split("=") for pair in str(value).split(",") if pair.strip()]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("a table, or pairs such as nyc=new york with commas between")
    return {phrase.strip(): key.strip() for phrase, key in pairs}


def _parse_scalar(kind: type, text: str) -> Any:
    try:
        value = _BOOLEANS[text] if kind is bool else kind(text)
        if math.isfinite(value):
            return value
    except (KeyError, ValueError):
        pass
    expected = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
    raise ValueError(f"{expected}, not {text!r}")


def _check_range(value: Any, facts: Mapping[str, Any]) -> None:
    if facts.get("least") is not None and value < facts["least"]:
        raise ValueError(f"at least {facts['least']}")
    if facts.get("most") is not None and value > facts["most"]:
        raise ValueError(f"at most {facts['most']}")


def _read_text(path: Path, what: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SettingsError(f"cannot read {what}, {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"cannot read {what}, {path}: save it as UTF-8") from None
