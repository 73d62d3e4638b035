"""Make sense of a cell that a person typed, or that a spreadsheet saved in its own way."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from readspan.extraction.fields import Field
from readspan.values.meanings import ValueType, find_values, readings

_NONE = ("", "no answer", "n/a", "none", "-", "–", "—")
_DAY_ZERO = date(1899, 12, 30)  # Of a spreadsheet's serial numbers.
_ERROR = re.compile(r"#[A-Z/0_¡]+[!?]|#N/[ADB]|#NV|Err:\d+|##+")
# How spreadsheets write a number, an amount or a date that they have recognised in a CSV file.
_SAVED = re.compile(r"[-(]?[$£€]?[\d.,]+(?:E[-+]\d+)?[%)]?|\d\d?([-/.])(?:\d\d?|\w{3})\1\d{2,4}")


def is_error(cell: str) -> bool:
    return bool(_ERROR.fullmatch(cell))


def split_values(field: Field, cell: str) -> list[str]:
    values = re.split(r"[;\n]", cell) if field.many else [cell]
    kept = (value.strip() for value in values if value.strip().lower() not in _NONE)
    return [_respelled(field.type, value) for value in kept]


def parsed_spellings(cell: str) -> set[str]:
    """Give what a parsed value may have been before a spreadsheet gave it a local format."""
    kinds: tuple[ValueType, ...] = "date", "number"
    return {str(value.cell) for kind in kinds for value in readings(kind, _respelled(kind, cell))}


def originals(cell: str, evidence: str) -> Iterator[str]:
    """Yield what this cell may have been, in its evidence, before a spreadsheet reformatted it."""
    kinds: tuple[ValueType, ...] = ("date", "money", "number") if _SAVED.fullmatch(cell) else ()
    for kind in kinds:
        meant = set(readings(kind, _respelled(kind, cell)))
        found = (evidence[start:end] for start, end in find_values(kind, evidence))
        yield from (words for words in found if meant & set(readings(kind, words)))


def _respelled(kind: ValueType, cell: str) -> str:
    """Spell out a date's serial number, and a number's exponent."""
    if kind == "date" and re.fullmatch(r"[1-7]\d{4}", cell):
        return (_DAY_ZERO + timedelta(int(cell))).isoformat()
    if kind in ("number", "money") and re.fullmatch(r"-?\d[.,]?\d*[eE][-+]?\d\d?", cell):
        return f"{Decimal(cell.replace(',', '.')):f}"
    return cell
