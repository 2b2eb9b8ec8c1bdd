"""Writes our members into documents. It never overwrites a newer edit or keeps a deleted document alive.

docs/writing.md lists the hazards of writing a whole source back, and the guard against each.
"""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from kp_core import KpError
from worker.cluster import guards, respelling, sources, versions
from worker.cluster.documents import Found, unchanged
from worker.cluster.gateway import Cluster, failure, path
from worker.cluster.indices import Index, describe, describe_again
from worker.cluster.versions import Method
from worker.errors import (
    AccessError,
    ConflictError,
    DocumentError,
    GivingWayError,
    NotFoundError,
    RequestError,
    RetryError,
)
from worker.settings import IndexSettings

log = logging.getLogger(__name__)

OVERRAN = "overran"
"""The reason for a write that was sent in time, but arrived so late that it may have done harm."""

_WANTED = [f"items.*.{key}" for key in ("status", "error", "_seq_no")]
_ASK_AGAIN_SECONDS = 60
_MOST_REFRESHES = 5
_REFUSAL_SECONDS = 1  # A request that fails sooner was refused, and is not still on its way.
_SET_AND_REMOVE = (
    "ctx._source.putAll(params.set); for (def name : params.remove) { ctx._source.remove(name) }"
)


class Change(NamedTuple):
    """A document as it was fetched, and the members to set in it. None removes a member."""

    found: Found
    members: Mapping[str, Any]


class Written(NamedTuple):
    """How one write ended. With neither a sequence number nor an error, the document has been deleted."""

    change: Change
    seq_no: int | None = None
    error: KpError | None = None


class Writer:
    """Belongs to one process. Call `open`, then fetch the documents, then call `write`."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._seen_whole: set[str] = set()
        self._aliases: dict[str, str] = {}
        self._may_list_tasks = True
        self._asked_at = time.monotonic()

    def open(self, config: IndexSettings, name: str) -> Index:
        """The concrete index as it is now. It can be re-created at any time, so ask for each batch."""
        found = describe(self._cluster, config, name)
        if [index.name for index in found] != [name]:
            # An alias has taken its name, and the watcher reads the index behind that from its start.
            raise NotFoundError(f"the index {name!r} does not exist", 404, "index_not_found_exception")
        if time.monotonic() - self._asked_at > _ASK_AGAIN_SECONDS:  # Privileges change.
            self._seen_whole, self._aliases, self._may_list_tasks = set(), {}, True
            self._asked_at = time.monotonic()
        if name not in self._seen_whole and not found[0].block:
            with suppress(KpError):  # `write` raises it, if there is anything to write.
                self._check_view(found[0], None)
        return found[0]

    def give_way(self, index: Index) -> None:
        """Raise GivingWayError while a by-query task runs on the index, if we may ask."""
        try:
            is_busy = self._may_list_tasks and guards.has_by_query_task(self._cluster, index)
        except (AccessError, RequestError):
            is_busy = self._may_list_tasks = False
        if is_busy:
            raise GivingWayError(f"a by-query task is running on {index.name}, and our write would abort it")

    def write(
        self, index: Index, config: IndexSettings, changes: Sequence[Change], *, refresh: bool = False
    ) -> Iterator[Written]:
        """How each write ends. Raises UnsafeError if none may be made, or RetryError for those left."""
        method, first = versions.choose(index, config), changes[0].found
        # The view must be whole both before and after the read, since a role can change in between.
        was_whole = index.name in self._seen_whole
        self._check_view(index, first.routing or first.reference.id)
        if not was_whole:
            raise ConflictError(f"the view of {index.name} was not yet known to be whole when it was read")
        alias = self._aliases.get(index.history_id)
        if alias is None or (alias and alias not in index.aliases):
            alias = self._aliases[index.history_id] = guards.write_alias(self._cluster, index, config)
        yield from _Sender(self._cluster, index, config, method, alias, refresh).write(changes)

    def _check_view(self, index: Index, routing: str | None) -> None:
        self._seen_whole.discard(index.name)
        guards.require_whole_view(self._cluster, index, routing)
        self._seen_whole.add(index.name)


class _Stopwatch:
    """A monotonic clock stops while the machine is suspended, and the wall clock can be set back."""

    def __init__(self) -> None:
        self._monotonic, self._wall = time.monotonic(), time.time()

    @property
    def seconds(self) -> float:
        return max(time.monotonic() - self._monotonic, time.time() - self._wall)


@dataclass(frozen=True)
class _Sender:
    """The requests of one write. `alias` is empty if we must write to the index by its name."""

    cluster: Cluster
    index: Index
    config: IndexSettings
    method: Method
    alias: str
    refresh: bool

    def write(self, changes: Sequence[Change]) -> Iterator[Written]:
        together: list[tuple[Change, Any]] = []
        alone: list[tuple[Change, Any]] = []
        for change, found in zip(changes, self._restored(changes), strict=True):
            if isinstance(found, KpError):
                yield Written(change, error=found)
                continue
            body = self._body(found, change.members)
            if isinstance(body, dict) or sources.is_one_line(body):
                together.append((change, body))
            elif self.alias:
                alone.append((change, body))
            else:  # A request for one document cannot be kept from creating its index.
                together.append((change, sources.on_one_line(body)))
        sender = replace(self, refresh=self.refresh and len(alone) <= _MOST_REFRESHES)
        for group in filter(None, [together, *([it] for it in alone)]):
            yield from sender._write_group(group)

    def _restored(self, changes: Sequence[Change]) -> Sequence[Found | KpError]:
        documents = [change.found for change in changes]
        if self.method is Method.UPDATE:  # We send none of the source.
            return documents
        return respelling.restore(self.cluster, self.index, documents, self.config.target_names)

    def _body(self, found: Found, members: Mapping[str, Any]) -> bytes | dict[str, Any]:
        if self.method is not Method.UPDATE:
            return sources.edit(found.text, found.source, members)
        removed = [name for name, value in members.items() if value is None]
        if not removed or self.index.has_inference:  # That takes no scripts, so a null must do.
            return {"doc": members, "detect_noop": False}
        kept = {name: value for name, value in members.items() if value is not None}
        return {"script": {"source": _SET_AND_REMOVE, "params": {"set": kept, "remove": removed}}}

    def _write_group(self, group: list[tuple[Change, Any]]) -> Iterator[Written]:
        if not self.alias:
            describe_again(self.cluster, self.config, self.index)
        stopwatch, limit_seconds = _Stopwatch(), versions.tombstone_seconds(self.index)
        keeps_version = self.method is Method.SAME_VERSION
        if keeps_version:
            # This write yields only to a higher version, and a producer may repeat one under external_gte.
            same = unchanged(self.cluster, self.index.name, [change.found for change, _ in group])
            yield from (self._conflict(change) for change, _ in group if change.found.reference not in same)
            group = [(change, body) for change, body in group if change.found.reference in same]
            if stopwatch.seconds > limit_seconds / 4:
                raise RetryError(f"reading {self.index.name} took too long to write it back safely")
        try:
            items = self._send(group, timeout=f"{int(limit_seconds / 4)}s" if keeps_version else None)
        except RetryError:
            if keeps_version and stopwatch.seconds > _REFUSAL_SECONDS:
                self._call_off([change for change, _ in group])
            raise
        doubt = ""
        if keeps_version and stopwatch.seconds > limit_seconds:
            doubt = "took longer than index.gc_deletes, so if the document was deleted and made again"
        elif items and not self.alias and self._was_replaced():
            doubt = "came as the index was deleted and made again, so if the new index had the document"
        ended = [(change, item) for (change, _), item in zip(group, items, strict=True)]
        yield from self._delete_again([change for change, item in ended if item["status"] == 201])
        for change, item in ended:
            if doubt and item["status"] == 200:
                detail = f"our write {doubt}, it has its old content back: check it, or index it again"
                yield Written(change, error=DocumentError(OVERRAN, detail))
            elif item["status"] != 201:
                yield self._written(change, item)

    def _send(self, group: list[tuple[Change, Any]], timeout: str | None) -> list[dict[str, Any]]:
        is_update = self.method is Method.UPDATE
        options = {"pipeline": None if is_update else "_none", "timeout": timeout, "refresh": self.refresh}
        if len(group) == 1 and not is_update and not sources.is_one_line(group[0][1]):
            return [self._put(group[0][0].found, group[0][1], options)]
        pairs = ((self._action("update" if is_update else "index", change), body) for change, body in group)
        return self._bulk([it for pair in pairs for it in pair], **options)

    def _put(self, found: Found, source: bytes, options: Mapping[str, Any]) -> dict[str, Any]:
        """Write a source that has line breaks, and answer as a bulk item would."""
        target = path(self.alias, "_doc", found.reference.id)
        try:
            answer = self.cluster.request(
                "PUT", target, source, require_alias=True, **self._conditions(found), **options
            )
        except RequestError as error:
            return {"status": error.status, "error": {"type": error.kind}, "failure": error}
        return {"status": 201 if answer["result"] == "created" else 200, "_seq_no": answer["_seq_no"]}

    def _bulk(self, lines: list[Any], **options: Any) -> list[dict[str, Any]]:
        if not lines:
            return []
        options["filter_path"] = _WANTED
        if self.alias:
            return self.cluster.bulk(lines, self.alias, require_alias=True, **options)
        return self.cluster.bulk([*lines, *guards.NO_NEW_INDEX], self.index.name, **options)[:-1]

    def _action(self, name: str, change: Change) -> dict[str, Any]:
        return {name: {"_id": change.found.reference.id, **self._conditions(change.found)}}

    def _conditions(self, found: Found) -> dict[str, Any]:
        routing = {"routing": found.routing} if found.routing else {}
        if self.method is Method.SAME_VERSION:
            return routing | {"version": found.version, "version_type": "external_gte"}
        return routing | {"if_seq_no": found.seq_no, "if_primary_term": found.primary_term}

    def _delete_again(self, revived: list[Change]) -> Iterator[Written]:
        """Undo writes that created their document: it was deleted at the same version, or the shard forgot.

        The deletion keeps the version too, so that the producer's next one is taken.
        """
        try:
            statuses = [it["status"] for it in self._bulk([self._action("delete", it) for it in revived])]
        except KpError:
            statuses = [503] * len(revived)
        detail = "our write revived the document, and we could not delete it again: delete it"
        for change, status in zip(revived, statuses, strict=True):
            yield Written(change, error=None if status in (200, 404, 409) else DocumentError(OVERRAN, detail))

    def _call_off(self, unanswered: list[Change]) -> None:
        """Keep a request that we have given up on from being carried out when it is no longer safe."""
        if self.alias:
            with suppress(KpError):
                guards.replace_alias(self.cluster, self.index, self.alias)
                return
        log.warning(
            "A write to %s got no answer. If it is carried out after index.gc_deletes, it revives those of "
            "these documents that were deleted meanwhile: %s",
            self.index.name,
            " ".join(change.found.reference.id for change in unanswered),
        )

    def _was_replaced(self) -> bool:
        with suppress(KpError):
            found = describe(self.cluster, self.config, self.index.name)
            return [it.history_id for it in found] != [self.index.history_id]
        return False

    def _written(self, change: Change, item: dict[str, Any]) -> Written:
        if "error" not in item:
            return Written(change, item["_seq_no"])
        # A 404 may mean only that our alias is gone. The next attempt finds out.
        if item["status"] in (404, 409):
            return self._conflict(change)
        error = item.get("failure") or failure(item["status"], item["error"], f"a write to {self.index.name}")
        if not isinstance(error, RequestError):
            return Written(change, error=error)
        if "no write index" in str(error):  # A copy of the index has our alias too. We will do without it.
            return Written(change, error=RetryError(str(error)))
        return Written(change, error=DocumentError("rejected", str(error)))

    def _conflict(self, change: Change) -> Written:
        return Written(change, error=ConflictError(f"a document of {self.index.name} changed meanwhile"))
