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
_OUR_ALIAS = re.compile(r"-kp-enrich-[\da-f]{12}$")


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


def alias_of(index: Index) -> str:
    """The name of our hidden alias. It starts with the index's name, so that the same roles cover it."""
    start = index.name.encode()[:200].decode(errors="ignore")
    return f"{start}-kp-enrich-{hashlib.sha256(index.history_id.encode()).hexdigest()[:12]}"


def our_aliases(index: Index) -> list[str]:
    """Those that we added to this index, or to one that it was copied from."""
    return [name for name in index.aliases if _OUR_ALIAS.search(name)]


def add_alias(cluster: Cluster, index: Index, config: IndexSettings) -> bool:
    """Give the index a hidden alias to write through, and return whether we can.

    The alias is deleted with its index. So a write through it, however late, can neither create the index
    again nor land in a new index of the same name.
    """
    if index.data_stream:  # Its indices take no aliases, and their names are not used twice.
        return False
    alias = alias_of(index)
    try:
        if alias not in index.aliases:
            adding = {"add": {"index": index.name, "alias": alias, "is_hidden": True}}
            change_aliases(cluster, index, [adding], removing=our_aliases(index))
            if alias not in describe_again(cluster, config, index).aliases:
                return False
        with suppress(RetryError):  # A shard is missing, which says nothing against the alias.
            _try_update(cluster, alias, None, require_alias=True)
    except NotFoundError as error:
        raise RetryError(f"the index {index.name} or its alias {alias} was removed just now") from error
    except (AccessError, RequestError) as error:
        log.debug("Writing to %s by its own name: %s", index.name, error)
        return False
    return True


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


def _try_update(cluster: Cluster, name: str, routing: str | None, **conditions: Any) -> None:
    """Send an update that no document meets the condition of. Raise if it fails for another reason."""
    action = {"update": _NEVER | {"routing": routing or "0"} | conditions}
    body = b"".join(jsonio.dumps(line) + b"\n" for line in (action, _NO_CHANGE, *NO_NEW_INDEX))
    item = cluster.request("POST", path(name, "_bulk"), body, timeout="1s")["items"][0]["update"]
    if item["status"] != 409 and item.get("error", {}).get("type") != "document_missing_exception":
        raise failure(item["status"], item.get("error"), f"a write to {name}")
