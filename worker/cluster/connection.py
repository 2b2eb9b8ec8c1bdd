"""The home of the `elasticsearch` library: addresses, credentials, TLS and bytes on the wire."""

import base64
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import SimpleNamespace
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import elastic_transport
from elasticsearch import Elasticsearch

from kp_core import KpError
from worker.cluster.aws import Signer
from worker.errors import AccessError, RetryError, SettingsError
from worker.secrets import Url
from worker.settings import Settings

_JSON, _LINES = "application/json", "application/x-ndjson"
_most_bytes: ContextVar[int | None] = ContextVar("most_bytes", default=None)
_limits: ContextVar[tuple[float, int | None]] = ContextVar("limits", default=(math.inf, None))
_MOST_CONNECTIONS = 64  # More than the query server has threads, so that no request waits for one.


class TooLargeError(KpError):
    """The answer is larger than the caller would take: ask for less."""


@contextmanager
def limited(seconds: float, most_bytes: int | None = None) -> Iterator[None]:
    """Within the block, all requests together get this much time, and no answer may be larger than this."""
    token = _limits.set((time.monotonic() + seconds, most_bytes))
    try:
        yield
    finally:
        _limits.reset(token)


class Connection:
    """Sends through the official client's transport layer.

    The layer above it refuses OpenSearch, and in client 9 asks for a media type that Elasticsearch 8 refuses.
    """

    def __init__(self, settings: Settings) -> None:
        cloud_id, urls = settings.elasticsearch_cloud_id, settings.elasticsearch_url.each()
        self.address = (
            f"Elastic Cloud ({cloud_id.partition(':')[0]})" if cloud_id else str(settings.elasticsearch_url)
        )
        self._headers = {"accept": _JSON} | _authorization(settings)
        self._timeout_seconds = settings.request_timeout_seconds
        options: dict[str, Any] = {"cloud_id": cloud_id} if cloud_id else {"hosts": list(map(_host, urls))}
        if cloud_id or str(urls[0]).startswith("https"):
            options |= {"verify_certs": settings.elasticsearch_verify_tls, "ssl_show_warn": False}
            if ca_file := settings.elasticsearch_ca_file:
                if not ca_file.is_file():
                    raise SettingsError(f"elasticsearch_ca_file, {ca_file}, is not a file")
                options["ca_certs"] = str(ca_file)
        try:
            self._client = Elasticsearch(
                **options,
                node_class=_Node,
                serializers=dict.fromkeys((_JSON, _LINES, "text/*", "application/*"), _Untouched()),
                connections_per_node=_MOST_CONNECTIONS,
                # The only repeat is to the next address, when one cannot be reached.
                max_retries=len(urls) - 1,
                retry_on_status=(),
            )
        except ValueError as error:
            raise SettingsError(f"cannot use the cluster's address or Cloud ID: {error}") from None
        if settings.aws_region:
            signer = Signer(settings.aws_region)
            for node in self._client.transport.node_pool.all():
                cast(_Node, node).sign = signer.sign

    def send(
        self,
        method: str,
        target: str,
        body: bytes | None = None,
        *,
        lines: bool = False,
        most_bytes: int | None = None,
    ) -> tuple[int, Mapping[str, str], bytes]:
        """The answer's status, headers and body. Raises only when there is no answer."""
        headers = self._headers | ({"content-type": _LINES if lines else _JSON} if body else {})
        deadline, usual_bytes = _limits.get()
        _most_bytes.set(most_bytes := most_bytes or usual_bytes)
        try:
            if (seconds := min(self._timeout_seconds, deadline - time.monotonic())) <= 0:
                raise elastic_transport.ConnectionTimeout("no time is left")
            answer = self._client.transport.perform_request(
                method, target, headers=headers, body=body, request_timeout=seconds
            )
        except elastic_transport.TlsError as error:
            raise AccessError(
                f"TLS with the cluster at {self.address} failed ({_cause(error)}): "
                "check the address, or set KP_ELASTICSEARCH_CA_FILE to its authority's certificate"
            ) from None
        except elastic_transport.ConnectionTimeout:
            raise RetryError(f"the cluster at {self.address} did not answer in time") from None
        except elastic_transport.TransportError as error:
            if isinstance(error.__cause__, KpError):  # From signing.
                raise error.__cause__ from None
            raise RetryError(
                f"cannot reach the cluster at {self.address} ({_cause(error)}): "
                "start it, or check KP_ELASTICSEARCH_URL"
            ) from None
        if most_bytes and answer.meta.status == _Node.TOO_LARGE:
            raise TooLargeError(f"the answer to {method} {target} is over {most_bytes} bytes")
        return answer.meta.status, answer.meta.headers, answer.body if isinstance(answer.body, bytes) else b""

    def close(self) -> None:
        self._client.close()


class _Untouched(elastic_transport.Serializer):
    """Leaves JSON to the gateway."""

    def dumps(self, data: bytes) -> bytes:
        return data

    def loads(self, data: bytes) -> bytes:
        return data


class _Node(elastic_transport.Urllib3HttpNode):
    """One address. It hangs up on an answer over the caller's limit, which the library would read whole."""

    sign: Callable[[str, str, bytes], Mapping[str, str]] | None = None
    """Gives the headers that authorise a method, URL and body, and so differ from host to host."""

    TOO_LARGE = 402
    """A status that no cluster sends. An exception, or most other statuses, would mark the node as dead."""

    def __init__(self, config: elastic_transport.NodeConfig) -> None:
        super().__init__(config)
        urlopen: Any = self.pool.urlopen

        def send(method: str, target: str, **keywords: Any) -> Any:
            if self.sign:
                url = self.base_url.removesuffix(self.path_prefix) + target
                keywords["headers"].update(self.sign(method, url, keywords["body"] or b""))
            if (limit := _most_bytes.get()) is None:
                return urlopen(method, target, **keywords)
            answer = urlopen(method, target, **keywords, preload_content=False)
            status, data = answer.status, answer.read(limit + 1)
            if len(data) > limit:
                status, data = self.TOO_LARGE, b""
                answer.close()
            else:
                answer.read()  # Raises if the answer was cut short.
            answer.release_conn()
            return SimpleNamespace(status=status, headers=answer.headers, data=data)

        self.pool.urlopen = send  # type: ignore[method-assign, assignment]


def _host(url: Url) -> str:
    parts = urlsplit(str(url))
    port = "" if parts.port else ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc}{port}{parts.path.rstrip('/')}"


def _authorization(settings: Settings) -> dict[str, str]:
    def encoded(pair: str) -> str:
        return base64.b64encode(pair.encode()).decode()

    if key := settings.elasticsearch_api_key.reveal().strip():
        if not (key.isascii() and key.isprintable()):
            raise SettingsError("elasticsearch_api_key must be the encoded key or id:key, on one line")
        return {"authorization": f"ApiKey {encoded(key) if ':' in key else key}"}
    url = urlsplit(settings.elasticsearch_url.each()[0].reveal())
    user = settings.elasticsearch_username or unquote(url.username or "")
    password = settings.elasticsearch_password.reveal() or unquote(url.password or "")
    return {"authorization": f"Basic {encoded(f'{user}:{password}')}"} if user else {}


def _cause(error: BaseException) -> str:
    """The innermost reason, such as "Connection refused"."""
    while inner := next(iter(getattr(error, "errors", ())), None) or error.__cause__ or error.__context__:
        error = inner
    return str(getattr(error, "verify_message", None) or getattr(error, "strerror", None) or error)
