"""`readspan search`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.options import OnlyOption, SinceOption, UnreadOption, UntilOption
from readspan.cli.places import show_notes, show_places
from readspan.cli.readers import checked_filters, open_documents


def search(
    words: Annotated[
        str, typer.Argument(metavar="WORDS", help='All of these, or a "quoted phrase".')
    ],
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    since: SinceOption = None,
    until: UntilOption = None,
    only: OnlyOption = None,
    show_unread: UnreadOption = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """List every place in files and folders that has some words."""
    filters = checked_filters(since, until, only)
    with open_documents(paths, None, names_all=show_unread) as documents:
        found = documents.search(words, **filters)
    if as_json:
        print(json.dumps(found.as_records()))
    else:
        show_places(found)
    show_notes(found.notes, is_aside=as_json)
