"""XLSX: each visible sheet is a table under its name, with its numbers as they are shown."""

import datetime
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import openpyxl

from readspan.formats.document import Document
from readspan.formats.office import Package
from readspan.formats.parts import Part, document_of
from readspan.formats.raised import raised
from readspan.formats.tables import TableCell, sheet_parts
from readspan.text.blocks import Kind

_DIGITS = re.compile(r"[#0?][#0?,]*(?:\.([0#?]*))?")
# Of a number format: a currency, a colour or condition, text in quotes, one escaped, and padding.
_LITERAL = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|"([^"]*)"|\\(.)|[_*].')
_EMPTY = TableCell([])


def parse(data: bytes) -> Document:
    Package(data)  # For its limits.
    with warnings.catch_warnings(action="ignore"):  # They are of what would be lost on saving.
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, rich_text=True)
    sheets = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
    return document_of(part for sheet in sheets for part in _parts(sheet))


def _parts(sheet: Any) -> Iterator[Part]:
    # Only the cells that exist: one in the last row must not make a million empty ones.
    texts = {place: _shown(cell) for place, cell in sheet._cells.items() if cell.value is not None}
    rows: dict[int, dict[int, TableCell]] = defaultdict(dict)
    for (row, column), text in sorted(texts.items()):
        rows[row][column] = TableCell.of(text)
    hidden = [d for d in sheet.column_dimensions.values() if d.hidden]
    used = {column for _, column in texts}
    columns = sorted(c for c in used if not any(d.min <= c <= d.max for d in hidden))
    for merged in sheet.merged_cells.ranges:
        first = rows.get(merged.min_row, {}).get(merged.min_col, _EMPTY)
        for row in filter(rows.__contains__, range(merged.min_row, merged.max_row + 1)):
            rows[row] |= {c: first for c in columns if merged.min_col <= c <= merged.max_col}
    shown = (row for row in rows if not sheet.row_dimensions[row].hidden)
    table = [[rows[row].get(column) or TableCell([]) for column in columns] for row in shown]
    if table and not re.fullmatch(r"Sheet ?\d*", sheet.title):
        yield Part(Kind.HEADING, sheet.title, 3)
    yield from sheet_parts(table)


def _shown(cell: Any) -> str:
    value = cell.value
    if cell.font.strike:
        return ""
    if isinstance(value, list):
        return _rich_text(value)
    if isinstance(value, datetime.datetime):
        return f"{value.day} {value:%B %Y}" + f" {value:%H:%M}" * (value.time() != datetime.time())
    if isinstance(value, datetime.time):
        return f"{value:%H:%M}"
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return _formatted(value, cell.number_format) if is_number else str(value)


def _rich_text(runs: list[Any]) -> str:
    text = ""
    for run in runs:
        if isinstance(run, str):
            text += run
        elif not run.font.strike:
            text += raised(run.text, text) if run.font.vertAlign == "superscript" else run.text
    return text


def _formatted(number: float, number_format: str) -> str:
    """Follow a format's currency, per cent sign, grouping, decimals and leading zeros."""
    sections = number_format.split(";")
    has_own_sign = number < 0 and len(sections) > 1
    shape = _LITERAL.sub(lambda m: "".join(filter(None, m.groups())), sections[has_own_sign])
    digits = _DIGITS.search(shape)
    if not digits or re.search(r"[0#?][^0#?]+[0#?]", shape.replace(",", "").replace(".", "")):
        return f"{number:.15g}"
    places, whole = len(digits[1] or ""), digits[0].partition(".")[0]
    scaled = abs(Decimal(str(number))) * (100 if "%" in shape else 1)
    scaled /= 1000 ** (len(whole) - len(whole.rstrip(",")))
    rounded = (scaled * 10**places).to_integral_value(ROUND_HALF_UP) / 10**places
    written = f"{rounded:{',' * (',' in whole.rstrip(','))}.{places}f}"
    written = written.zfill(whole.count("0") + bool(places) + places)
    sign = "-" * (number < 0 and not (has_own_sign and re.search(r"[-(]", shape)))
    return (sign + shape[: digits.start()].lstrip() + written + shape[digits.end() :]).strip()
