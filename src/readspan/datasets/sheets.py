"""Tables as people keep them: CSV, TSV and workbooks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from readspan.datasets.columns import find_columns, settle_columns
from readspan.errors import ReadspanError
from readspan.text.separated import split_rows

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# The header is looked for among this many rows, since a title may stand above it.
_HEADER_ROWS = 50
# The merit of a header that names both a question and a context.
_WHOLE_HEADER = 400
_TOO_MANY_CELLS = "it has more cells than the header. Put quotes around a cell with a separator."


class TypedRow(dict[str, Any]):
    """A row's cells by role. Unlike JSON's values, they may be typed by hand."""


def read_delimited(path: Path, text: str, chosen: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    table, broken = split_rows(text, lambda rows: _likeliest_header(rows, chosen)[0])
    if broken:
        raise ReadspanError(
            f"{path}, row {broken[0]}: a quoted cell does not end at its closing quote. "
            'Inside a quoted cell, write each " twice.'
        )
    return _records(table, chosen, str(path), "")


def read_workbook(
    path: Path, chosen: Mapping[str, str], note: Callable[[str], None]
) -> Iterator[tuple[str, Any]]:
    """Read every sheet that has a question and a context column."""
    tables = {name: rows for name, rows in _sheets(path).items() if rows}
    if not tables:
        raise ReadspanError(f"{path} is empty.")
    merits = {name: _likeliest_header(rows, chosen)[0] for name, rows in tables.items()}
    least = min(max(merits.values()), _WHOLE_HEADER)
    for name, rows in tables.items():
        if merits[name] < least:
            note(f"the sheet {name!r} has no question and context columns, and is not read")
        else:
            yield from _records(rows, chosen, str(path), f"sheet {name!r}, " * (len(tables) > 1))


def _sheets(path: Path) -> dict[str, list[list[Any]]]:
    import python_calamine

    tables = {}
    with path.open("rb") as file:
        try:
            workbook = python_calamine.CalamineWorkbook.from_filelike(file)
            sheets = list(map(workbook.get_sheet_by_name, workbook.sheet_names))
        except python_calamine.CalamineError as error:
            raise ReadspanError(f"{path} cannot be read as a workbook: {error}.") from error
    for sheet in sheets:
        rows = tables[sheet.name] = sheet.to_python(skip_empty_area=False)
        # A context that is merged down beside several questions belongs to each of them.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    return tables


def _likeliest_header(
    rows: Iterable[Sequence[Any]], chosen: Mapping[str, str]
) -> tuple[int, int, list[str]]:
    """Find the first row that is most like a header. Give its merit, index and names.

    Naming a question, a context and an answer counts most, and then the number of filled cells.
    """
    best: tuple[int, int, list[str]] = -1, 0, []
    for index, row in enumerate(islice(rows, _HEADER_ROWS)):
        names = [str(cell).strip() for cell in row]
        found = find_columns([name[:100] for name in names], chosen)
        has_text = found["context"] or found["file"]
        named = 2 * bool(found["question"]) + 2 * bool(has_text) + bool(found["answer"])
        merit = min(100 * named + min(sum(map(bool, names)), 99), _WHOLE_HEADER)
        if merit > best[0]:
            best = merit, index, names
        if merit == _WHOLE_HEADER:
            break
    return best


def _records(
    rows: Sequence[Sequence[Any]], chosen: Mapping[str, str], file: str, sheet: str
) -> Iterator[tuple[str, Any]]:
    _, at, names = _likeliest_header(rows, chosen)
    try:
        columns = settle_columns(names, chosen)
    except ReadspanError as error:
        raise ReadspanError(f"{file}, {sheet}row {at + 1}: {error}") from error
    for number, row in enumerate(rows[at + 1 :], at + 2):
        texts = [str(cell).strip() for cell in row]
        if any(texts[len(names) :]):
            yield f"{sheet}row {number}", ReadspanError(_TOO_MANY_CELLS)
        elif any(texts) and texts != names:
            cells = {role: row[at] if at < len(row) else "" for role, at in columns.items()}
            yield f"{sheet}row {number}", TypedRow(cells)
