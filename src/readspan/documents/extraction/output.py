"""Write the table as XLSX, CSV or JSON Lines. What a document says stays text."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import xlsxwriter

from readspan.documents.extraction.rows import Row
from readspan.errors import ReadspanError
from readspan.files import replacing, without_formula

_SHEET_ROWS = 1_048_576
_WIDTHS = {"status": 11, "score": 9, "review": 9, "page": 7, "evidence": 60}


def check_output(path: Path, rows: int) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise ReadspanError(f"The table's name must end in {', '.join(_WRITERS)}, not {path.name}.")
    if path.suffix.lower() == ".xlsx" and rows >= _SHEET_ROWS:
        raise ReadspanError(f"A sheet cannot hold {rows:,} documents. Write .csv or .jsonl.")


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with replacing(path) as file:
        _WRITERS[path.suffix.lower()](file, columns, rows)


def _write_jsonl(file: BinaryIO, _: Sequence[str], rows: Iterable[Row]) -> None:
    file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)


def _write_csv(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    # Excel needs the byte order mark to read UTF-8. Only quotes can mark 007 as text in CSV.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(without_formula, columns))
    for row in rows:
        writer.writerow(without_formula(c) if isinstance(c, str) else c for c in row.values())
    text.detach()


def _write_xlsx(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with xlsxwriter.Workbook(file, {"use_zip64": True}) as book:
        sheet = book.add_worksheet("Answers")
        # The text format keeps 007 as it is even after someone edits the cell.
        text, heading = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        doubtful = book.add_format({"num_format": "@", "bg_color": "#FFEB9C"})

        for at, name in enumerate(columns):
            sheet.write_string(0, at, name, heading)
            sheet.set_column(at, at, max(_WIDTHS.get(name.split("_")[-1], 28), len(name) + 3))
        line = 0
        for line, row in enumerate(rows, 1):
            for at, (name, cell) in enumerate(row.items()):
                if isinstance(cell, int | float):
                    sheet.write_number(line, at, cell)
                elif cell:
                    is_doubtful = row.get(f"{name}_review") or cell == "review"
                    sheet.write_string(line, at, cell, doubtful if is_doubtful else text)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, line, len(columns) - 1)


_WRITERS: dict[str, Callable[[BinaryIO, Sequence[str], Iterable[Row]], None]] = {
    ".xlsx": _write_xlsx,
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
}
