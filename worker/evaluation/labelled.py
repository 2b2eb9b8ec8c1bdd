"""The records of a labelled file."""

from collections.abc import Iterable, Iterator
from typing import Any

from kp_core.errors import InputError
from worker.files import Record
from worker.files.records import loose


class Labelled:
    """Picks the records to score: those of one split that have labels. An empty list counts as labels."""

    def __init__(self, field: str, split: str | None = None) -> None:
        self.field = field
        self.split = split
        self.unlabelled = 0

    def pick(self, records: Iterable[Record]) -> Iterator[tuple[list[str], Record]]:
        """Each record's labels, with the record. Raises InputError at the end if there was none."""
        picked = False
        splits: dict[str, None] = {}
        fields: list[str] = []
        for record in records:
            split = str(record.data.get("split") or "")
            if self.split is not None and loose(split) != loose(self.split):
                splits |= {split: None} if split and len(splits) < 10 else {}
            elif record.data.get(self.field) is None:
                self.unlabelled += 1
                fields = list(record.data)
            else:
                picked = True
                yield phrases(record, self.field), record
        if picked:
            return
        if self.unlabelled:
            raise InputError(
                f"no record has labels in {self.field!r}; name their field with --labels-field "
                f"(found {', '.join(map(repr, fields[:12]))})"
            )
        if self.split is not None:
            found = ", ".join(map(repr, splits)) or "none"
            raise InputError(f"no record has the split {self.split!r}; found {found}")
        raise InputError("the input holds no documents")


def phrases(record: Record, field: str) -> list[str]:
    """A field's phrases or categories, given as strings or as the objects that `extract` prints."""
    value: Any = record.data.get(field)
    for name in ("text", "id") if isinstance(value, list) else ():
        if all(isinstance(item, dict) and name in item for item in value):
            return [str(item[name]) for item in value]
    return record.strings(field)
