"""The `readspan` command."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from readspan import __version__
from readspan.cli.console import warn
from readspan.errors import ReadspanError

BAD_INPUT = 2
# Each is in the module of its name.
COMMANDS = (
    *("ask", "search", "extract", "review", "serve", "mcp", "models", "predict"),
    *("evaluate", "train", "calibrate", "ensemble", "reproduce", "data"),
)


def build_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_readspan)
    for name in names:
        command = getattr(import_module(f"readspan.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def _readspan(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version, and the kernel in use.")
    ] = False,
) -> None:
    """Ask a question of a text, and get the exact words that answer it, or "no answer"."""
    if version or context.invoked_subcommand is None:
        from readspan.reading.backends.kernel import chosen_path

        print(
            f"readspan {__version__} (kernel: {chosen_path()})" if version else context.get_help()
        )
        raise typer.Exit


def main() -> None:
    """Run a command. Bad input of any kind exits with 2 and one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Starting up and ending leave no garbage, so looking for it would only take time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Importing every command takes longer than answering a question.
    app = build_app([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)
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
