"""Enrichment at write time: the application stores our object itself, so the workers never write.

Give the site the workers' settings. It follows the active model as they do.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from kp_core import Document
from kp_core.errors import InputError
from worker import jsonio
from worker.cluster import sources as json_text
from worker.cluster import stored
from worker.cluster.layout import Layouts
from worker.errors import NotFoundError
from worker.queries.site import Site

Action = Mapping[str, Any] | str | bytes
"""What `elasticsearch.helpers.bulk` takes."""

_CHUNK = 500  # As many as that helper sends at once.


def stored_members(site: Site, sources: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """For each source, the members to merge into it, such as `{"_keyphrases": {...}}`."""
    return _members(site, [(None, source) for source in sources])


def enrich_actions(site: Site, actions: Iterable[Action]) -> Iterator[Action]:
    """Copies of the actions of `elasticsearch.helpers.bulk`, with our object in each source.

    A deletion passes through. So does an update, unless its `doc` has every field that extraction reads.
    """
    if isinstance(actions, Mapping | str | bytes):
        raise InputError("give a list or a generator of actions, not one action")
    remaining = iter(actions)
    while chunk := list(islice(remaining, _CHUNK)):
        bodies = [_body(site, action) for action in chunk]
        found = [(_index(action), body[1]) for action, body in zip(chunk, bodies, strict=True) if body]
        members = iter(_members(site, found))
        for action, body in zip(chunk, bodies, strict=True):
            yield _with_members(action, *body, next(members)) if body else action


def _members(site: Site, sources: Sequence[tuple[str | None, Mapping[str, Any]]]) -> list[dict[str, Any]]:
    """Each source comes with the index that it is for, if that is known."""
    try:
        layouts = site.layouts
    except NotFoundError:  # The application is about to create the index.
        layouts = Layouts((), site.config)
    extractor = site.extractor
    recipe = stored.recipe(extractor.fingerprint)
    documents = [_document(site, source) for _, source in sources]
    members = []
    for (index, source), document, found in zip(
        sources, documents, extractor.analyze(documents), strict=True
    ):
        layout = layouts.for_writing(index)
        if not stored.is_ours(source.get(layout.field)):
            raise InputError(f"a source has a field {layout.field} of its own: choose another target_field")
        members.append(layout.members(source, layout.encode(found, stored.stamp(recipe, document))))
    return members


def _document(site: Site, source: Mapping[str, Any]) -> Document:
    """The text as the workers will read it, once tuples and the like have been through JSON."""
    starts = {path.partition(".")[0] for path in site.config.source_fields}
    read = {name: value for name, value in source.items() if str(name).partition(".")[0] in starts}
    if not all(type(value) is str for value in read.values()):
        read = json.loads(json.dumps(read, default=str))
    return site.config.fields.document(read)


def _body(site: Site, action: Action) -> tuple[str | None, Mapping[str, Any]] | None:
    """The key under which an action holds its source, if not beside its metadata, and the source."""
    if not isinstance(action, Mapping):
        return None, _parsed(action)
    kind = action.get("_op_type", "index")
    if kind in ("index", "create"):
        return ("_source", _parsed(action["_source"])) if "_source" in action else (None, action)
    doc = action.get("doc") if kind == "update" else None
    is_whole = isinstance(doc, Mapping) and doc.keys() >= set(site.config.source_fields)
    return ("doc", action["doc"]) if is_whole else None


def _parsed(source: Any) -> Mapping[str, Any]:
    try:
        parsed = jsonio.loads(source) if isinstance(source, str | bytes) else source
    except ValueError as error:
        raise InputError(f"a source is not valid JSON: {error}") from None
    if not isinstance(parsed, Mapping):
        raise InputError(f"a source must be a dictionary or a JSON object, not {type(parsed).__name__}")
    return parsed


def _index(action: Action) -> str | None:
    return action.get("_index") if isinstance(action, Mapping) else None


def _with_members(action: Any, key: str | None, source: Mapping[str, Any], members: Mapping[str, Any]) -> Any:
    if key:
        return {**action, key: _with_members(action[key], None, source, members)}
    if isinstance(action, Mapping):
        merged = {**action, **members}
        return {name: value for name, value in merged.items() if members.get(name, True) is not None}
    if isinstance(action, bytes):
        return json_text.edit(action.decode(), source, members)
    return json_text.edit(action, source, members).decode()
