"""A table in a CSV or JSON Lines file, whose cells are changed in place."""

import csv
import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from readspan.errors import ReadspanError
from readspan.files import FORMULA, decode_text, without_formula, write_atomically

# A title may stand above the header.
HEADER_ROWS = 50


class Grid:
    """A line is a row's place under the header, from 0. Columns go by name, in any letter case."""

    def __init__(self, path: Path, rows: list[list[Any]]) -> None:
        self.path, self.top = path, find_header(rows)[1]
        self.header = [as_text(cell) for cell in rows[self.top]] if rows else []
        self.rows = rows[self.top + 1 :]
        # Keep the columns that have no heading.
        self.header += [""] * (max(map(len, self.rows), default=0) - len(self.header))
        self._index_columns()

    def columns(self, name: str) -> list[int]:
        alike = self._columns.get(name.casefold(), [])
        return [at for at in alike if self.header[at] == name] or alike

    def cells(self, line: int, name: str) -> list[Any]:
        """Give the cells of every column with this name."""
        row = self.rows[line]
        return [row[at] for at in self._columns.get(name.casefold(), []) if at < len(row)]

    def get(self, line: int, name: str) -> Any:
        row = self.rows[line]
        return next((row[at] for at in self.columns(name)[:1] if at < len(row)), None)

    def text(self, line: int, name: str) -> str:
        return as_text(self.get(line, name))

    def set(self, line: int, name: str, value: Any) -> None:
        """Write a cell, if the table has that column."""
        for at in self.columns(name)[:1]:
            self.rows[line] += [None] * (at + 1 - len(self.rows[line]))
            self._write(line, at, value)

    def add_row(self) -> int:
        self.rows.append([])
        return len(self.rows) - 1

    def add_column(self, name: str, *, is_shown: bool) -> None:
        self.header.append(name)
        self._columns.setdefault(name.casefold(), []).append(len(self.header) - 1)

    def rename_column(self, at: int, name: str) -> None:
        self.header[at] = name
        self._index_columns()

    def hold_records(self, name: str, keys: Sequence[str]) -> None:
        """Declare that a column holds records as JSON. A format may store those its own way."""

    def place(self, line: int) -> str:
        return f"{self.path}, row {self.top + line + 2}"

    # Only a workbook has formulas, colours, links, and parts that writing could damage.

    def is_formula(self, line: int, name: str) -> bool:
        return False

    def paint(self, line: int, name: str, *, is_flagged: bool) -> None:
        pass

    def link(self, line: int, name: str, file: Path) -> None:
        pass

    def check_writable(self) -> None:
        pass

    def save(self) -> None:
        raise NotImplementedError

    def _write(self, line: int, at: int, value: Any) -> None:
        self.rows[line][at] = value

    def _index_columns(self) -> None:
        self._columns: dict[str, list[int]] = {}
        for at, name in enumerate(self.header):
            self._columns.setdefault(name.casefold(), []).append(at)

    def _padded(self, row: Sequence[Any]) -> list[Any]:
        return [*row, *[None] * (len(self.header) - len(row))]


class CsvGrid(Grid):
    """Cells are held as the file has them, so a person's own formula stays a formula."""

    def __init__(self, path: Path, data: bytes) -> None:
        text = decode_text(data, str(path))
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        tables = {
            mark: list(csv.reader(io.StringIO(text, newline=""), delimiter=mark)) for mark in ",;\t"
        }
        self._delimiter = max(tables, key=lambda mark: find_header(tables[mark])[0])
        rows = tables[self._delimiter]
        self._titles = rows[: find_header(rows)[1]]
        super().__init__(path, rows)
        width = len(rows[self.top]) if rows else 0
        for line, row in enumerate(self.rows):
            if any(map(str.strip, row[width:])):
                raise ReadspanError(
                    f"{self.place(line)}: it has more cells than the header. "
                    "Put quotes around a cell with a separator."
                )
        self.header = [*map(_unguarded, self.header)]
        self._index_columns()

    def get(self, line: int, name: str) -> Any:
        return _unguarded(_typed(name, super().get(line, name)))

    def save(self) -> None:
        text = io.StringIO()
        # Only quotes can mark 007 as text in CSV.
        writer = csv.writer(text, delimiter=self._delimiter, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([*self._titles, map(without_formula, self.header)])
        writer.writerows(map(_typed, self.header, self._padded(row)) for row in self.rows)
        # Excel needs the byte order mark to read UTF-8.
        write_atomically(self.path, text.getvalue().encode("utf-8-sig"))

    def _write(self, line: int, at: int, value: Any) -> None:
        self.rows[line][at] = without_formula(value) if isinstance(value, str) else value


class JsonGrid(Grid):
    def __init__(self, path: Path, data: bytes) -> None:
        try:
            rows = [
                msgspec.convert(json.loads(line), dict[str, Any])
                for line in decode_text(data, str(path)).split("\n")
                if line.strip()
            ]
        except (ValueError, RecursionError) as error:
            raise ReadspanError(f"{path} is not JSON Lines of objects: {error}.") from error
        header = list(dict.fromkeys(name for row in rows for name in row))
        super().__init__(path, [header, *([row.get(name) for name in header] for row in rows)])
        self._keys: dict[str, Sequence[str]] = {}

    def hold_records(self, name: str, keys: Sequence[str]) -> None:
        self._keys[name] = keys

    def place(self, line: int) -> str:
        return f"{self.path}, line {line + 1}"

    def save(self) -> None:
        rows = [dict(zip(self.header, self._padded(row), strict=True)) for row in self.rows]
        for row, (name, keys) in product(rows, self._keys.items()):
            if keys and (records := load_records(as_text(row[name]))) is not None:
                row[name] = [dict.fromkeys(keys) | record for record in records]
        lines = (json.dumps(row, default=str) + "\n" for row in rows)
        write_atomically(self.path, "".join(lines).encode())


def find_header(rows: Sequence[Sequence[Any]]) -> tuple[tuple[int, ...], int]:
    """Find the first row that names `file`. Give how much it looks like a header, and its index."""
    for at, row in enumerate(rows[:HEADER_ROWS]):
        names = [as_text(cell).casefold() for cell in row]
        if "file" in names:
            return (1, sum(name.endswith("_status") for name in names), len(names)), at
    return (0,), 0


def as_text(cell: Any) -> str:
    """Give a cell as a person would have typed it."""
    if isinstance(cell, list) and all(isinstance(each, dict) for each in cell):
        return dump_records(cell)
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell).strip()


def as_day(cell: Any) -> Any:
    """Turn a whole ISO date into a `date`, which a workbook stores as one. Leave any other cell."""
    with suppress(TypeError, ValueError):
        return date.fromisoformat(cell) if len(cell) == len("2024-03-15") else cell
    return cell


def dump_records(records: Sequence[dict[str, Any]]) -> str:
    """Write records as JSON that is the same whichever format they were read from."""

    def plain(cell: Any) -> Any:
        return int(cell) if isinstance(cell, float) and cell.is_integer() else cell

    filled = [{k: plain(c) for k, c in record.items() if as_text(c)} for record in records]
    return json.dumps(filled, sort_keys=True, ensure_ascii=False, default=as_text) * bool(filled)


def load_records(text: str) -> list[dict[str, Any]] | None:
    """Parse a JSON list of records. Any other text gives None."""
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text or "[]", type=list[dict[str, Any]])
    return None


def _unguarded(cell: Any) -> Any:
    return cell.removeprefix("'") if isinstance(cell, str) and FORMULA.match(cell) else cell


def _typed(name: str, cell: Any) -> Any:
    """Read the score, page and value columns as numbers."""
    if isinstance(cell, str) and re.search(r"_(score|page|value)$", name):
        with suppress(ValueError):
            number = float(cell) if "." in cell else int(cell)
            return number if str(number) == cell else cell
    return cell
