"""The `readspan` command."""

import io
import sys
from typing import Annotated

import typer

from readspan import __version__
from readspan.cli.ask import ask
from readspan.cli.calibrate import calibrate
from readspan.cli.console import warn
from readspan.cli.data import data
from readspan.cli.ensemble import ensemble
from readspan.cli.evaluate import evaluate
from readspan.cli.extract import extract
from readspan.cli.mcp import mcp
from readspan.cli.models import models
from readspan.cli.predict import predict
from readspan.cli.reproduce import reproduce
from readspan.cli.serve import serve
from readspan.cli.train import train
from readspan.errors import ReadspanError
from readspan.reading.backends.kernel import chosen_path

BAD_INPUT = 2

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
_ANSWERING = ask, extract, serve, mcp, models, predict
for command in (*_ANSWERING, evaluate, train, calibrate, ensemble, reproduce):
    app.command()(command)
app.add_typer(data, name="data")


@app.callback(invoke_without_command=True)
def _readspan(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version, and the kernel in use.")
    ] = False,
) -> None:
    """Ask a question of a text, and get the exact words that answer it, or "no answer"."""
    if version or context.invoked_subcommand is None:
        print(
            f"readspan {__version__} (kernel: {chosen_path()})" if version else context.get_help()
        )
        raise typer.Exit


def main() -> None:
    """Run a command. Bad input of any kind exits with 2 and one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(prog_name="readspan", standalone_mode=False))
    except ReadspanError as error:
        message = str(error)
    except typer.TyperException as error:
        message = error.format_message()
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    warn(f"readspan: {message}")
    sys.exit(BAD_INPUT)
