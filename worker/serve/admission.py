"""Bounds the API requests in hand, in number, size and time, and refuses the rest quickly.

Nothing tells the size of a document before it is fetched. So a request starts as a small one, of which many
run at once. If an answer from the cluster outgrows that, it starts again as a large one, and runs alone.
"""

import asyncio
import time
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from worker.cluster.connection import TooLargeError, limited
from worker.serve.guards import error

_SMALL_BYTES = 1_000_000
_LARGE_BYTES = 50_000_000
_WAIT_SECONDS = 3.0
_CHUNK_BYTES = 256 * 1024
_WITHOUT_CLUSTER = ("/api/extract", "/api/indices")  # With slots of their own, these outlast a hung cluster.


class Admission:
    """Each request to `/api/` is answered within `timeout_seconds`, its wait for a slot included."""

    def __init__(self, app: ASGIApp, most_body_bytes: int, timeout_seconds: float) -> None:
        self._app, self._most_body_bytes, self._timeout_seconds = app, most_body_bytes, timeout_seconds
        self._small, self._local, self._large = map(asyncio.Semaphore, (16, 4, 1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/api/"):
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        exchange = _Exchange(self._app, scope, receive, send, self._most_body_bytes, self._timeout_seconds)
        if (length := int(headers.get("content-length", 0))) > self._most_body_bytes:
            await exchange.refuse(_too_large(self._most_body_bytes))
            return
        if length <= _SMALL_BYTES and "transfer-encoding" not in headers:
            with suppress(TooLargeError):
                slots = self._local if scope["path"] in _WITHOUT_CLUSTER else self._small
                # Status reads no documents, and would report an answer over the limit as a problem.
                await exchange.run(slots, _LARGE_BYTES if scope["path"] == "/api/status" else _SMALL_BYTES)
                return
        try:
            await exchange.run(self._large, _LARGE_BYTES)
        except TooLargeError:
            await exchange.refuse(error(413, f"that would read over {_LARGE_BYTES:,} bytes: ask for less"))


class _Exchange:
    """One request and its answer. Its body is read only once it has a slot."""

    def __init__(
        self, app: ASGIApp, scope: Scope, receive: Receive, send: Send, most_body_bytes: int, seconds: float
    ) -> None:
        self._app, self._scope, self._receive, self._send = app, scope, receive, send
        self._most_body_bytes, self._deadline = most_body_bytes, time.monotonic() + seconds
        self._body: bytes | None = None

    async def run(self, slots: asyncio.Semaphore, most_bytes: int) -> None:
        """Answer, or raise TooLargeError if the cluster would send more than `most_bytes` at once."""
        try:
            await asyncio.wait_for(slots.acquire(), min(_WAIT_SECONDS, self._seconds_left()))
        except TimeoutError:
            await self.refuse(_unavailable("the server has too much in hand: try again, or run more copies"))
            return
        work = asyncio.create_task(self._work(most_bytes))
        try:
            # The margin lets a timeout of the cluster, which names its cause, come first.
            if (await asyncio.wait([work], timeout=self._seconds_left() + 0.25))[0]:
                await self._deliver(work.result())
            else:
                await self.refuse(_unavailable("the request ran out of time (KP_REQUEST_TIMEOUT_SECONDS)"))
        finally:
            # A thread cannot be interrupted, so one that has overrun keeps its slot until it ends.
            work.add_done_callback(lambda _: slots.release())

    async def refuse(self, response: Response) -> None:
        await response(self._scope, self._receive, self._send)

    async def _work(self, most_bytes: int) -> list[Message]:
        answer: list[Message] = []

        async def replay() -> Message:
            return {"type": "http.request", "body": self._body}

        async def keep(message: Message) -> None:
            answer.append(message)

        try:
            is_within_limit = await asyncio.wait_for(self._read_body(), self._seconds_left())
            app = self._app if is_within_limit else _too_large(self._most_body_bytes)
        except TimeoutError:
            app = error(408, "the request's body did not arrive in time")
        with limited(self._seconds_left(), most_bytes):
            await app(dict(self._scope), replay, keep)
        return answer

    async def _read_body(self) -> bool:
        """Returns whether it is within the limit. A chunked body has declared no length."""
        if self._body is None:
            body, has_more = bytearray(), True
            while has_more and len(body) <= self._most_body_bytes:
                message = await self._receive()
                body += message.get("body", b"")
                has_more = message.get("more_body", False)
            self._body = bytes(body)
        return len(self._body) <= self._most_body_bytes

    async def _deliver(self, answer: list[Message]) -> None:
        """Send it no faster than the client reads, or answers would pile up in the sockets' buffers."""
        start, *parts = answer
        body = b"".join(part.get("body", b"") for part in parts)
        with suppress(TimeoutError):
            async with asyncio.timeout(max(_WAIT_SECONDS, self._seconds_left())):
                await self._send(start)
                for at in range(0, len(body) or 1, _CHUNK_BYTES):
                    chunk, has_more = body[at : at + _CHUNK_BYTES], at + _CHUNK_BYTES < len(body)
                    await self._send({"type": "http.response.body", "body": chunk, "more_body": has_more})

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()


def _too_large(most_bytes: int) -> Response:
    return error(413, f"a request may have at most {most_bytes:,} bytes (KP_SERVE_MAX_BYTES)")


def _unavailable(reason: str) -> Response:
    response = error(503, reason)
    response.headers["retry-after"] = "1"
    return response
