"""What every request must pass, and the headers that every answer carries."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"\[(?P<v6>[^]]+)\](?::\d+)?|(?P<name>[^:]+)(?::\d+)?")
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guards:
    """Only `/api/` holds data, so only it needs the token: a browser can load the page, which then asks."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.strip().encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        app = self._refusal(scope["path"], Headers(scope=scope)) or self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        if not self._token:
            # Another site can point its own name at 127.0.0.1, and its scripts would then read our answers.
            host = _HOST.fullmatch(headers.get("host", ""))
            if not host or not is_loopback(host["v6"] or host["name"]):
                return error(
                    403, "without KP_SERVE_TOKEN, this server answers only as localhost or 127.0.0.1"
                )
        elif path.startswith("/api"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = hmac.compare_digest(given.strip().encode("latin-1"), self._token)
            if scheme.lower() != "bearer" or not is_right:
                refusal = error(401, "send the server's token as `Authorization: Bearer TOKEN`")
                refusal.headers["www-authenticate"] = "Bearer"
                return refusal
        return None


def error(status: int, message: str) -> JSONResponse:
    """The one form of every failure."""
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
