"""Open a sheet, find each document's row, and save it with every person's cell as it was."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Self

from readspan.documents.sources import Source
from readspan.errors import ReadspanError
from readspan.extraction.fields import (
    SEALS,
    Field,
    Fields,
    checked_column,
    columns,
    endings,
    record_keys,
)
from readspan.extraction.sheet.grid import CsvGrid, Grid, JsonGrid
from readspan.extraction.sheet.sealing import SheetRow
from readspan.extraction.sheet.xlsx import XlsxGrid, likeliest_table, may_be_own, read_tables
from readspan.files import printable
from readspan.outputs import not_own

_WRITTEN = (".xlsx", ".csv", ".jsonl")


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def read_grid(path: Path, data: bytes) -> Grid:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods"):
        tables = read_tables(path, data)
        return Grid(path, tables[likeliest_table(tables)])
    if suffix in (".xlsx", ".xlsm"):
        return XlsxGrid(path, data)
    return JsonGrid(path, data) if suffix == ".jsonl" else CsvGrid(path, data)


def written_fields(header: Sequence[str]) -> list[str]:
    """Give the fields that `extract` wrote in a table with this header. In any other, none."""
    names = {name.casefold() for name in header}
    ends = ("_status", "_score", "_review", "_evidence") if SEALS not in names else ("_status",)
    own = (name for name in header if all(name.casefold() + end in names for end in ends))
    return list(own) if "file" in names else []


def is_own_sheet(header: Sequence[str]) -> bool:
    return bool(written_fields(header)) or {"file", SEALS, "checked"} <= set(header)


def is_own_file(path: Path, data: bytes) -> bool:
    """Whether a file among the documents is a sheet that `extract` wrote."""
    suffix = path.suffix.lower()
    if (suffix == ".xlsx" and may_be_own(data)) or (
        suffix == ".csv" and b"_status" in data[:100_000]
    ):
        with suppress(ReadspanError):  # A table that cannot be read as a sheet is a document.
            return is_own_sheet(read_grid(path, data).header)
    return False


class Sheet:
    def __init__(self, grid: Grid, fields: Fields) -> None:
        self.grid, self._asked = grid, dict(fields)
        for name in ("file", *fields):
            if (count := len(grid.columns(name))) > 1:
                raise ReadspanError(f"{grid.path} needs one column {name!r}, and has {count}.")
        # The cells of a field that is no longer asked stay as they are, settled or not.
        asked = {name.casefold() for name in fields}
        others = [name for name in written_fields(grid.header) if name.casefold() not in asked]
        self._fields = dict.fromkeys(others, Field(())) | fields
        for name, field in self._fields.items():
            if field.columns or name in others:
                grid.hold_records(name, record_keys(field))
        lines = (line for line in range(len(grid.rows)) if grid.text(line, "file"))
        self.rows = [SheetRow(grid, line, self._fields, self._asked) for line in lines]

    @classmethod
    def open(cls, path: Path, fields: Fields) -> Self:
        """Open a sheet to write to, or begin one. Refuse where that could lose a person's work."""
        if path.suffix.lower() not in _WRITTEN:
            raise ReadspanError(
                f"The table's name must end in {', '.join(_WRITTEN)}, not {path.name}."
            )
        _check_closed(path)
        data = path.read_bytes() if path.is_file() else b""
        try:
            grid = read_grid(path, data)
        except ReadspanError as error:
            raise ReadspanError(f"{error} It is left as it is.") from error
        if data.strip() and not is_own_sheet(grid.header):
            raise not_own(path)
        grid.check_writable()
        sheet = cls(grid, fields)
        sheet._add_columns()
        for row in sheet.rows:
            for name in fields:
                row.take_in_edits(name)
        return sheet

    def rows_for(self, checksums: Mapping[Source, str]) -> dict[Source, SheetRow]:
        """Give each document's row, adding one for a new document. Other rows stay as they are."""
        rows = self._matches(checksums)
        for source, own in checksums.items():
            if source not in rows:
                rows[source] = SheetRow(self.grid, self.grid.add_row(), self._fields, self._asked)
                self.rows.append(rows[source])
            rows[source].follow(printable(source.name), own)
        return rows

    def rename(self, old: str, new: str) -> None:
        if self._fields[old].columns:
            raise ReadspanError("A field with columns cannot be renamed. Add another instead.")
        renamed = {new: self._fields[old]}
        if taken := [new + e for e in endings(new, renamed) if self.grid.columns(new + e)]:
            raise ReadspanError(f"{self.grid.path} has a column {taken[0]!r} already.")
        for ending in endings(old, self._fields):
            for at in self.grid.columns(old + ending):
                self.grid.rename_column(at, new + ending)
        for fields in (self._fields, self._asked):
            if old in fields:
                fields[new] = fields.pop(old)
        for row in self.rows:
            row.rename(old, new)

    def save(self) -> None:
        _check_closed(self.grid.path)
        for row in self.rows:
            row.seal()
        self.grid.save()

    def files_of(self, row: SheetRow) -> list[Path]:
        """Give the paths that a row may mean: from the sheet's folder, or the current one."""
        name = row.file.replace("\\", "/")
        return [self.grid.path.parent / name, Path(name)]

    def _add_columns(self) -> None:
        """Add missing columns at the right, so that formulas still point at the same cells."""
        shown = {"file", *self._asked, checked_column(self._fields)}
        missing = [name for name in columns(self._asked) if not self.grid.columns(name)]
        for name in missing:
            self.grid.add_column(name, is_shown=name in shown)

    def _matches(self, checksums: Mapping[Source, str]) -> dict[Source, SheetRow]:
        """Match files to rows, in this order: unchanged files, moved files by their contents,
        changed files by their paths, and changed files whose whole folder has moved.
        """
        matches: dict[Source, SheetRow] = {}
        paths = {row: [os.path.realpath(file) for file in self.files_of(row)] for row in self.rows}
        gone = {row for row in self.rows if not any(map(os.path.exists, paths[row]))}

        def match(keys: Mapping[SheetRow, Iterable[object]], own: Mapping[Source, object]) -> None:
            taken, waiting = set(matches.values()), defaultdict(list)
            for source in (source for source in own if source not in matches):
                waiting[own[source]].append(source)
            for row in (row for row in keys if row not in taken):
                if sources := next(filter(None, map(waiting.get, keys[row])), None):
                    matches[sources.pop(0)] = row

        names = {source: _path(printable(source.name)) for source in checksums}
        match(
            {row: [(path, row.checksum) for path in paths[row]] for row in self.rows},
            {source: (source.path, own) for source, own in checksums.items()},
        )
        match(
            {row: [(_path(row.file).name, row.checksum)] for row in self.rows if row in gone},
            {source: (names[source].name, own) for source, own in checksums.items() if own},
        )
        match({row: [row.checksum] for row in self.rows if row in gone and row.checksum}, checksums)
        match(paths, {source: source.path for source in checksums})
        match({row: [_path(row.file)] for row in self.rows}, names)
        moves = {_path(row.file).parent: names[source].parent for source, row in matches.items()}
        old = {row: _path(row.file) for row in self.rows if row in gone}
        match({r: [moves[p.parent] / p.name] for r, p in old.items() if p.parent in moves}, names)
        return matches


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _check_closed(path: Path) -> None:
    """Refuse a sheet that Excel or LibreOffice has open, as its lock file shows."""
    for lock in (path.with_name(f"~${path.name}"), path.with_name(f".~lock.{path.name}#")):
        if os.path.lexists(lock):
            raise ReadspanError(
                f"{path} is open in a spreadsheet program. Save and close it. "
                f"If it is not open, delete {lock}."
            )
