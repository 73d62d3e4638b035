"""`readspan evaluate`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from readspan.cli.options import (
    BlankOption,
    ColumnOption,
    DataArgument,
    JsonOption,
    MinScoreOption,
    ModelOption,
    SkipOption,
)
from readspan.cli.progress import collect_answers, warn
from readspan.datasets.examples import Example
from readspan.datasets.loading import LoadOptions, Use, read_examples
from readspan.errors import ReadspanError
from readspan.files import check_outputs, write_atomically
from readspan.reading.evaluation import answer_examples, as_prediction
from readspan.reading.model import BUNDLED_MODELS
from readspan.reading.reader import Reader
from readspan.scoring.comparison import compare, format_comparison
from readspan.scoring.metrics import check_complete, format_scores, official_scores
from readspan.scoring.predictions import Prediction, read_predictions


def evaluate(
    data: DataArgument,
    predictions: Annotated[
        Path | None, typer.Option(help="Score this JSON or CSV file rather than a model.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="OTHER", help="Compare with a model or predictions file.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML page of the errors.")] = None,
    as_json: JsonOption = False,
    model: ModelOption = "fast",
    min_score: MinScoreOption = None,
    columns: ColumnOption = None,
    skip_invalid: SkipOption = False,
    blank: BlankOption = False,
) -> None:
    """Score a model or a predictions file: official EM and F1, and AvNA."""
    names: list[str | Path] = [
        predictions or model,
        *([_file_or_model(against)] if against else []),
    ]
    files = [name for name in names if isinstance(name, Path)]
    if (predictions and model != "fast") or (files == names and min_score is not None):
        raise ReadspanError("--predictions is scored as it stands: drop --model and --min-score.")
    for source in (data, *files):
        check_outputs([report] if report else [], source)
    examples = read_examples(data, Use.SCORING, LoadOptions.of(columns, skip_invalid, blank), warn)
    systems = [_open(name, examples, min_score) for name in names]
    ours, *theirs = (_predict(system, examples) for system in systems)

    scores = official_scores(examples, _texts(ours))
    record: dict[str, Any] = dict(scores)
    remarks = []
    if against:
        differences = compare(examples, _texts(ours), _texts(theirs[0]))
        record["against"] = {name: asdict(each) for name, each in differences.items()}
        remarks = format_comparison(against, differences)
    print(json.dumps(record, indent=2) if as_json else "\n".join([format_scores(scores), *remarks]))
    if report:
        from readspan.scoring.report.page import render_report

        title = f"{Path(names[0]).name} on {data.name}"
        write_atomically(report, render_report(title, examples, ours, remarks))
        warn(f"The report is in {report}.")


def _file_or_model(name: str) -> str | Path:
    path = Path(name)
    is_named_as_file = path.suffix.lower() in (".json", ".csv") and not path.is_dir()
    return path if is_named_as_file or (path.is_file() and name not in BUNDLED_MODELS) else name


def _open(
    name: str | Path, examples: Sequence[Example], min_score: float | None
) -> Reader | dict[str, str]:
    """Open both systems before either answers, so that a mistyped one is refused at once."""
    if isinstance(name, str):
        return Reader.load(name, min_score=min_score)
    texts = read_predictions(name)
    try:
        check_complete(examples, texts)
    except ReadspanError as error:
        raise ReadspanError(f"{name}: {error}") from error
    return texts


def _predict(system: Reader | dict[str, str], examples: Sequence[Example]) -> dict[str, Prediction]:
    if isinstance(system, dict):
        return {name: Prediction(text) for name, text in system.items()}
    answers = collect_answers(examples, answer_examples(system, examples))
    return {name: as_prediction(answer) for name, answer in answers.items()}


def _texts(predictions: Mapping[str, Prediction]) -> dict[str, str]:
    return {name: prediction.text for name, prediction in predictions.items()}
