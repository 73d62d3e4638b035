"""What a request must pass before any work is done for it."""

import asyncio
import hmac
import ipaddress
import re
import time
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# A body of up to this many bytes is let in however many large ones are held.
_SMALL_BODY = 100_000
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d*)?")


@dataclass(frozen=True)
class Rules:
    token: str | None = None
    only_loopback: bool = True  # Refuse a Host header that names anything else.
    only_own_page: bool = False  # Refuse a POST that a browser sends for any other page.
    most_bytes: int = 10_000_000
    # These two limit the requests that are being answered or are waiting for a thread.
    most_requests: int = 128
    most_bytes_held: int = 50_000_000
    body_seconds: float = 30  # A body must come whole within this time,
    pause_seconds: float = 5  # and never pause for this long.
    # Set when the server is stopping, after which no body is waited for.
    stopping: asyncio.Event = field(default_factory=asyncio.Event)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class _RefusalError(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"error": message}, status, headers)


class Guards:
    """ASGI middleware. Only POST routes read text or documents, so only they need the token."""

    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self._app, self._rules = app, rules
        self._requests = self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        try:
            self._check_host(headers.get("host", ""))
            if scope["method"] == "POST":
                self._check_origin(headers)
                self._check_token(headers.get("authorization", ""))
                await self._admit(scope, headers, receive, send)
            else:
                await self._app(scope, receive, send)
        except _RefusalError as refusal:
            await refusal.response(scope, receive, send)

    def _check_host(self, header: str) -> None:
        # A web page can point a name of its own at 127.0.0.1, and would then be let in as a peer.
        host = _HOST.fullmatch(header)
        if self._rules.only_loopback and not (host and is_loopback(host[1] or host[2])):
            raise _RefusalError(403, "The Host header must be localhost or a loopback address.")

    def _check_origin(self, headers: Headers) -> None:
        own = f"http://{headers.get('host')}"
        if self._rules.only_own_page and headers.get("origin", own) != own:
            raise _RefusalError(403, "Only this server's own page may send it requests.")

    def _check_token(self, header: str) -> None:
        scheme, _, given = header.partition(" ")
        token = self._rules.token
        if token and not (
            scheme.lower() == "bearer"
            and hmac.compare_digest(given.strip().encode("latin-1"), token.encode())
        ):
            message = "This server needs its token, as Authorization: Bearer TOKEN."
            raise _RefusalError(401, message, {"WWW-Authenticate": "Bearer"})

    async def _admit(self, scope: Scope, headers: Headers, receive: Receive, send: Send) -> None:
        """Take in the body, then a place in the queue, so that a slow sender holds no place."""
        rules, body = self._rules, bytearray()
        too_large = f"The body is over the limit of {rules.most_bytes:,} bytes."
        busy = 503, "The server is busy. Try again shortly.", {"Retry-After": "1"}
        if int(headers.get("content-length", 0)) > rules.most_bytes:
            raise _RefusalError(413, too_large)
        deadline = time.monotonic() + rules.body_seconds
        try:
            message: Message = {"more_body": True}
            while message.get("more_body"):
                message = await self._next_chunk(receive, deadline)
                body += (chunk := message.get("body", b""))
                self._bytes += len(chunk)
                if len(body) > rules.most_bytes:
                    raise _RefusalError(413, too_large)
                is_full = self._bytes > rules.most_bytes_held and len(body) > _SMALL_BODY
                if is_full or self._requests >= rules.most_requests:
                    raise _RefusalError(*busy)
            if message["type"] == "http.request":  # Otherwise the client has gone.
                await self._answer(scope, bytes(body), receive, send)
        finally:
            self._bytes -= len(body)

    async def _next_chunk(self, receive: Receive, deadline: float) -> Message:
        seconds = min(deadline - time.monotonic(), self._rules.pause_seconds)
        chunk = asyncio.ensure_future(receive())
        await _first_of(chunk, asyncio.ensure_future(self._rules.stopping.wait()), seconds=seconds)
        if not chunk.cancelled():
            return chunk.result()
        if self._rules.stopping.is_set():
            raise _RefusalError(503, "The server is stopping.", {"Connection": "close"})
        raise _RefusalError(408, "The body came too slowly.", {"Connection": "close"})

    async def _answer(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Pass the request on to its route, and cancel the work if the client goes away."""

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        # Every body is JSON, whatever `curl -d` calls it.
        kept = [header for header in scope["headers"] if header[0] != b"content-type"]
        scope["headers"] = [*kept, (b"content-type", b"application/json")]
        self._requests += 1
        try:
            work = asyncio.ensure_future(self._app(scope, replay, send))
            await _first_of(work, asyncio.ensure_future(receive()))
            if not work.cancelled():
                work.result()
        except asyncio.CancelledError:
            raise _RefusalError(503, "The server is stopping.") from None
        finally:
            self._requests -= 1


async def _first_of(*tasks: "asyncio.Future[Any]", seconds: float | None = None) -> None:
    """Wait for one to end, and cancel the others."""
    try:
        await asyncio.wait(tasks, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
    await asyncio.wait(tasks)
