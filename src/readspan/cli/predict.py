"""`readspan predict`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.options import DataArgument, MinScoreOption, ModelOption
from readspan.cli.progress import answer_with_progress
from readspan.datasets.squad import read_squad
from readspan.files import check_outputs, write_json
from readspan.reading.evaluation import check_examples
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
) -> None:
    """Answer every question of a data file."""
    check_outputs([out, na_probs] if na_probs else [out], source=data)
    examples = read_squad(data)
    check_examples(examples, labelled=False)
    answers = answer_with_progress(Reader.load(model, min_score=min_score), examples)
    write_predictions(out, {name: answer.text for name, answer in answers.items()})
    if na_probs:
        write_json(na_probs, {name: a.no_answer_probability for name, a in answers.items()})
    print(f"Wrote {len(answers):,} predictions to {out}.", file=sys.stderr)
