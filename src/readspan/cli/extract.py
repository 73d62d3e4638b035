"""`readspan extract`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.loading import warn_if_uncalibrated
from readspan.cli.options import MinScoreOption, ModelOption, SchedulerOption
from readspan.cli.progress import progress_bar, warn
from readspan.reading.choice import ReaderChoice


def extract(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    fields: Annotated[Path, typer.Option(help='A TOML file of name = "question" lines.')],
    out: Annotated[Path, typer.Option("--out", "-o", help="The .xlsx, .csv or .jsonl to write.")],
    review_below: Annotated[
        float, typer.Option(min=0, max=1, help="Mark replies that score less for review.")
    ] = 0.7,
    model: ModelOption = "fast",
    min_score: MinScoreOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Ask each document the same questions. The same command resumes a run that was stopped."""
    from readspan.documents.extraction import run  # Kept out of the start-up time of `ask`.

    reader = ReaderChoice.of(model, min_score)
    warn_if_uncalibrated(reader.load())
    job = run.Extraction(paths, fields, out, reader, review_below, scheduler)
    with progress_bar("Extracting") as progress:
        statuses = run.extract(job, progress, warn)
    counts = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
    warn(f"Wrote {out}: {counts}.")
