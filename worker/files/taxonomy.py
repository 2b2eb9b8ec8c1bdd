"""A user's own taxonomy, from a file."""

from pathlib import Path

from kp_core import Taxonomy
from kp_core.errors import InputError, OptionError
from worker.files.reader import read_records


def read_taxonomy(path: Path) -> Taxonomy:
    """Read lines such as `Heating > Boilers: combi, flue`, or records with `name` and `examples`."""
    examples: dict[str, list[str]] = {}
    for record in read_records([path], ["name"], ["examples"], plain="lines"):
        name = str(record.data.get("name") or "")
        if "examples" not in record.data:
            name, _, record.data["examples"] = name.partition(":")
        if not name.startswith("#"):
            try:
                Taxonomy.of({name: []})
            except OptionError as error:
                raise record.error(str(error)) from None
            examples.setdefault(name, []).extend(record.strings("examples"))
    if not examples:
        raise InputError(f"{path} names no category")
    return Taxonomy.of(examples)
