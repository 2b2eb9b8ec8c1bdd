"""How documents and clusters are named between the stages, and how producers name a document."""

import re
from typing import Any, NamedTuple

from worker import jsonio
from worker.errors import DocumentError

_LONGEST_ID_BYTES = 512  # A longer one makes the cluster reject a whole bulk request.
_JSON_OBJECT = re.compile(r"\s*\{(?![\da-fA-F-]+\}$)")  # A GUID in braces is an ID.


class Reference(NamedTuple):
    """A document within an index. Its shard is known when we found it ourselves."""

    id: str
    routing: str | None = None
    shard: int | None = None


class ClusterIdentity(NamedTuple):
    """The UUID is empty if we may not ask for it. The address then has to tell clusters apart."""

    uuid: str
    address: str

    def matches(self, other: "ClusterIdentity") -> bool:
        return self.uuid == other.uuid if self.uuid and other.uuid else self.address == other.address


def encode_entry(id: str | int, index: str | None = None, routing: str | None = None) -> bytes:
    """An entry for the producers' list. Raises DocumentError for one that no worker could use."""
    named = {"index": index, "id": id, "routing": routing}
    entry = jsonio.dumps({key: value for key, value in named.items() if value is not None})
    parse_entry(entry)
    return entry


def parse_entry(entry: bytes) -> tuple[str | None, Reference]:
    """Read a bare ID, or JSON with `id`, and optionally `index` and `routing`. Raises DocumentError."""
    try:
        text = entry.decode().rstrip("\r\n")
        record = jsonio.loads(text) if _JSON_OBJECT.match(text) else {"id": text}
        index, id, routing = (_name(record, key) for key in ("index", "id", "routing"))
    except UnicodeError:
        raise DocumentError("malformed", "the entry is not valid UTF-8") from None
    except (ValueError, RecursionError):
        raise DocumentError("malformed", "the entry starts like JSON, but is not") from None
    if id is None:
        raise DocumentError("malformed", "the entry has no id")
    return index, Reference(id, routing)


def _name(record: dict[str, Any], key: str) -> str | None:
    value = record.get(f"_{key}", record.get(key))
    if value is None or value == "":
        return None
    if type(value) not in (str, int):
        raise DocumentError("malformed", f"the {key} is neither a string nor a whole number")
    if len(str(value).encode()) > _LONGEST_ID_BYTES and key != "routing":
        raise DocumentError("malformed", f"the {key} is longer than {_LONGEST_ID_BYTES} bytes")
    return str(value)
