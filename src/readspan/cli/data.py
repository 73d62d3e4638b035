"""`readspan data`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import one_line, progress_bar, warn
from readspan.cli.options import (
    BlankOption,
    ColumnOption,
    DataArgument,
    DocumentsOption,
    SkipOption,
)
from readspan.datasets.loading import LoadOptions, Use, load_dataset
from readspan.datasets.writing import check_layout, write_examples
from readspan.errors import ReadspanError
from readspan.evaluation.label_checks import check_files
from readspan.files import write_atomically
from readspan.outputs import claim_files, is_converted, is_vectors
from readspan.text.glove import DEFAULT_WORDS, TABLE_SUFFIX, build_exact_table, build_table

data = typer.Typer(help="Download, check, convert and prepare data.", rich_markup_mode=None)


@data.command()
def download(
    out: Annotated[
        Path | None, typer.Option(help="The folder to keep them in. Default: the user's cache.")
    ] = None,
    glove: Annotated[bool, typer.Option(help="Also fetch GloVe 840B, which is 2 GB.")] = True,
) -> None:
    """Fetch SQuAD 2.0 and GloVe, make the report's dev and test sets, and print their paths."""
    from readspan.datasets.public import GLOVE, TRAIN, Downloads

    downloads = Downloads(progress_bar, out)
    print(downloads.fetch(TRAIN), *downloads.fetch_halves(), sep="\n", flush=True)
    if glove:
        print(downloads.fetch(GLOVE))


@data.command()
def check(
    files: Annotated[list[Path], typer.Argument(metavar="DATA...", help="Files of questions.")],
    documents: DocumentsOption = None,
    columns: ColumnOption = None,
    blank: BlankOption = False,
) -> None:
    """List every problem of these files, and warn where they share contexts."""
    lines, problems = check_files(files, LoadOptions.of(columns, False, blank), documents)
    for line in lines:
        print(one_line(line))
    if problems:
        raise ReadspanError(f"Problems found: {problems:,}.")


@data.command()
def convert(
    source: DataArgument,
    out: Annotated[
        Path,
        typer.Option("--out", "-o", help="SQuAD 2.0's .json, or .jsonl of Hugging Face's rows."),
    ],
    columns: ColumnOption = None,
    skip_invalid: SkipOption = False,
    blank: BlankOption = False,
) -> None:
    """Write a file of questions in a standard layout, with its offsets repaired."""
    check_layout(out)
    with claim_files([out], [source], own=is_converted):
        dataset = load_dataset(source, LoadOptions.of(columns, skip_invalid, blank))
        examples = dataset.usable(Use.TRAINING, skip_invalid=skip_invalid)
        write_examples(out, examples)
    if remarks := dataset.remarks(Use.TRAINING):
        warn(f"{source}: {'; '.join(remarks)}.")
    warn(f"Wrote {len(examples):,} questions to {out}.")


@data.command()
def vectors(
    glove: Annotated[Path, typer.Argument(metavar="GLOVE", help="Vectors in GloVe's text format.")],
    out: Annotated[Path, typer.Option("--out", "-o", help=f"The {TABLE_SUFFIX} file to write.")],
    words: Annotated[int, typer.Option(min=1, help="Keep this many words.")] = DEFAULT_WORDS,
    exact: Annotated[
        bool, typer.Option("--exact", help="Keep letter case, and half precision.")
    ] = False,
) -> None:
    """Build a table of word vectors, for train --vectors."""
    if out.suffix != TABLE_SUFFIX:
        raise ReadspanError(f"The table's name must end in {TABLE_SUFFIX}, and {out} does not.")
    with claim_files([out], [glove], own=is_vectors):
        table = build_exact_table(glove, words=words) if exact else build_table(glove, words)
        write_atomically(out, table.to_bytes())
    warn(f"Wrote the first {len(table.words):,} words to {out}.")
