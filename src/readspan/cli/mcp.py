"""`readspan mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.options import ChosenModelOption, MinScoreOption
from readspan.cli.readers import open_reader
from readspan.documents.collection import Documents
from readspan.errors import require_extra


def mcp(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="The files and folders to answer from.")
    ],
    model: ChosenModelOption = None,
    min_score: MinScoreOption = None,
) -> None:
    """Let an assistant ask your documents: an MCP server on standard input and output."""
    require_extra("mcp", "The MCP server", "mcp")
    from readspan.integrations.assistants import serve_on_stdio

    for path in paths:
        path.expanduser().stat()
    reader = open_reader(model, min_score)
    serve_on_stdio(lambda progress: Documents(paths, reader, progress=progress))
