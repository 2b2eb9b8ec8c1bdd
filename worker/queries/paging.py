"""Pages of hits that hold each hit once, however deep they go and whatever is edited meanwhile.

Most searches end at their first page, so that one is a plain search. The second opens a point in time, which
is a snapshot of the index, and passes over the hits that the first one had. Later pages use `search_after`.
"""

import base64
import hashlib
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from kp_core.errors import OptionError
from worker import jsonio
from worker.queries.site import Site

_MOST_CURSOR_BYTES = 1_000_000
_WINDOW = 10_000  # The engines' limit on `from` plus `size`.
# Hits of different shards can tie on both. `_shard_doc` would part them, but OpenSearch 2 lacks it.
_ORDER = ["_score", "_doc"]


class Page(NamedTuple):
    """The cluster's whole answer, this page's hits, and the cursor of the next page if there is one."""

    answer: Any
    hits: list[dict[str, Any]]
    next: str | None


class _Cursor(NamedTuple):
    offset: int
    """Where the first page started. It counts only while `after` is empty."""
    snapshot: str
    after: list[float]
    shown: list[str]
    """The digests of hits that were on earlier pages, and that the search may find again."""


def first_page(site: Site, body: Mapping[str, Any], size: int, offset: int) -> Page:
    """The page of a search that starts at `offset`. The body must ask for the exact total."""
    answer = site.search({**body, "sort": _ORDER, "size": size, "from": offset if size else 0})
    hits = answer["hits"]["hits"]
    has_more = hits and offset + len(hits) < answer["hits"]["total"]["value"]
    return Page(answer, hits, _encode(_Cursor(offset, "", [], [*map(_digest, hits)])) if has_more else None)


def later_page(site: Site, body: Mapping[str, Any], size: int, cursor: str) -> Page:
    """The page of the same search that a cursor leads to."""
    offset, snapshot, after, shown = _decode(cursor)
    room = min(size + len(shown) + 1, _WINDOW - offset)
    start = {"search_after": after} if after else {"from": offset}
    answer = site.snapshots.search(site.indices, {**body, **start, "sort": _ORDER, "size": room}, snapshot)
    fetched, hits, passed = answer["hits"]["hits"], list[dict[str, Any]](), list[dict[str, Any]]()
    earlier = set(shown)
    for hit in fetched:
        if _digest(hit) not in earlier:
            if len(hits) == size:
                break
            hits.append(hit)
        passed.append(hit)
    if not passed or len(passed) == len(fetched) < room:
        return Page(answer, hits, None)
    # The next page starts at the last hit's place, not after it, so as to find the hits that tie with it.
    score, number = passed[-1]["sort"][:2]
    behind = {_digest(hit) for hit in passed if hit["sort"][:2] != [score, number]}
    shown = sorted({*shown, *map(_digest, hits)} - behind)
    return Page(answer, hits, _encode(_Cursor(0, answer["pit_id"], [score, number - 1], shown)))


def _digest(hit: Mapping[str, Any]) -> str:
    """Short, because a cursor has to fit in an address."""
    identity = jsonio.dumps([hit["_index"], hit["_id"], hit.get("_routing")])
    return hashlib.blake2s(identity, digest_size=5).hexdigest()


def _encode(cursor: _Cursor) -> str:
    return base64.urlsafe_b64encode(zlib.compress(jsonio.dumps([*cursor]))).decode().rstrip("=")


def _decode(cursor: str) -> _Cursor:
    try:
        packed = base64.urlsafe_b64decode(f"{cursor}==")
        offset, snapshot, after, shown = jsonio.loads(
            zlib.decompressobj().decompress(packed, _MOST_CURSOR_BYTES)
        )
        return _Cursor(int(offset), str(snapshot), [*after], [*map(str, shown)])
    except (ValueError, TypeError, zlib.error):
        raise OptionError("cursor must be the `next` of an earlier search, whole and unchanged") from None
