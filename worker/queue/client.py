"""How to reach Redis, directly or through Sentinel: for our own client, and for Celery's."""

import socket
import ssl
from typing import Any
from urllib.parse import quote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from worker.errors import SettingsError
from worker.settings import Settings

TIMEOUT_SECONDS = 10.0

_SENTINEL_PORT = 26379
_SENTINEL_TIMEOUT_SECONDS = 2  # Short, because there are others to ask.
_KEEPALIVE = (("TCP_KEEPIDLE", 15), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 3))


def redis_client(settings: Settings, timeout_seconds: float) -> redis.Redis:
    """A client that connects at first use, and repeats no command by itself."""
    options = _tls_options(settings) | _timeouts(timeout_seconds)
    options |= {"protocol": 2, "retry": Retry(NoBackoff(), 0)}
    try:
        if not settings.redis_sentinels:
            return redis.Redis.from_url(_url_with_password(settings), **options)
        options |= redis.connection.parse_url(_url_with_password(settings))  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise SettingsError(f"cannot use redis_url: {error}") from None
    options = {name: it for name, it in options.items() if name not in ("host", "port", "connection_class")}
    addresses = [urlsplit(f"//{address}") for address in settings.redis_sentinels]
    sentinel = redis.Sentinel(
        [(it.hostname or "", it.port or _SENTINEL_PORT) for it in addresses],
        sentinel_kwargs=_sentinel_options(settings),
    )
    client: redis.Redis = sentinel.master_for(_primary_name(settings), ssl=_has_tls(settings), **options)
    return client


def broker_configuration(settings: Settings) -> dict[str, Any]:
    """The Celery settings that make this Redis its broker."""
    prefix, url, tls = settings.redis_prefix, _url_with_password(settings), _tls_options(settings)
    options = _timeouts(TIMEOUT_SECONDS) | {
        # Celery's usual names would be shared with any other application on this Redis.
        "unacked_key": f"{prefix}:tasks:unacked",
        "unacked_index_key": f"{prefix}:tasks:unacked_index",
        "unacked_mutex_key": f"{prefix}:tasks:unacked_mutex",
        "visibility_timeout": 300,
        # Without keepalives, a Redis that vanished without closing the connection is waited on for hours.
        "socket_keepalive": True,
        "socket_keepalive_options": {getattr(socket, it): n for it, n in _KEEPALIVE if hasattr(socket, it)},
    }
    if settings.redis_sentinels:
        parts = urlsplit(url)
        credentials = "".join(parts.netloc.rpartition("@")[:2])
        url = ";".join(f"sentinel://{credentials}{it}{parts.path}" for it in settings.redis_sentinels)
        options |= {"master_name": _primary_name(settings), "sentinel_kwargs": _sentinel_options(settings)}
    return {
        # Unlike broker_url, these do not yield to the CELERY_BROKER_URL of the user's own application.
        "broker_read_url": url,
        "broker_write_url": url,
        "broker_use_ssl": tls and tls | {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        "broker_transport_options": options,
    }


def _url_with_password(settings: Settings) -> str:
    url = urlsplit(settings.redis_url.reveal())
    if not settings.redis_password:
        return url.geturl()
    password = quote(settings.redis_password.reveal(), safe="")
    return url._replace(netloc=f"{url.username or ''}:{password}@{url.netloc.rpartition('@')[2]}").geturl()


def _primary_name(settings: Settings) -> str:
    """The host of `redis_url` as it was typed, since Sentinel tells capitals from small letters."""
    return urlsplit(str(settings.redis_url)).netloc.partition(":")[0]


def _sentinel_options(settings: Settings) -> dict[str, Any]:
    return {
        **_timeouts(_SENTINEL_TIMEOUT_SECONDS),
        **_tls_options(settings),
        "ssl": _has_tls(settings),
        "protocol": 2,
        "password": settings.redis_sentinel_password.reveal() or None,
    }


def _timeouts(seconds: float) -> dict[str, Any]:
    return {"socket_timeout": seconds, "socket_connect_timeout": seconds}


def _has_tls(settings: Settings) -> bool:
    return str(settings.redis_url).startswith("rediss")


def _tls_options(settings: Settings) -> dict[str, Any]:
    if not _has_tls(settings):
        return {}
    ca_file = settings.redis_ca_file
    if ca_file and not ca_file.is_file():
        raise SettingsError(f"redis_ca_file, {ca_file}, is not a file")
    return {"ssl_cert_reqs": "required", "ssl_check_hostname": True, "ssl_ca_certs": ca_file and str(ca_file)}
