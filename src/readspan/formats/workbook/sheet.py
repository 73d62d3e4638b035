"""The cells that a workbook's sheets show, whichever kind of file they came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from readspan.errors import UnreadableError
from readspan.formats.document import Document
from readspan.formats.number_formats import shown_number, shown_text
from readspan.formats.parts import Part, document_of
from readspan.formats.plain import check_length
from readspan.formats.sheet_tables import sheet_parts
from readspan.formats.tables import EMPTY_CELL, TableCell
from readspan.text.blocks import Kind

MOST_COLUMNS = 16_384
# Cells are counted against the limit on text as they are read, before the slow work of formatting
# them. Each is followed by "; ", and few numbers are shown with fewer digits than this.
_BETWEEN_CELLS, _FEW_DIGITS = 2, 6


class CellStyle(NamedTuple):
    number_format: str = "General"
    is_bold: bool = False
    is_from_1904: bool = False


@dataclass
class Worksheet:
    """A sheet's cells that have a value, by row and column, counted from 0."""

    name: str
    rows: dict[int, dict[int, tuple[str, bool, CellStyle]]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[range, range]] = field(default_factory=list)  # Rows and columns.
    # Whether it shows a formula that has no stored result. Such a sheet is not read, since the
    # cell beside that one would be taken for the answer.
    lacks_results: bool = False
    length: int = 0

    def shows(self, row: int, column: int) -> bool:
        return row not in self.hidden_rows and column not in self.hidden_columns

    def add(self, row: int, column: int, stored: str, look: CellStyle, *, is_number: bool) -> None:
        if stored and self.shows(row, column):
            self.rows.setdefault(row, {})[column] = stored, is_number, look
            self.length += _BETWEEN_CELLS + len(stored[:_FEW_DIGITS] if is_number else stored)
            check_length(self.length)


def workbook_of(sheets: Iterable[Worksheet]) -> Document:
    read, length = [], 0
    for sheet in sheets:
        read.append(sheet)
        check_length(length := length + sheet.length)
    whole = (sheet for sheet in read if sheet.rows and not sheet.lacks_results)
    document = document_of(part for sheet in whole for part in _parts(sheet))
    if not (names := ", ".join(repr(sheet.name) for sheet in read if sheet.lacks_results)):
        return document
    cause = f"formulas have no stored result in sheet {names}. Open it in Excel and save it"
    if not document.text:
        raise UnreadableError(f"not calculated: {cause}")
    return replace(document, warning=f"partly read: {cause}")


def _parts(sheet: Worksheet) -> Iterator[Part]:
    rows = _with_gaps(sheet.rows, sheet.hidden_rows)
    columns = _with_gaps({at for row in sheet.rows.values() for at in row}, sheet.hidden_columns)
    cells = {
        row: {column: _cell(*stored) for column, stored in sheet.rows[row].items()}
        for row in sheet.rows
    }
    for down, across in sheet.merged:
        if first := cells.get(down.start, {}).get(across.start):
            for row in filter(cells.__contains__, _among(rows, down)):
                cells[row] |= dict.fromkeys(_among(columns, across), first)
    if not re.fullmatch(r"Sheet ?\d*", sheet.name):
        yield Part(Kind.HEADING, sheet.name, 3)
    shown = (cells.get(row, {}) for row in rows)
    yield from sheet_parts([[row.get(column, EMPTY_CELL) for column in columns] for row in shown])


def _cell(stored: str, is_number: bool, look: CellStyle) -> TableCell:
    if is_number:
        text = shown_number(stored, look.number_format, is_from_1904=look.is_from_1904)
    else:
        text = shown_text(stored, look.number_format)
    return TableCell([Part(Kind.PARAGRAPH, text)], is_bold=look.is_bold)


def _with_gaps(used: Iterable[int], hidden: set[int]) -> list[int]:
    """List the rows or columns in use, with one empty one wherever a person sees a gap."""
    places: list[int] = []
    for place in sorted(used):
        between = range(places[-1] + 1 if places else place, place)
        gap = next((at for at in between if at not in hidden), None)
        places += [place] if gap is None else [gap, place]
    return places


def _among(places: list[int], stretch: range) -> list[int]:
    return places[bisect_left(places, stretch.start) : bisect_right(places, stretch.stop - 1)]
