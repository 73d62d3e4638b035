"""A table in a workbook. Its other sheets, formulas and formats are kept."""

import io
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import product, zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import quote

import openpyxl
import python_calamine
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter

from readspan.errors import ReadspanError
from readspan.extraction.sheet.grid import Grid, as_text, find_header, load_records
from readspan.extraction.sheet.record_sheet import COUNTED, RecordSheet
from readspan.files import write_atomically

# What is read in place of a formula whose result the file does not hold.
NO_RESULT = "#FORMULA!"
_WIDTHS = {"status": 11, "score": 9, "review": 9, "page": 7, "evidence": 60, "checked": 10}
_FLAGGED = PatternFill("solid", fgColor="FFFFEB9C")
# Excel's limits.
_MOST_ROWS, _MOST_LINKS, _LONGEST_LINK, _FIRST_DAY = 1_048_576, 65_530, 2_000, date(1900, 3, 1)
# The parts of a workbook that openpyxl would drop or redraw, by how their names start.
_FRAGILE = {
    "xl/chart": "a chart",
    "xl/media/": "a picture",
    "xl/threadedComments/": "threaded comments",
    "xl/slicer": "a slicer",
    "xl/ctrlProps/": "a form control",
    "xl/embeddings/": "an embedded object",
    "xl/connections": "a data connection",
    "xl/richData/": "a picture or a linked data type",
    "xl/vbaProject": "macros",
}


def read_tables(path: Path, data: bytes) -> dict[str, list[list[Any]]]:
    """Give the values of each sheet of an XLSX, XLS or ODS file."""
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = map(book.get_sheet_by_name, book.sheet_names)
        return {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}
    except python_calamine.CalamineError as error:
        raise ReadspanError(f"{path} cannot be read as a workbook: {error}.") from error


def may_be_own(data: bytes) -> bool:
    """Look for one of our headings without loading the workbook, which might be huge."""
    with (
        suppress(zipfile.BadZipFile, zlib.error, RuntimeError),
        zipfile.ZipFile(io.BytesIO(data)) as parts,
    ):
        for name in {"xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"} & {*parts.namelist()}:
            with parts.open(name) as part:
                if b"_status<" in part.read(1_000_000):
                    return True
    return False


def likeliest_table(tables: dict[str, list[list[Any]]]) -> str:
    """Give the name of the sheet with the answers, even if there is a copy of it."""
    return max(tables, key=lambda name: (find_header(tables[name])[0][:2], name == "Answers"))


class XlsxGrid(Grid):
    def __init__(self, path: Path, data: bytes, sheet: Any = None, rows: Any = ()) -> None:
        """Open the table of answers, or else this `sheet` of an open workbook, with its `rows`."""
        self._data, self._dropped, self._sheet = data, "", sheet
        self._tables: dict[str, list[list[Any]]] = {}
        self._formulas: set[tuple[int, int]] = set()
        self._records: dict[str, tuple[XlsxGrid, RecordSheet]] = {}
        if data:
            self._load(path)
            rows = self._tables[self._sheet.title]
        elif sheet is None:
            self._sheet = openpyxl.Workbook().active
            self._sheet.title = "Answers"
        if not rows:
            self._sheet.freeze_panes, self._sheet.auto_filter.ref = "B2", "A1:A1"
        super().__init__(path, self._with_errors(list(rows)))
        self._files = [self.text(line, "file") for line in range(len(self.rows))]

    def _load(self, path: Path) -> None:
        self._tables = read_tables(path, self._data)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                book = openpyxl.load_workbook(io.BytesIO(self._data), rich_text=True)
            except Exception as error:  # It raises whatever its parsers do.
                raise ReadspanError(f"{path} cannot be read as a workbook: {error}.") from error
        removed = (re.match(r"(.*) is not supported and will be", str(w.message)) for w in caught)
        self._dropped = next((f"a {m[1]}" for m in removed if m and "Unknown" not in m[1]), "")
        self._sheet = book[likeliest_table(self._tables)]

    def _with_errors(self, rows: list[list[Any]]) -> list[list[Any]]:
        """Note which cells are formulas, and put in the errors that calamine reads as blank."""
        # `iter_rows` would make every cell of a sheet that is formatted to its last row.
        for (row, column), cell in self._sheet._cells.items():
            if cell.data_type in "ef":
                rows += [[] for _ in range(row - len(rows))]
                cells = rows[row - 1]
                cells += [""] * (column - len(cells))
                if cell.data_type == "f":
                    self._formulas.add((row - 1, column - 1))
                if cells[column - 1] == "":
                    cells[column - 1] = NO_RESULT if cell.data_type == "f" else cell.value
        return rows

    def hold_records(self, name: str, keys: Sequence[str]) -> None:
        book, title = self._sheet.parent, re.sub(r"[][:*?/\\']", "_", name)[:31]
        rows = self._tables.get(title, [])
        is_theirs = title.casefold() in map(str.casefold, book.sheetnames) and not (
            rows and rows[0][0] == "file" and title != self._sheet.title
        )
        if keys and is_theirs:
            raise ReadspanError(f"{self.path} has another sheet {title!r}. Rename it or the field.")
        if is_theirs or not (keys or rows):
            return
        own = XlsxGrid(self.path, b"", book[title] if rows else book.create_sheet(title), rows)
        self._records[name] = own, (records := RecordSheet(own, keys))
        for line, at in product(range(len(self._files)), self.columns(name)[:1]):
            if COUNTED.fullmatch(self.text(line, name)) and self._files[line]:
                self.rows[line][at] = records.read(self._files[line])

    def add_row(self) -> int:
        if self.top + len(self.rows) + 1 >= _MOST_ROWS:
            raise ReadspanError(f"A sheet holds only {_MOST_ROWS:,} rows. Write .csv or .jsonl.")
        return super().add_row()

    def add_column(self, name: str, *, is_shown: bool) -> None:
        super().add_column(name, is_shown=is_shown)
        number = len(self.header)
        _put(self._cell(-1, number - 1), name).font = Font(bold=True)
        # One entry may format a whole run of columns, and two must not overlap.
        for other in self._sheet.column_dimensions.values():
            if other.min and other.min <= number <= other.max:
                other.max = max(other.min, number - 1)
        column = self._sheet.column_dimensions[get_column_letter(number)]
        column.width = max(_WIDTHS.get(name.split("_")[-1], 28), len(name) + 3)
        column.hidden, column.outlineLevel = not is_shown, int(not is_shown)

    def rename_column(self, at: int, name: str) -> None:
        super().rename_column(at, name)
        _put(self._cell(-1, at), name)

    def is_formula(self, line: int, name: str) -> bool:
        return any((self.top + line + 1, at) in self._formulas for at in self.columns(name)[:1])

    def paint(self, line: int, name: str, *, is_flagged: bool) -> None:
        """Colour a flagged cell and clear any other, unless a person has coloured it."""
        for cell in (self._cell(line, at) for at in self.columns(name)[:1]):
            is_painted = str(cell.fill.fgColor.rgb)[2:] == _FLAGGED.fgColor.rgb[2:]
            if is_flagged != is_painted and (is_painted or not cell.fill.fill_type):
                cell.fill = _FLAGGED if is_flagged else PatternFill()

    def link(self, line: int, name: str, file: Path) -> None:
        """Link from the sheet's folder, so that the link still works when both are moved."""
        file, folder = file.absolute(), self.path.absolute().parent
        path = os.path.relpath(file, folder) if file.drive == folder.drive else file
        target = quote(Path(path).as_posix(), errors="replace")
        if line < _MOST_LINKS and len(target) <= _LONGEST_LINK:
            cell = self._cell(line, self.columns(name)[0])
            cell.hyperlink, cell.font = target, Font(color="FF0000FF", underline="single")

    def check_writable(self) -> None:
        if not self._data:
            return
        with zipfile.ZipFile(io.BytesIO(self._data)) as parts:
            names = parts.namelist()
            drawings = (parts.read(n) for n in names if n.startswith("xl/drawings/drawing"))
            risks = [what for n in names for start, what in _FRAGILE.items() if n.startswith(start)]
            risks += ["a shape" for drawing in drawings if b"Anchor" in drawing]
        risks += ["merged cells" for r in self._sheet.merged_cells.ranges if r.max_row > self.top]
        if risk := next(iter(risks), self._dropped):
            raise ReadspanError(
                f"{self.path} has {risk}, which writing to it could damage. "
                "Move that to another workbook, or name a new output."
            )

    def save(self) -> None:
        files = [self.text(line, "file") for line in range(len(self.rows))]
        for name, (own, records) in self._records.items():
            for line, (old, file) in enumerate(zip_longest(self._files, files, fillvalue="")):
                if file and (found := load_records(text := self.text(line, name))) is not None:
                    records.write(old or file, file, text)
                    count = f"{len(found)} row{'s' * (len(found) > 1)}" * bool(found)
                    _put(self._cell(line, self.columns(name)[0]), count)
            own._extend_filters()
        self._files = files
        self._extend_filters()
        packed = io.BytesIO()
        self._sheet.parent.save(packed)
        write_atomically(self.path, packed.getvalue())

    def _extend_filters(self) -> None:
        """Extend filters over new rows and columns, so that sorting keeps each row together."""
        last = self.top + 1 + max(len(self.rows), 1)
        whole = f"A{self.top + 1}:{get_column_letter(len(self.header))}{last}"
        if self._sheet.auto_filter.ref:
            self._sheet.auto_filter.ref = whole
        for table in self._sheet.tables.values():
            if table.ref.startswith(f"A{self.top + 1}:") and not table.totalsRowCount:
                table.ref = re.sub(r"\d+$", str(last), table.ref)
                if table.autoFilter:
                    table.autoFilter.ref = table.ref

    def _write(self, line: int, at: int, value: Any) -> None:
        cell, is_same = self._cell(line, at), as_text(self.rows[line][at]) == as_text(value)
        super()._write(line, at, value)
        if is_same and value:
            return
        self._formulas.discard((self.top + line + 1, at))
        if isinstance(value, date) and value >= _FIRST_DAY:
            cell.value, cell.number_format = value, "yyyy-mm-dd"
        elif isinstance(value, int | float):
            cell.value = value
            if cell.number_format == "@" or cell.is_date:
                cell.number_format = "General"
        elif value is None:
            cell.value = None
        else:
            # The text format keeps 007 as it is even after someone edits the cell.
            _put(cell, str(value)).number_format = "@"

    def _cell(self, line: int, at: int) -> Any:
        return self._sheet.cell(self.top + line + 2, at + 1)


def _put(cell: Any, text: str) -> Any:
    """Store text as text, though it look like a formula, an error or an escape."""
    escaped = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", ILLEGAL_CHARACTERS_RE.sub("", text))
    cell.value = escaped or None
    cell.data_type = "s" if escaped else "n"
    return cell
