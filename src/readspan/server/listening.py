"""Listen, and serve until told to stop."""

import asyncio
import contextlib
import signal
import socket
from types import FrameType

import uvicorn
from fastapi import FastAPI

from readspan.errors import ReadspanError

_SECONDS_OF_GRACE = 0.2


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise ReadspanError(f"Cannot listen on {host}, port {port}: {error}.") from error
    # Without this, a reply's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, stopping: asyncio.Event) -> None:
        config = uvicorn.Config(app, log_level="warning", lifespan="off", proxy_headers=False)
        super().__init__(config)
        self._stopping, self._is_interrupted = stopping, False

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._is_interrupted |= sig == signal.SIGINT
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stopping.set()
        if self._is_interrupted:
            for request in self.server_state.tasks:
                asyncio.get_running_loop().call_later(_SECONDS_OF_GRACE, request.cancel)
            self.config.timeout_graceful_shutdown = 1
        await super().shutdown(sockets)


def serve_until_stopped(app: FastAPI, listener: socket.socket, stopping: asyncio.Event) -> None:
    """On SIGTERM, finish the requests in hand and return. On Ctrl-C, finish only short ones."""
    # When it has finished, uvicorn raises the signal again.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        _Server(app, stopping).run([listener])
