"""Reading one field of a record in a file of ads."""

import re
import unicodedata

from worker.files import Record

# "1,500" fits neither: its comma could be a decimal one or not.
_DECIMAL_POINT = re.compile(r"(\d*\.\d+|\d+\.?|\d{1,3}(,\d{3})+\.\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"\d+,\d\d?|0,\d+|\d{1,3}(\.\d{3})+,\d+")


def origin(record: Record) -> str:
    return f"{record.file}, line {record.line}"


def text(record: Record, name: str) -> str:
    """Empty if the record lacks the field."""
    value = record.data.get(name)
    if isinstance(value, list | dict):
        raise record.error(f"{name} must be text")
    return "" if value is None else str(value).strip()


def amount(record: Record, name: str) -> float | None:
    """A sum of money, written in any way that is not ambiguous. None if the record lacks the field."""
    if not (typed := text(record, name)):
        return None
    number = re.sub(r"(?<=\d) (?=\d{3}\b)", "", unicodedata.normalize("NFKC", typed).strip("$€£¥ "))
    if _DECIMAL_POINT.fullmatch(number):
        return float(number.replace(",", ""))
    if _DECIMAL_COMMA.fullmatch(number):
        return float(number.replace(".", "").replace(",", "."))
    raise record.error(f"{name} must be a number such as 1.50, not {typed[:40]!r}")
