"""A corrected sheet: for each of some documents, the true values of each field."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from readspan.datasets.sheets import read_named_rows
from readspan.documents.sources import Source, find_sources
from readspan.errors import ReadspanError
from readspan.extraction.asking import letters, plain_words
from readspan.extraction.fields import Field, Fields
from readspan.extraction.learned import SAME_F1
from readspan.extraction.rows import NO_ANSWER, UNREADABLE
from readspan.text.agreement import words_f1
from readspan.values.meanings import find_values, readings

_UNMARKED = ("", "no", "n", "false", "0")
_NONE = ("no answer", "n/a", "none", "-", "–", "—")
_DAY_ZERO = date(1899, 12, 30)  # Of a spreadsheet's serial numbers.
_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")


@dataclass(frozen=True)
class CheckedRow:
    place: str
    source: Source
    truths: dict[str, list[str]]  # As they were typed. With none, the document has none.


def read_corrected(path: Path, fields: Fields, invalid: Callable[[str], None]) -> list[CheckedRow]:
    rows = []
    for number, cells in read_named_rows(path, ["file", *fields]):
        texts = {name: _as_typed(cell) for name, cell in cells.items()}
        is_marked = "checked" in fields or texts.get("checked", "yes").lower() not in _UNMARKED
        if not is_marked or texts.get("status") == UNREADABLE:
            continue
        place = f"{path}, row {number}"
        # `extract` names files from where it was run, which need not be where it wrote.
        name = texts["file"].replace("\\", "/")
        file = next((f for f in (path.parent / name, Path(name)) if f.is_file()), None)
        if file is None:
            invalid(f"{place}: there is no file {texts['file']!r} beside the sheet.")
            continue
        if broken := [n for n in fields if _ERROR.fullmatch(texts.get(n.casefold(), ""))]:
            invalid(f"{place}, field {broken[0]!r}: it holds a spreadsheet's error, not a value.")
            continue
        truths = {n: _truths(texts, n.casefold(), field) for n, field in fields.items()}
        rows.append(CheckedRow(place, find_sources([file])[0], truths))
    if not rows:
        raise ReadspanError(f"{path} has no checked row whose file is there.")
    return rows


def likeness(field: Field, found: str, truth: str) -> float:
    """Give 1 for the same meaning, and otherwise the word F1 of two values that have none."""
    if field.type != "text" and (meant := readings(field.type, truth, field.day_first)):
        read = {value.meaning for value in readings(field.type, found, field.day_first)}
        return float(any(value.meaning in read for value in meant))
    if letters(found) == letters(truth):
        return 1.0
    return words_f1(plain_words(found), plain_words(truth))


def count_right(field: Field, found: Sequence[str], truths: Sequence[str]) -> int:
    """Count the true values that were found, each by a value of its own."""
    left = list(found)
    for truth in truths:
        best = max(left, key=lambda each: likeness(field, each, truth), default=None)
        if best is not None and likeness(field, best, truth) >= SAME_F1:
            left.remove(best)
    return len(found) - len(left)


def split_values(field: Field, cell: str) -> list[str]:
    values = re.split(r"[;\n]", cell) if field.many else [cell]
    return [value.strip() for value in values if value.strip().lower() not in ("", *_NONE)]


def _truths(texts: Mapping[str, str], name: str, field: Field) -> list[str]:
    """NAME holds the truth, unless it is NAME_value that was corrected."""
    cells = (_respelled(field, texts.get(name + end, "")) for end in ("", "_value"))
    words, parsed = (split_values(field, cell) for cell in cells)
    if field.type == "text" or not parsed:
        return words
    if not words:
        return parsed if texts.get(f"{name}_status") == NO_ANSWER else []
    evidence = texts.get(f"{name}_evidence", "")
    is_untouched = all(each in evidence for each in words)
    in_evidence = count_right(field, list(_values_of(evidence, field)), parsed)
    return parsed if is_untouched and in_evidence < len(parsed) else words


def _respelled(field: Field, cell: str) -> str:
    """Undo what a spreadsheet does to a number or a date that it saves as text."""
    if field.type == "date" and re.fullmatch(r"[1-7]\d{4}", cell):
        return (_DAY_ZERO + timedelta(int(cell))).isoformat()
    if field.type not in ("number", "money"):
        return cell
    cell = re.sub(r"(?<=\d) (?=\d{3}\b)", "", unicodedata.normalize("NFKC", cell))
    has_exponent = re.fullmatch(r"-?\d[.,]?\d*[eE][-+]?\d\d?", cell)
    return f"{Decimal(cell.replace(',', '.')):f}" if has_exponent else cell


def _values_of(text: str, field: Field) -> Iterator[str]:
    return (text[start:end] for start, end in find_values(field.type, text))


def _as_typed(cell: Any) -> str:
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return re.sub(r"^'(?=[=+\-@])", "", str(cell).strip())
