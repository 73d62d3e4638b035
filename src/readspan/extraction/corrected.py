"""A corrected sheet: for each of some documents, the true values of some of its fields."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from readspan.documents.sources import Source, find_sources
from readspan.errors import ReadspanError
from readspan.extraction.fields import Fields, checked_column
from readspan.extraction.sheet.merging import Sheet, is_own_sheet, read_grid
from readspan.extraction.sheet.sealing import SheetRow
from readspan.extraction.sheet.typed_by_hand import is_error, split_values


@dataclass(frozen=True)
class CheckedRow:
    place: str
    source: Source
    # Of the settled cells, as they were typed. An empty list says that the document has none.
    truths: dict[str, list[str]]


def read_corrected(
    path: Path, fields: Fields, invalid: Callable[[str], None], warn: Callable[[str], None]
) -> list[CheckedRow]:
    grid = read_grid(path, path.read_bytes())
    for name in (name for name in ("file", *fields) if not grid.columns(name)):
        raise ReadspanError(f"{path} needs one column {name!r}, and has 0.")
    sheet, rows = Sheet(grid, fields), []
    is_own, has_marks = is_own_sheet(grid.header), bool(grid.columns(checked_column(fields)))
    is_edited = any(row.is_edited(name) for row in sheet.rows for name in fields)
    is_all_true = not has_marks and (is_edited or not is_own)
    if is_own and is_all_true:
        warn(f"{path} has no column `checked`, so every row counts as checked.")

    def settled(row: SheetRow) -> list[str]:
        if not row.is_readable or not (is_own or is_all_true or row.mark):
            return []
        return [name for name in fields if is_all_true or row.is_settled(name)]

    for row in filter(settled, sheet.rows):
        file = next((file for file in sheet.files_of(row) if file.is_file()), None)
        if file is None:
            invalid(f"{row.place}: there is no file {row.file!r} beside the sheet.")
            continue
        truths = {}
        for name in settled(row):
            if is_error(cell := row.typed(name)):
                invalid(
                    f"{row.place}, field {name!r}: it holds a spreadsheet's error, or a formula "
                    f"whose result was not saved ({cell}), not a value."
                )
            elif row.is_stale(name):
                warn(f"{row.place}, field {name!r}: left out, as {row.file} has changed since.")
            else:
                truths[name] = split_values(fields[name], cell)
        rows += [CheckedRow(row.place, find_sources([file])[0], truths)] * bool(truths)
    if not rows:
        raise ReadspanError(
            f"{path} has no corrected cell or checked row whose file is there. Correct some rows, "
            "and put an x under `checked` in each."
        )
    return rows
