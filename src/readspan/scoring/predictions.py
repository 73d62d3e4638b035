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
    text = read_text(path).lstrip()
    # Spreadsheets save with semicolons where the comma is the decimal mark.
    header = re.match(r'(?i)"?id"? *([,;\t]) *"?predicted"?', text)
    if not header:
        raise ReadspanError(f"{path} must start with the header {','.join(_COLUMNS)}.")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=header[1], strict=True)
    predictions: dict[str, str] = {}
    try:
        next(rows)
        for row in rows:
            if not "".join(row).strip():
                continue
            if len(row) < len(_COLUMNS) or any(row[len(_COLUMNS) :]):
                raise csv.Error("expected an id and an answer")
            name, answer = (c.removeprefix("'") if FORMULA.match(c) else c for c in row[:2])
            if predictions.setdefault(name.strip(), answer) != answer:
                raise csv.Error(f"the id {name!r} has a second, different answer")
    except csv.Error as error:
        raise ReadspanError(f"{path}, line {rows.line_num}: {error}.") from error
    return predictions
