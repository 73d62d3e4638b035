"""`readspan evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.options import DataArgument, JsonOption, MinScoreOption, ModelOption
from readspan.cli.progress import collect_answers
from readspan.datasets.squad import read_squad
from readspan.errors import ReadspanError
from readspan.reading.evaluation import answer_examples, check_examples
from readspan.reading.reader import Reader
from readspan.scoring.metrics import format_scores, official_scores
from readspan.scoring.predictions import read_predictions


def evaluate(
    data: DataArgument,
    predictions: Annotated[
        Path | None, typer.Option(help="Score this JSON or CSV file rather than a model.")
    ] = None,
    as_json: JsonOption = False,
    model: ModelOption = "fast",
    min_score: MinScoreOption = None,
) -> None:
    """Score a model or a predictions file: official EM and F1, and AvNA."""
    if predictions and (model != "fast" or min_score is not None):
        raise ReadspanError("--predictions is scored as it stands: drop --model and --min-score.")
    examples = read_squad(data)
    if predictions:
        texts = read_predictions(predictions)
    else:
        check_examples(examples, labelled=True)
        reader = Reader.load(model, min_score=min_score)
        answers = collect_answers(examples, answer_examples(reader, examples))
        texts = {name: answer.text for name, answer in answers.items()}
    scores = official_scores(examples, texts)
    print(json.dumps(scores, indent=2) if as_json else format_scores(scores))
