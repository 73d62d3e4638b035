"""`readspan review`."""

import shlex
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import warn
from readspan.cli.options import ChosenModelOption
from readspan.cli.readers import open_reader
from readspan.errors import require_extra


def review(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The .xlsx, .csv or .jsonl to write or go on with.")
    ],
    fields: Annotated[
        Path | None, typer.Option(help="The fields file. Default: one beside the sheet.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    model: ChosenModelOption = None,
) -> None:
    """Check and correct a sheet in the browser, beside each document. readspan learns as you go."""
    require_extra("serve", "Reviewing", "fastapi", "uvicorn")
    from readspan.review.background import open_review
    from readspan.server.guards import Rules
    from readspan.server.listening import listen, serve_until_stopped
    from readspan.server.reviewing import build_review_app

    reader, rules = open_reader(model, None), Rules(only_own_page=True)
    with listen("127.0.0.1", port) as listener, open_review(paths, out, fields, reader) as opened:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        warn(f"Serving on {url}")
        warn(f"Each correction is saved in {out} at once. Ctrl-C stops.")
        if browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        serve_until_stopped(build_review_app(opened, rules), listener, rules.stopping)
    if opened.filler.model_folder.exists():
        taught = "--fields", opened.session.fields_file, "--model", opened.filler.model_folder
        command = shlex.join(map(str, ["readspan", "extract", *paths, *taught, "-o", out]))
        warn(f"To add new files without a browser: {command}")
