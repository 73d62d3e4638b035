"""Write the table as XLSX, CSV or JSON Lines. What a document says stays text."""

import csv
import io
import json
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

import xlsxwriter

from readspan.errors import ReadspanError
from readspan.extraction.rows import Cell, Row
from readspan.files import replacing, without_formula

_SHEET_ROWS = 1_048_576
_WIDTHS = {"status": 11, "score": 9, "review": 9, "page": 7, "evidence": 60, "value": 14}
# Excel's limits.
_MOST_LINKS, _LONGEST_LINK, _FIRST_DAY = 65_530, 2_000, "1900-03-01"


@dataclass(frozen=True)
class Table:
    path: Path
    columns: Sequence[str]
    dates: Collection[str] = ()  # The columns of ISO dates.


def check_output(path: Path, rows: int) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise ReadspanError(f"The table's name must end in {', '.join(_WRITERS)}, not {path.name}.")
    if path.suffix.lower() == ".xlsx" and rows >= _SHEET_ROWS:
        raise ReadspanError(f"A sheet cannot hold {rows:,} documents. Write .csv or .jsonl.")


def write_table(table: Table, rows: Iterable[Row]) -> None:
    with replacing(table.path) as file:
        _WRITERS[table.path.suffix.lower()](file, table, rows)


def _write_jsonl(file: BinaryIO, _: Table, rows: Iterable[Row]) -> None:
    file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)


def _write_csv(file: BinaryIO, table: Table, rows: Iterable[Row]) -> None:
    # Excel needs the byte order mark to read UTF-8. Only quotes can mark 007 as text in CSV.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(without_formula, table.columns))
    for row in rows:
        writer.writerow(without_formula(c) if isinstance(c, str) else c for c in row.values())
    text.detach()


def _write_xlsx(file: BinaryIO, table: Table, rows: Iterable[Row]) -> None:
    # In memory, so that a full disk fails in one place and leaves no temporary files.
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"use_zip64": True, "in_memory": True}) as book:
        sheet, styles = book.add_worksheet("Answers"), _styles(book)
        for at, name in enumerate(table.columns):
            sheet.write_string(0, at, name, styles["heading"])
            sheet.set_column(at, at, max(_WIDTHS.get(name.split("_")[-1], 28), len(name) + 3))
        line = 0
        for line, row in enumerate(rows, 1):
            for at, (name, cell) in enumerate(row.items()):
                is_doubtful = row.get(f"{name}_review") or cell == "review"
                if isinstance(cell, int | float):
                    sheet.write_number(line, at, cell)
                elif name in table.dates and cell and len(cell) == 10 and cell >= _FIRST_DAY:
                    sheet.write_datetime(line, at, date.fromisoformat(cell), styles["date"])
                elif name == "file" and line <= _MOST_LINKS and (link := _link(cell, table.path)):
                    sheet.write_url(line, at, link, string=cell)
                elif cell:
                    sheet.write_string(
                        line, at, cell, styles["doubtful" if is_doubtful else "text"]
                    )
                elif is_doubtful:
                    sheet.write_blank(line, at, None, styles["doubtful"])
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, line, len(table.columns) - 1)
    file.write(packed.getbuffer())


def _styles(book: Any) -> dict[str, Any]:
    # The text format keeps 007 as it is even after someone edits the cell.
    styles: dict[str, dict[str, Any]] = {
        "heading": {"bold": True},
        "text": {"num_format": "@"},
        "doubtful": {"num_format": "@", "bg_color": "#FFEB9C"},
        "date": {"num_format": "yyyy-mm-dd"},
    }
    return {name: book.add_format(style) for name, style in styles.items()}


def _link(name: Cell, sheet: Path) -> str:
    """From the sheet, so that the link still works when both are moved."""
    file, folder = Path(str(name)).absolute(), sheet.absolute().parent
    path = os.path.relpath(file, folder) if file.drive == folder.drive else file
    link = quote(Path(path).as_posix(), errors="replace")
    return f"external:{link}" if len(link) <= _LONGEST_LINK else ""


_WRITERS: dict[str, Callable[[BinaryIO, Table, Iterable[Row]], None]] = {
    ".xlsx": _write_xlsx,
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
}
