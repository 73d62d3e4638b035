"""`readspan evaluate`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from readspan.cli.console import warn, with_progress
from readspan.cli.options import (
    BlankOption,
    ColumnOption,
    DataArgument,
    DocumentsOption,
    FieldsOption,
    JsonOption,
    MinScoreOption,
    SkipOption,
)
from readspan.datasets.examples import Example
from readspan.datasets.labelled_data import LabelledData, check_documents_used, read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.errors import ReadspanError
from readspan.evaluation.analysis import Judged, judge
from readspan.evaluation.comparison import compare, format_comparison
from readspan.evaluation.contexts import answer_examples, as_prediction
from readspan.evaluation.folders import ask_folder, folder_scores, format_folder_scores
from readspan.evaluation.metrics import check_complete, format_scores, official_scores
from readspan.evaluation.predictions import Prediction, read_predictions
from readspan.files import write_atomically
from readspan.models.manifest import BUNDLED_MODELS
from readspan.outputs import claim_files, is_report
from readspan.reader import Reader
from readspan.reader_choice import ReaderChoice


def evaluate(
    data: DataArgument,
    predictions: Annotated[
        Path | None, typer.Option(help="Score this JSON or CSV file rather than a model.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="OTHER", help="Compare with a model or predictions file.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML page of the errors.")] = None,
    documents: DocumentsOption = None,
    fields: FieldsOption = None,
    as_json: JsonOption = False,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            metavar="MODEL",
            help="fast, accurate, best, a model folder or a Hugging Face model. "
            "Default: fast; with --fields, the one that extract uses.",
        ),
    ] = None,
    min_score: MinScoreOption = None,
    columns: ColumnOption = None,
    skip_invalid: SkipOption = False,
    blank: BlankOption = False,
) -> None:
    """Score a model or a predictions file, on contexts, a folder's questions or a sheet."""
    options = LoadOptions.of(columns, skip_invalid, blank)
    if fields:
        if predictions or against or report or documents:
            raise ReadspanError(
                "--fields takes no --predictions, --against, --report or --documents."
            )
        from readspan.cli.corrections import evaluate_sheet
        from readspan.models.inventory import model_in_use

        choice = ReaderChoice.of(model_in_use(model), min_score)
        evaluate_sheet(data, fields, choice, options, as_json=as_json)
        return
    names: list[str | Path] = [predictions or model or "fast"]
    names += [_file_or_model(against)] if against else []
    files = [name for name in names if isinstance(name, Path)]
    if (predictions and model not in (None, "fast")) or (files == names and min_score is not None):
        raise ReadspanError("--predictions is scored as it stands: drop --model and --min-score.")
    with claim_files([report], [data, *files], own=is_report):
        labelled = read_labelled([data], Use.SCORING, options, documents, warn)
        check_documents_used(documents, labelled)
        if labelled.sets and files:
            raise ReadspanError("Questions on a folder are scored with models, not predictions.")
        systems = [_open(name, labelled.examples, min_score) for name in names]
        judged, of_folder = _attempt(systems[0], labelled, options)
        examples, texts = [each.example for each in judged], _texts(judged)
        scores, remarks = official_scores(examples, texts) | of_folder, []
        table = format_folder_scores(scores) if of_folder else format_scores(scores)
        if against:
            others, _ = _attempt(systems[1], labelled, options)
            differences = compare(examples, texts, _texts(others))
            scores["against"] = {name: asdict(each) for name, each in differences.items()}
            remarks = format_comparison(against, differences)
        print(json.dumps(scores, indent=2) if as_json else "\n".join([table, *remarks]))
        if report:
            from readspan.evaluation.report.page import render_report

            if min_score is not None:
                remarks.insert(0, f"Made with --min-score {min_score:g}, not the model's own rule.")
            title = f"{Path(names[0]).name} on {data.name}"
            write_atomically(report, render_report(title, judged, remarks, of_folder))
            warn(f"The report is in {report}.")


def _texts(judged: Sequence[Judged]) -> dict[str, str]:
    return {each.example.id: each.prediction.text for each in judged}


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


def _attempt(
    system: Reader | dict[str, str], data: LabelledData, options: LoadOptions
) -> tuple[list[Judged], dict[str, Any]]:
    """Judge a system's replies. For questions on a folder, also give the folder's own scores."""
    if isinstance(system, dict):
        return [judge(each, Prediction(system[each.id])) for each in data.examples], {}
    if not data.sets:
        answers = with_progress("Answering", answer_examples(system, data.examples), len(data))
        return list(map(judge, data.examples, map(as_prediction, answers))), {}
    asked = ask_folder(system, data.sets[0], options.on_invalid(warn))
    if not (replies := with_progress("Answering", asked, len(data))):
        raise ReadspanError(f"None of the questions of {data.sets[0].source} can be asked.")
    return [reply.judged for reply in replies], folder_scores(replies)
