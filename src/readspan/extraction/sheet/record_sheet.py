"""In a workbook, a field with `columns` has a sheet of its own, with a line for each record."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from readspan.extraction.sheet.grid import Grid, as_day, dump_records, load_records

COUNTED = re.compile(r"\d+ rows?|")  # What stands in the main sheet's cell.


class RecordSheet:
    def __init__(self, grid: Grid, keys: Sequence[str]) -> None:
        self._grid, self._lines = grid, defaultdict[str, list[int]](list)
        for key in (key for key in ("file", *keys) if not grid.columns(key)):
            grid.add_column(key, is_shown=True)
        for line in range(len(grid.rows)):
            self._lines[grid.text(line, "file")].append(line)

    def read(self, file: str) -> str:
        """Give a file's records as JSON. A person's own columns are included, as edits."""
        return dump_records([self._record(line) for line in self._lines.get(file, [])])

    def write(self, old: str, file: str, text: str) -> None:
        """Write records over the file's lines, then append. Formulas need lines to stay put."""
        is_same, records = text == self.read(old), load_records(text) or []
        lines, self._lines[old] = self._lines[old], []
        for line, record in zip_longest(lines, records):
            line = self._grid.add_row() if line is None else line
            self._grid.set(line, "file", file if record or is_same else None)
            cells = {} if is_same else dict.fromkeys(self._record(line)) | (record or {})
            for key, cell in cells.items():
                self._grid.set(line, key, as_day(cell) if key.endswith("_value") else cell)
            self._lines[file] += [line] * bool(record or is_same)

    def _record(self, line: int) -> dict[str, Any]:
        names = (name for name in self._grid.header if name and name.casefold() != "file")
        return {n: self._grid.get(line, n) for n in names if not self._grid.is_formula(line, n)}
