"""The files, the fields and the sheet of a review, and every change that is made to them.

The sheet on disk is the only store. Whatever else is held here can be worked out again.
"""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from readspan.documents.sources import Source
from readspan.errors import ReadspanError
from readspan.extraction.asking import OneDocument
from readspan.extraction.fields import Field, Fields, as_fields, read_fields, write_fields
from readspan.extraction.filling import given_by_person
from readspan.extraction.findings import Finding
from readspan.extraction.sheet.grid import load_records
from readspan.extraction.sheet.merging import Sheet, written_fields
from readspan.extraction.sheet.sealing import SheetRow


class ConflictError(ReadspanError):
    """The cell or field has changed since the person last saw it."""


@dataclass(eq=False)
class File:
    source: Source
    checksum: str
    row: SheetRow = field(init=False)
    document: OneDocument | None = None  # Once it has been parsed, if it can be.
    problem: str | None = None  # None until it has been parsed.
    found: dict[str, Finding] = field(default_factory=dict)  # What readspan found, settled or not.
    version: int = 0  # The session's, when this file's row last changed.

    def settled(self, name: str) -> str | None:
        """Give the text that a person has settled on, if any."""
        return self.row.typed(name) if self.row.is_settled(name) else None


class Session:
    """Its methods may be called from any thread. Hold `lock` to read several of its parts."""

    def __init__(self, out: Path, fields_file: Path) -> None:
        self.out, self.fields_file = out, fields_file
        self.lock = threading.RLock()
        self.fields: Fields = {}
        self.files: dict[str, File] = {}  # By path.
        # Rises with each change. It starts from the clock, so that it also rises between runs.
        self.version = time.time_ns() // 1_000
        self.changed = threading.Event()
        self.is_saved = True
        self._corrections: dict[tuple[str, str], Finding] = {}  # Of this run, by path and field.
        self._stamps: list[object] = []  # Of the sheet and the fields file, when last read.
        self._open()
        if not self.fields and (names := written_fields(self._sheet.grid.header)):
            raise ReadspanError(
                f"{out} has the fields {', '.join(names)}. Name their file with --fields."
            )

    def follow(self, checksums: Mapping[Source, str]) -> None:
        """Set the documents under review. Rows of files that are gone stay in the sheet."""
        with self._current():
            known = {file.source: file for file in self.files.values()}
            self.files = {s.path: known.get(s) or File(s, own) for s, own in checksums.items()}
            self._find_rows()

    def parsed(self, file: File, document: OneDocument | None, problem: str) -> None:
        with self.lock:
            file.document, file.problem = document, problem
            self._refill(file)

    def fill(self, file: File, name: str, asked: Field, finding: Finding) -> None:
        """Keep what readspan found. The sheet takes it unless a person has settled the cell."""
        with self.lock:
            if self.fields.get(name) == asked:
                file.found[name] = finding
                file.row.fill(name, finding)
                self._touch(file)

    def settle(
        self,
        path: str,
        name: str,
        text: str | None,
        places: Sequence[tuple[int, int]] = (),
        seen: str | None = None,
    ) -> str | None:
        """Save a person's value, and give it as it was stored. None makes the cell unchecked.

        `seen` is the settled text that they were looking at, if the cell had one.
        """
        with self._current():
            if path not in self.files or name not in self.fields:
                raise ConflictError("That cell is no longer in the sheet.")
            file = self.files[path]
            before, stored = file.settled(name), file.row.finding(name)
            if before not in (seen, text):
                raise ConflictError(
                    f"Not saved: {name} of {file.source.inner_name} was changed meanwhile, "
                    "in another tab or in the sheet."
                )
            finding = (
                file.found.get(name) if text is None else self._given(file, name, text, places)
            )
            _put(file.row, name, finding, is_settled=text is not None)
            self._touch(file)
            try:
                self._save()
            except BaseException:
                _put(file.row, name, stored, is_settled=before is not None)
                self._stamps = []  # So that the sheet is opened afresh.
                raise
            self._corrections.pop((path, name), None)
            if finding and text is not None:
                self._corrections[path, name] = finding
            return file.settled(name)

    def change_field(self, seen: dict[str, Any] | None, changed: dict[str, Any] | None) -> None:
        """Add a field, change or rename one, or remove one. Its cells stay in the sheet.

        Each argument is what `settings_of` gives: as the person saw it, and as they want it.
        """
        with self._current():
            fields = dict(self.fields)
            old, new = (each["name"] if each else "" for each in (seen, changed))
            before = fields.pop(old, Field(()))
            if seen and seen != settings_of(old, before):
                raise ConflictError(f"The field {old} was changed meanwhile. Open it again.")
            if new in fields:
                raise ReadspanError(f"There is a field {new} already.")
            if changed:
                kind = {} if before.columns else {key: changed[key] for key in ("type", "many")}
                fields[new] = replace(before, ask=tuple(changed["ask"]), **kind)
            if not fields:
                raise ReadspanError("A sheet needs a field. Change this one, or add another first.")
            plain = {name: {"ask": [*each.ask], "type": each.type} for name, each in fields.items()}
            as_fields(plain, self.fields_file.name)  # It checks the questions and the names.
            Sheet.open(self.out, fields)  # Refuse before anything is written.
            try:
                if old and new and old != new:
                    self._sheet.rename(old, new)
                    self._corrections.clear()
                    self._save()
                write_fields(self.fields_file, fields)
            finally:
                self._open()

    def save(self) -> None:
        """Write what readspan has found since the last time."""
        with self._current():
            if self.fields and not self.is_saved:
                self._save()

    def refresh(self) -> None:
        """Reload the sheet and the fields if another program has changed them."""
        with self._current():
            pass

    @contextmanager
    def _current(self) -> Iterator[None]:
        with self.lock:
            if self._stamps != self._stamps_on_disk():
                self._open()
            yield

    def _open(self) -> None:
        stamps = self._stamps_on_disk()
        fields = read_fields(self.fields_file) if self.fields_file.exists() else {}
        self._sheet = Sheet.open(self.out, fields)
        same = {name for name in fields if fields[name] == self.fields.get(name)}
        for file in self.files.values():
            file.found = {name: found for name, found in file.found.items() if name in same}
        self.fields, self._stamps = fields, stamps
        self._find_rows()
        # Another program may have saved a copy that it opened before these were made.
        for (path, name), finding in self._corrections.items():
            if path in self.files and name in fields and self.files[path].settled(name) is None:
                self.files[path].row.settle(name, finding)

    def _find_rows(self) -> None:
        rows = self._sheet.rows_for({file.source: file.checksum for file in self.files.values()})
        for file in self.files.values():
            file.row = rows[file.source]
            self._refill(file)

    def _refill(self, file: File) -> None:
        if file.problem is not None:
            file.row.report(file.problem, is_readable=bool(file.document))
            for name in self.fields:
                if name in file.found or not file.document:
                    file.row.fill(name, file.found.get(name))
        self._touch(file)

    def _given(
        self, file: File, name: str, text: str, places: Sequence[tuple[int, int]]
    ) -> Finding:
        asked, stored = self.fields[name], file.row.finding(name)
        if file.document and not asked.columns:
            return given_by_person(file.document, asked, text, places if text else ())
        if asked.columns and load_records(text) is None:
            raise ReadspanError(f"The rows of {name} can be corrected only in the sheet.")
        return stored if stored and stored.text == text else Finding(text)

    def _touch(self, file: File) -> None:
        file.version = self.version = self.version + 1
        self.is_saved = False
        self.changed.set()

    def _save(self) -> None:
        self._sheet.save()
        self._stamps[:1], self.is_saved = self._stamps_on_disk()[:1], True

    def _stamps_on_disk(self) -> list[object]:
        found = (path.exists() and path.stat() for path in (self.out, self.fields_file))
        return [each and (each.st_ino, each.st_size, each.st_mtime_ns) for each in found]


def _put(row: SheetRow, name: str, finding: Finding | None, *, is_settled: bool) -> None:
    if is_settled:
        row.settle(name, finding or Finding())
    else:
        row.release(name, finding or Finding(score=0.0, is_flagged=True))


def settings_of(name: str, each: Field) -> dict[str, Any]:
    """Give those of a field's settings that a review can change."""
    return {"name": name, "ask": list(each.ask), "type": each.type, "many": each.many}
