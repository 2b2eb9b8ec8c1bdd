"""The engines refuse a whole request if one of its indices is blocked. This asks about the others."""

from collections.abc import Callable
from typing import Any, NamedTuple

from worker.cluster.gateway import Cluster, path
from worker.errors import BlockedError

_MOST_URL_BYTES = 3000  # The engines take a request line of 4 kB.


class Answers(NamedTuple):
    answers: list[Any]
    blocked: list[str]
    """The indices that the answers leave out."""


def ask_around_blocks(cluster: Cluster, name: str, ask: Callable[[str], Any]) -> Answers:
    """Call `ask` with the name or, if a block prevents that, with lists of the other indices behind it."""
    try:
        return Answers([ask(name)], [])
    except BlockedError as error:
        found = Answers([], [error.index])
    for names in _in_lists([it for it in _members(cluster, name) if it not in found.blocked]):
        while names:
            try:
                found.answers.append(ask(",".join(names)))
                break
            except BlockedError as error:
                if error.index not in names:
                    raise
                names.remove(error.index)
                found.blocked.append(error.index)
    return found


def _members(cluster: Cluster, name: str) -> list[str]:
    """No block keeps a name from being resolved."""
    found = cluster.request("GET", path("_resolve", "index", name))
    names = {index["name"] for index in found["indices"]}
    names.update(it for alias in found["aliases"] for it in alias["indices"])
    names.update(it for stream in found["data_streams"] for it in stream["backing_indices"])
    return sorted(names)


def _in_lists(names: list[str]) -> list[list[str]]:
    size = max(1, _MOST_URL_BYTES // max((len(path(name)) for name in names), default=1))
    return [names[start : start + size] for start in range(0, len(names), size)]
