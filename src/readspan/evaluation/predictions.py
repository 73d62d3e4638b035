"""Predictions, and their files: the official `{id: text}` JSON, or CSV of Id and Predicted."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from readspan.errors import ReadspanError
from readspan.files import (
    FORMULA,
    read_json,
    read_text,
    without_formula,
    write_atomically,
    write_json,
)
from readspan.text.separated import split_rows

_COLUMNS = ["Id", "Predicted"]


@dataclass(frozen=True)
class Prediction:
    """A reply, with "" for no answer. A predictions file gives only the text."""

    text: str
    start: int | None = None
    score: float | None = None
    withheld: "Prediction | None" = None  # The best span, where the reply is no answer.


def write_predictions(path: Path, predictions: Mapping[str, str]) -> None:
    if path.suffix.lower() != ".csv":
        write_json(path, dict(predictions))
        return
    text = io.StringIO()
    # The metrics ignore the apostrophe that guards a formula.
    rows = (list(map(without_formula, row)) for row in predictions.items())
    csv.writer(text).writerows([_COLUMNS, *rows])
    write_atomically(path, text.getvalue().encode(errors="replace"))


def read_predictions(path: Path) -> dict[str, str]:
    if path.suffix.lower() == ".csv":
        return _read_csv(path)
    predictions = read_json(path)
    if not isinstance(predictions, dict):
        raise ReadspanError(f"{path} must be one JSON object, from question ids to answers.")
    for name, text in predictions.items():
        if not isinstance(text, str):
            raise ReadspanError(f'{path}: the answer for {name!r} must be text, or "" for none.')
    return predictions


def _read_csv(path: Path) -> dict[str, str]:
    rows, broken = split_rows(read_text(path), lambda rows: any(map(_columns, rows)))
    top = next((at for at, row in enumerate(rows) if _columns(row)), None)
    if top is None:
        raise ReadspanError(f"{path} must have the header {','.join(_COLUMNS)}.")
    columns, predictions = _columns(rows[top]), dict[str, str]()
    for number, row in enumerate(rows[top + 1 :], top + 2):
        if not "".join(row).strip():
            continue
        if number in broken or len(row) <= max(columns) or any(row[len(rows[top]) :]):
            raise ReadspanError(f"{path}, row {number}: expected an id and an answer.")
        cells = (row[column].lstrip(" ") for column in columns)
        name, answer = (c.removeprefix("'") if FORMULA.match(c) else c for c in cells)
        if predictions.setdefault(name.strip(), answer) != answer:
            raise ReadspanError(f"{path}, row {number}: the id {name!r} has a second answer.")
    return predictions


def _columns(row: list[str]) -> list[int]:
    """Give the columns of the id and the answer, or none if this row is not the header."""
    names, wanted = ([cell.strip().lower() for cell in cells] for cells in (row, _COLUMNS))
    return list(map(names.index, wanted)) if set(wanted) <= set(names) else []
