"""In a workbook, a field with `columns` has a sheet of its own, with a line for each record."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import zip_longest
from typing import Any

from readspan.extraction.sheet.grid import Grid, dump_records, load_records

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
        """Reuse the file's lines, then append. No line moves, as formulas may point at it."""
        is_same, records = text == self.read(old), load_records(text) or []
        lines, self._lines[old] = self._lines[old], []
        for line, record in zip_longest(lines, records):
            line = self._grid.add_row() if line is None else line
            self._grid.set(line, "file", file if record or is_same else None)
            for key, cell in (
                {} if is_same else dict.fromkeys(self._record(line)) | (record or {})
            ).items():
                if key.endswith("_value") and isinstance(cell, str):
                    with suppress(ValueError):
                        cell = date.fromisoformat(cell)
                self._grid.set(line, key, cell)
            self._lines[file] += [line] * bool(record or is_same)

    def _record(self, line: int) -> dict[str, Any]:
        names = (name for name in self._grid.header if name and name.casefold() != "file")
        return {n: self._grid.get(line, n) for n in names if not self._grid.is_formula(line, n)}
