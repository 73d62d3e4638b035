"""Listen, and serve until told to stop."""

import contextlib
import signal
import socket

import uvicorn
from fastapi import FastAPI

from readspan.errors import ReadspanError


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise ReadspanError(f"Cannot listen on {host}, port {port}: {error}.") from error
    # Without this, a reply's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve_until_stopped(app: FastAPI, listener: socket.socket) -> None:
    """On SIGTERM or Ctrl-C, finish the requests in hand and return."""
    config = uvicorn.Config(app, log_level="warning", lifespan="off", proxy_headers=False)
    # When it has finished, uvicorn raises the signal again.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
