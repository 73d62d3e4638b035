"""`readspan data`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from readspan.errors import ReadspanError
from readspan.files import check_outputs, write_atomically
from readspan.text.glove import DEFAULT_WORDS, TABLE_SUFFIX, build_table

data = typer.Typer(help="Prepare data for training.", rich_markup_mode=None)


@data.command()
def vectors(
    glove: Annotated[Path, typer.Argument(metavar="GLOVE", help="Vectors in GloVe's text format.")],
    out: Annotated[Path, typer.Option("--out", "-o", help=f"The {TABLE_SUFFIX} file to write.")],
    words: Annotated[int, typer.Option(min=1, help="Keep this many words.")] = DEFAULT_WORDS,
) -> None:
    """Build a quantised table of word vectors, for train --vectors."""
    if out.suffix != TABLE_SUFFIX:
        raise ReadspanError(f"The table's name must end in {TABLE_SUFFIX}, and {out} does not.")
    check_outputs([out], source=glove)
    table = build_table(glove, words)
    write_atomically(out, table.to_bytes())
    print(f"Wrote the first {len(table.words):,} words to {out}.", file=sys.stderr)
