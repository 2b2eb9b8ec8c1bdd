"""The one way to the cluster, for both engines. It never retries: the queue or the user does."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from kp_core import KpError
from worker import jsonio
from worker.cluster.connection import Connection
from worker.errors import AccessError, BlockedError, NotFoundError, RequestError, RetryError, UnsafeError
from worker.references import ClusterIdentity
from worker.settings import Settings

_TRANSIENT_KINDS = {
    "cluster_block_exception",
    "index_closed_exception",
    "illegal_index_shard_state_exception",
    "no_shard_available_action_exception",
    "shard_not_found_exception",
}


class Engine(NamedTuple):
    """What the cluster runs. The version is empty if we may not ask for it."""

    name: str
    version: tuple[int, ...]
    is_serverless: bool = False

    @property
    def is_opensearch(self) -> bool:
        return self.name == "OpenSearch"

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.version))}".strip()


def path(*segments: str) -> str:
    """Join names and IDs into a URL path, in which each stays one segment whatever it holds."""
    quoted = (quote(segment, safe="*,", errors="replace") for segment in segments)
    return "".join("/" + (part.replace(".", "%2E") if part in (".", "..") else part) for part in quoted)


class Cluster:
    """Thread-safe, and connects at the first request. Make a new one after a fork.

    Requests raise RetryError (down, overloaded, blocked), AccessError, NotFoundError or RequestError.
    """

    def __init__(self, settings: Settings) -> None:
        self._connection = Connection(settings)
        self.address = self._connection.address

    @cached_property
    def engine(self) -> Engine:
        # Elastic's minimal distribution has no root page.
        for target in ("/", "/_nodes/_local?filter_path=nodes.*.version,nodes.*.build_flavor"):
            status, headers, data = self._connection.send("GET", target)
            if status != 405:
                break
        if status == 403:
            return Engine("Elasticsearch" if "x-elastic-product" in headers else "OpenSearch", ())
        # A proxy may drop that header, so where there is a body, the body decides.
        is_elastic = b'"build_flavor"' in data and not re.search(rb'"distribution" ?: ?"opensearch"', data)
        name = "Elasticsearch" if is_elastic else "OpenSearch"
        self._decode(status, data, "GET /")
        if not (number := re.search(rb'"(?:number|version)" ?: ?"(\d+)\.(\d+)\.(\d+)', data)):
            raise RequestError(f"{self.address} is neither Elasticsearch nor OpenSearch", status, "")
        is_serverless = bool(re.search(rb'"build_flavor" ?: ?"serverless"', data))
        return Engine(name, tuple(map(int, number.groups())), is_serverless)

    def identity(self) -> ClusterIdentity:
        """What tells this cluster from any other."""
        try:
            try:
                answer = self.request("GET", "/")
            except RequestError:
                answer = self.request("GET", "/_cluster/state/blocks", filter_path="cluster_uuid")
        except (AccessError, RequestError):
            answer = {}
        if answer.get("cluster_uuid") == "_na_":
            raise RetryError(f"the cluster at {self.address} has not formed yet")
        return ClusterIdentity(answer.get("cluster_uuid", ""), self.address)

    def refuse_serverless(self) -> None:
        """Raise UnsafeError for the services that hide their shards."""
        is_amazon = ".aoss.amazonaws.com" in self.address
        if is_amazon or self.engine.is_serverless:
            name = "Amazon OpenSearch Serverless" if is_amazon else "Elastic Cloud Serverless"
            raise UnsafeError(
                f"{self.address} is {name}, which hides the shards whose writes we follow, so documents "
                "would be missed: use a hosted or self-managed cluster"
            )

    def request(self, method: str, target: str, body: Any = None, **parameters: Any) -> Any:
        """Send a request and return its JSON. Build `target` with `path`; a body of bytes is NDJSON."""
        return self._decode(200, self.raw(method, target, body, **parameters), target)

    def raw(
        self, method: str, target: str, body: Any = None, *, most_bytes: int | None = None, **parameters: Any
    ) -> bytes:
        """Like `request`, but undecoded. Raises TooLargeError rather than read more than `most_bytes`."""
        query = urlencode(
            {name: _parameter(value) for name, value in parameters.items() if value is not None},
            quote_via=quote,  # SigV4 takes no + for a space.
        )
        status, _, data = self._connection.send(
            method,
            f"{target}?{query}" if query else target,
            body if body is None or isinstance(body, bytes) else jsonio.dumps(body),
            lines=isinstance(body, bytes),
            most_bytes=most_bytes,
        )
        if status >= 300:
            self._decode(status, data, f"{method} {target}")
        return data

    def search(self, index: str, body: Mapping[str, Any], **parameters: Any) -> Any:
        """Search, and fail rather than answer from only some of the shards."""
        parameters = {"allow_partial_search_results": False} | parameters
        return self.request("POST", path(index, "_search"), body, **parameters)

    def scan(self, index: str, body: Mapping[str, Any], page_size: int = 500) -> Iterator[dict[str, Any]]:
        """Every hit of a search, by scrolling. In index order, unless the body has a `sort`."""
        page = self.search(index, {"sort": ["_doc"], **body, "size": page_size}, scroll="5m")
        try:
            while hits := page["hits"]["hits"]:
                yield from hits
                page = self.request(
                    "POST", "/_search/scroll", {"scroll": "5m", "scroll_id": page["_scroll_id"]}
                )
                if page["_shards"]["successful"] < page["_shards"]["total"]:
                    raise RetryError(f"a shard of {index} went missing while it was being read")
        finally:
            with suppress(KpError, KeyError):
                self.request("DELETE", "/_search/scroll", {"scroll_id": page["_scroll_id"]})

    def bulk(self, lines: Iterable[Any], index: str | None = None, **parameters: Any) -> list[dict[str, Any]]:
        """Send actions and sources, as objects or encoded. Returns each item's result; check its `error`."""
        body = b"\n".join([line if isinstance(line, bytes) else jsonio.dumps(line) for line in lines])
        if not body:
            return []
        answer = self.request("POST", path(index, "_bulk") if index else "/_bulk", body + b"\n", **parameters)
        return [result for item in answer.get("items", ()) for result in item.values()]

    def close(self) -> None:
        self._connection.close()

    def _decode(self, status: int, data: bytes, action: str) -> Any:
        try:
            answer = jsonio.loads(data or b"{}")
        except ValueError:
            if status < 300:
                raise RequestError(f"{self.address} did not answer {action} with JSON", status, "") from None
            answer = {}
        if status >= 300:
            answer = answer if isinstance(answer, dict) else {}
            # Amazon's front end gives its reason as a bare message.
            front_end = {
                "reason": str(answer.get("message") or answer.get("Message") or "").partition("\n")[0]
            }
            raise failure(status, answer.get("error") or front_end, action)
        return answer


def failure(status: int, error: Any, action: str) -> KpError:
    """Translate the error of a request, or of one item of it, into what the caller should do."""
    error = error if isinstance(error, dict) else {}
    cause = (error.get("root_cause") or [error])[0]
    kind = cause.get("type", "")
    # The reason for a parsing error quotes the value, which is the user's text.
    reason = re.split(r" in document with id|Preview of field", str(cause.get("reason") or ""))[0][:300]
    said = ": ".join(filter(None, [f"HTTP {status}", kind, " ".join(reason.split())]))
    if index := _blocked_index(kind, cause):
        return BlockedError(
            f"the index {index} is closed or blocked, which rules out {action} ({said})", index
        )
    if kind in _TRANSIENT_KINDS or status in (408, 429) or status >= 500:
        return RetryError(f"the cluster cannot serve {action} for now ({said})")
    if status == 401:
        return AccessError(
            "the cluster wants valid credentials: check KP_ELASTICSEARCH_API_KEY, "
            "or KP_ELASTICSEARCH_USERNAME and KP_ELASTICSEARCH_PASSWORD"
        )
    if status == 403:
        return AccessError(f"the cluster does not allow {action}: grant the privilege ({said})")
    if kind == "index_not_found_exception":
        return NotFoundError(f"the index {cause.get('index', '')!r} does not exist", status, kind)
    return (NotFoundError if status == 404 else RequestError)(
        f"the cluster rejected {action} ({said})", status, kind
    )


def _blocked_index(kind: str, cause: Mapping[str, Any]) -> str:
    """The first index that an error names as closed or blocked. A block of the whole cluster names none."""
    if kind == "index_closed_exception":
        return str(cause.get("index", ""))
    named = re.match(r"index \[(.+?)\] blocked by", str(cause.get("reason")))
    return named[1] if named and kind == "cluster_block_exception" else ""


def _parameter(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(value) if isinstance(value, list | tuple) else str(value)
