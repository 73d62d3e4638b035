"""Read a record's label: its answers, a mark that it is unanswerable, or no label."""

import datetime
import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from readspan.datasets.literals import looks_like_literal, parse_literal
from readspan.errors import ReadspanError

_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0")
# What people type for "no answer". Where the context has the same word, it is a real answer.
_NO_ANSWER = ("no answer", "no_answer", "unanswerable", "not answerable", "none", "n/a")
_DASHES = "-–—"


@dataclass(frozen=True)
class Label:
    """An answer as its file gives it: offsets may be missing or off, and the text missing."""

    text: str | None
    start: int | None = None
    end: int | None = None


# Empty for no answer, and None where there is no label.
Labels = tuple[Label, ...] | None


def as_text(value: Any) -> str:
    """Give a cell as text, whatever type a spreadsheet or pandas made of it."""
    match value:
        case str():
            return value
        case None:
            return ""
        case float():
            return "" if math.isnan(value) else f"{value:.15g}"
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case list() | dict() | bytes():
            raise ReadspanError(f"expected text, not {str(value)[:60]}.")
    return str(value)


def as_offset(value: Any) -> int | None:
    """Ignore an offset that is not a number, since the answer's text is enough to place it."""
    text = str(value).strip().removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) < 12 else None


def as_flag(value: Any, whether: str = "it has an answer") -> bool | None:
    text = as_text(value).strip().lower()
    if text and text not in _YES + _NO:
        raise ReadspanError(f"{text[:60]!r} does not say whether {whether}: use yes or no.")
    return text in _YES if text else None


def read_labels(value: Any, start: Any = None) -> Labels:
    """Read a text, a dict of parallel lists, or a list of texts or dicts. Blank is no label."""
    match value:
        # Only offsets, as doccano and spaCy write them.
        case [int(first), int(end), str()] | {"start_offset": int(first), "end_offset": int(end)}:
            return (Label(None, first, end),)
        case {"start": int(first), "end": int(end)} if "text" not in value:
            return (Label(None, first, end),)
        case [int(first), int(end)] if start is None and first < end:
            raise ReadspanError(
                f"the answer {value} could be two numbers or two offsets. "
                f'Write ["{first}", "{end}"], or [{first}, {end}, "ANSWER"].'
            )
    if isinstance(value, dict):
        if "text" not in value:
            raise ReadspanError('an answer has no "text".')
        value, start = value["text"], value.get("answer_start", value.get("start"))
    if not isinstance(value, list):
        text = as_text(value)
        return (Label(text, as_offset(start)),) if text.strip() else None
    starts = start[: len(value)] if isinstance(start, list) else [start][: len(value)]
    each = [read_labels(item, at) for item, at in zip_longest(value, starts)]
    labels = tuple(label for some in each for label in some or ())
    return labels if labels or None not in each else None


def read_cell(cell: Any, start: Any, context: str) -> Labels:
    """Read an answer as typed into a sheet, or as pandas wrote it there."""
    if isinstance(cell, str) and (text := cell.strip()):
        if looks_like_literal(text) and (text == "[]" or text not in context):
            return read_labels(parse_literal(text), start)
        word = text.lower().strip("()[]<>.")
        if not text.strip(_DASHES) or (word in _NO_ANSWER and word not in context.lower()):
            return ()
    return read_labels(cell, start)


def with_flag(labels: Labels, is_unanswerable: bool | None) -> Labels:
    if is_unanswerable and labels:
        raise ReadspanError("it is marked as unanswerable, yet has an answer.")
    if is_unanswerable is None:
        return labels
    # Annotation tools export a question that nobody has answered yet as answerable, and empty.
    return () if is_unanswerable else labels or None
