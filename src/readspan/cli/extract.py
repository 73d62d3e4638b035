"""`readspan extract`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import progress_bar, warn
from readspan.cli.options import ChosenModelOption, MinScoreOption, SchedulerOption
from readspan.cli.readers import warn_if_uncalibrated
from readspan.models.inventory import model_in_use
from readspan.reader_choice import ReaderChoice


def extract(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    fields: Annotated[Path, typer.Option(help='A TOML file of name = "question" lines.')],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The .xlsx, .csv or .jsonl to write or update.")
    ],
    review_below: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, help="Mark replies that score less for review. Default: the model's."
        ),
    ] = None,
    model: ChosenModelOption = None,
    min_score: MinScoreOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Ask each document the same questions. Run again, it keeps corrections and adds new files."""
    from readspan.extraction import extractor  # Kept out of the start-up time of `ask`.

    reader = ReaderChoice.of(model_in_use(model), min_score)
    warn_if_uncalibrated(reader.load())
    job = extractor.Extraction(paths, fields, out, reader, review_below, scheduler)
    with progress_bar("Extracting") as progress:
        statuses = extractor.extract(job, progress, warn)
    counts = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
    warn(f"Wrote {out}: {counts}.")
