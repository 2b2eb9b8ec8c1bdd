"""Checks that stand between reading a whole source and writing it back."""

import hashlib
import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from kp_core import KpError
from worker import jsonio
from worker.cluster.gateway import Cluster, failure, path
from worker.cluster.indices import Index, describe_again
from worker.errors import AccessError, NotFoundError, RequestError, RetryError, UnsafeError
from worker.settings import IndexSettings

log = logging.getLogger(__name__)

_NEVER = {"_id": "kp-enrich", "if_seq_no": 2**62, "if_primary_term": 1}
_NO_CHANGE: dict[str, Any] = {"doc": {}}

NO_NEW_INDEX = ({"update": _NEVER | {"require_alias": True}}, _NO_CHANGE)
"""A bulk request creates a missing index, unless one of its items requires an alias. This item fails."""

_RESTRICTED = re.compile("field or document level security|FLS or DLS", re.IGNORECASE)
_OUR_ALIAS = re.compile(r"-kp-enrich-[\da-f]{12}-\d+$")


def require_whole_view(cluster: Cluster, index: Index, routing: str | None = None) -> None:
    """Raise unless our user reads every field of the index as it is stored.

    A source does not show that field-level security or masking has changed it. But both engines refuse any
    update by a user with such a role, so this sends one that can change nothing.
    """
    try:
        _try_update(cluster, index.name, routing)
    except KpError as error:
        if _RESTRICTED.search(str(error)):
            raise UnsafeError(
                f"the index {index.name} has field or document security for our user, so a write would "
                "lose what we cannot see: give that user a role without it"
            ) from error
        raise


def our_aliases(index: Index) -> list[str]:
    """Those that we added to this index, or to one that it was copied from."""
    return [name for name in index.aliases if _OUR_ALIAS.search(name)]


def write_alias(cluster: Cluster, index: Index, config: IndexSettings) -> str:
    """The hidden alias to write through, which this adds if need be. Empty if we cannot have one.

    The alias is deleted with its index. So a write through it, however late, can neither create the index
    again nor land in a new index of the same name.
    """
    if index.data_stream:  # Its indices take no aliases, and their names are not used twice.
        return ""
    try:
        if not _current_alias(index) and not _current_alias(index := describe_again(cluster, config, index)):
            _add_alias(cluster, index, 1, removing=our_aliases(index))
            index = describe_again(cluster, config, index)
        if not (alias := _current_alias(index)):
            raise RetryError(f"our alias of {index.name} was removed just now")
        with suppress(RetryError):  # A shard is missing, which says nothing against the alias.
            _try_update(cluster, alias, None, require_alias=True)
    except NotFoundError as error:
        raise RetryError(f"the index {index.name} or our alias of it was removed just now") from error
    except (AccessError, RequestError) as error:
        log.warning("Writing to %s without the hidden alias, which is less safe: %s", index.name, error)
        return ""
    return alias


def replace_alias(cluster: Cluster, index: Index, alias: str) -> None:
    """Give the index the next alias in place of this one, so that writes still on their way to it fail."""
    _add_alias(cluster, index, _number(alias) + 1, removing=[alias])


def change_aliases(cluster: Cluster, index: Index, actions: list[Any], removing: Iterable[str]) -> None:
    """Send these actions, and take those aliases off the index."""
    actions = [*actions, *({"remove": {"index": index.name, "alias": name}} for name in removing)]
    if actions:
        cluster.request("POST", "/_aliases", {"actions": actions})


def has_by_query_task(cluster: Cluster, index: Index) -> bool:
    """Whether an update-by-query or a delete-by-query is running on the index. Our write would abort it."""
    options = {"detailed": True, "group_by": "none", "timeout": "1s", "filter_path": "tasks.description"}
    tasks = cluster.request("GET", "/_tasks", actions="*/byquery", **options).get("tasks", ())
    ours = [index.name, index.data_stream, *index.aliases]
    # A description starts like "update-by-query [articles, news-*]".
    lists = (re.search(r"\[(.*?)\]", task.get("description", "")) for task in tasks)
    named = [name or "*" for found in lists if found for name in found[1].replace("_all", "*").split(", ")]
    return any(fnmatchcase(name, pattern) for pattern in named for name in ours if name)


def _alias_start(index: Index) -> str:
    """It starts with the index's name, so that the same roles cover it."""
    name = index.name.encode()[:200].decode(errors="ignore")
    return f"{name}-kp-enrich-{hashlib.sha256(index.history_id.encode()).hexdigest()[:12]}-"


def _current_alias(index: Index) -> str:
    ours = (name for name in our_aliases(index) if name.startswith(_alias_start(index)))
    return max(ours, key=_number, default="")


def _number(alias: str) -> int:
    return int(alias.rpartition("-")[2])


def _add_alias(cluster: Cluster, index: Index, number: int, removing: Iterable[str]) -> None:
    adding = {"index": index.name, "alias": f"{_alias_start(index)}{number}", "is_hidden": True}
    change_aliases(cluster, index, [{"add": adding}], removing)


def _try_update(cluster: Cluster, name: str, routing: str | None, **conditions: Any) -> None:
    """Send an update that no document meets the condition of. Raise if it fails for another reason."""
    action = {"update": _NEVER | {"routing": routing or "0"} | conditions}
    body = b"".join(jsonio.dumps(line) + b"\n" for line in (action, _NO_CHANGE, *NO_NEW_INDEX))
    item = cluster.request("POST", path(name, "_bulk"), body, timeout="1s")["items"][0]["update"]
    if item["status"] != 409 and item.get("error", {}).get("type") != "document_missing_exception":
        raise failure(item["status"], item.get("error"), f"a write to {name}")
