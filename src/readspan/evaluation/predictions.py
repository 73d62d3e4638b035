"""Predictions, and their files: the official `{id: text}` JSON, or CSV of Id and Predicted."""

import csv
import io
import re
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
    text = read_text(path)
    # Spreadsheets save with semicolons where the comma is the decimal mark.
    mark = re.search(r'(?i)([,;\t]) *"?predicted\b|\bpredicted"? *([,;\t])', text)
    delimiter = mark[1] or mark[2] if mark else ","
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    wanted = [name.lower() for name in _COLUMNS]
    predictions: dict[str, str] = {}
    try:
        headers = ([cell.strip().lower() for cell in row] for row in rows)
        header = next((names for names in headers if set(wanted) <= set(names)), None)
        if header is None:
            raise ReadspanError(f"{path} must have the header {','.join(_COLUMNS)}.")
        columns = list(map(header.index, wanted))
        for row in rows:
            if not "".join(row).strip():
                continue
            if len(row) <= max(columns) or any(row[len(header) :]):
                raise csv.Error("expected an id and an answer")
            cells = (row[column] for column in columns)
            name, answer = (c.removeprefix("'") if FORMULA.match(c) else c for c in cells)
            if predictions.setdefault(name.strip(), answer) != answer:
                raise csv.Error(f"the id {name!r} has a second, different answer")
    except csv.Error as error:
        raise ReadspanError(f"{path}, line {rows.line_num}: {error}.") from error
    return predictions
