"""`readspan predict`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.options import (
    ColumnOption,
    DataArgument,
    MinScoreOption,
    ModelOption,
    SchedulerOption,
    SkipOption,
)
from readspan.cli.progress import collect_answers, warn
from readspan.datasets.loading import LoadOptions, Use, read_examples
from readspan.files import check_outputs, write_json
from readspan.reading.choice import ReaderChoice
from readspan.reading.cluster import answer_on_cluster
from readspan.reading.reader import Reader
from readspan.scoring.predictions import write_predictions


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
    check_outputs([out, na_probs] if na_probs else [out], source=data)
    examples = read_examples(data, Use.ASKING, LoadOptions.of(columns, skip_invalid, False), warn)
    pairs = [(example.question, example.context) for example in examples]
    if scheduler:
        replies = answer_on_cluster(scheduler, ReaderChoice.of(model, min_score), pairs)
    else:
        replies = Reader.load(model, min_score=min_score).answer_many(pairs)
    answers = collect_answers(examples, replies)
    write_predictions(out, {name: answer.text for name, answer in answers.items()})
    if na_probs:
        write_json(na_probs, {name: a.no_answer_probability for name, a in answers.items()})
    print(f"Wrote {len(answers):,} predictions to {out}.", file=sys.stderr)
