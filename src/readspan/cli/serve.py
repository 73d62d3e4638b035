"""`readspan serve`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import warn
from readspan.cli.options import ChosenModelOption, MinScoreOption
from readspan.cli.readers import open_documents, open_reader
from readspan.errors import ReadspanError, require_extra


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    documents: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A file or folder that can be asked.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(envvar="READSPAN_TOKEN", help="Answer only callers with this bearer token."),
    ] = None,
    model: ChosenModelOption = None,
    min_score: MinScoreOption = None,
) -> None:
    """Serve an HTTP API, and a page to ask from."""
    require_extra("serve", "Serving", "fastapi", "uvicorn")
    from readspan.server.app import build_app
    from readspan.server.guards import Rules, is_loopback
    from readspan.server.listening import listen, serve_until_stopped

    if token is not None and not (token.isascii() and token.split() == [token]):
        raise ReadspanError("The token must be ASCII without spaces, and not empty.")
    reader = open_reader(model, min_score)
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        rules = Rules(token, only_loopback=is_loopback(address))
        if not rules.only_loopback and not token:
            warn(f"Warning: anyone who can reach {address} can use this server. Set --token.")
        folder = open_documents(documents, reader) if documents else None
        app = build_app(reader, folder, rules)
        warn(f"Serving on http://{f'[{address}]' if ':' in address else address}:{port}")
        serve_until_stopped(app, listener, rules.stopping)
