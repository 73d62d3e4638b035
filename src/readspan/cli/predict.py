"""`readspan predict`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import warn, with_progress
from readspan.cli.options import (
    ColumnOption,
    DataArgument,
    MinScoreOption,
    ModelOption,
    SchedulerOption,
    SkipOption,
)
from readspan.datasets.loading import LoadOptions, Use, read_examples
from readspan.evaluation.predictions import write_predictions
from readspan.files import write_json
from readspan.outputs import claim_files, is_predictions
from readspan.reader import Reader
from readspan.reader_choice import ReaderChoice, answer_on_cluster


def predict(
    data: DataArgument,
    out: Annotated[
        Path,
        typer.Option("--out", "-o", help="JSON of {id: text} or, if named .csv, Id,Predicted."),
    ],
    na_probs: Annotated[
        Path | None, typer.Option(help="Also write JSON of {id: probability of no answer}.")
    ] = None,
    model: ModelOption = "fast",
    min_score: MinScoreOption = None,
    scheduler: SchedulerOption = None,
    columns: ColumnOption = None,
    skip_invalid: SkipOption = False,
) -> None:
    """Answer every question of a data file."""
    options = LoadOptions.of(columns, skip_invalid, False)
    with claim_files([out, na_probs], [data], own=is_predictions):
        examples = read_examples(data, Use.ASKING, options, warn)
        pairs = [(example.question, example.context) for example in examples]
        if scheduler:
            replies = answer_on_cluster(scheduler, ReaderChoice.of(model, min_score), pairs)
        else:
            replies = Reader.load(model, min_score=min_score).answer_many(pairs)
        ids = [example.id for example in examples]
        answers = dict(zip(ids, with_progress("Answering", replies, len(ids)), strict=True))
        write_predictions(out, {name: answer.text for name, answer in answers.items()})
        if na_probs:
            write_json(na_probs, {name: a.no_answer_probability for name, a in answers.items()})
    warn(f"Wrote {len(answers):,} predictions to {out}.")
