"""The rows done so far, in a file beside the output, so that a killed run resumes."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from readspan.documents.sources import Source
from readspan.errors import ReadspanError
from readspan.extraction.fields import Fields, endings
from readspan.extraction.findings import ANSWERED, NO_ANSWER, Finding
from readspan.extraction.rows import OWN_SHEET, Row
from readspan.models.manifest import BUNDLED_MODELS
from readspan.parallel.processes import may_pass
from readspan.reader_choice import ReaderChoice

PROGRESS_FORMAT = 1


def progress_file(out: Path) -> Path:
    return out.with_name(f".{out.name}.progress")


class Progress:
    """Rows are stored by job and by their file's stamp, so that a changed file is read again.

    A bundled model is known by its name, so that an upgrade does not throw finished rows away.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        fields: Fields,
        reader: ReaderChoice,
        fields_are_older: bool,
    ) -> None:
        self._database, self._fields, self._model = database, fields, reader.fingerprint
        is_bundled = reader.model in BUNDLED_MODELS
        asked = {name: field.as_key() for name, field in fields.items()}
        job = [asked, reader.model if is_bundled else reader.fingerprint, reader.min_score]
        self._job = hashlib.sha256(json.dumps(job).encode()).hexdigest()
        # Earlier releases hashed their own bundled model into the job, so it cannot be compared.
        # Their rows are taken if they have these fields, and the fields file has not changed since.
        self._takes_earlier = is_bundled and fields_are_older
        self._has_own_model = not is_bundled
        self.by_earlier_model = 0  # Of the rows given so far.

    def row(self, source: Source) -> Row | None:
        query = "SELECT job, cells FROM rows WHERE path = ? AND stamp = ? ORDER BY rowid DESC"
        for job, text in self._database.execute(query, (os.fsencode(source.path), source.stamp)):
            cells = json.loads(text)
            is_earlier = "" not in cells and all(f"{n}_status" in cells for n in self._fields)
            if job == self._job or (is_earlier and self._takes_earlier):
                model, checksum = cells.get("", ("", ""))
                self.by_earlier_model += model != self._model and not self._has_own_model
                reason = OWN_SHEET if cells["status"] == "own table" else cells.get("reason", "")
                return Row(self._findings(cells), reason, checksum)
        return None

    def save(self, source: Source, row: Row) -> None:
        """A file that failed by bad luck, or for want of an extra, is left to be read again."""
        if may_pass(row.reason) or "pip install" in row.reason:
            return
        cells = {"": [self._model, row.checksum], "status": "", "reason": row.reason}
        for name, finding in row.findings.items():
            own = finding.as_columns()
            cells |= {name + ending: own[ending] for ending in endings(name, self._fields)}
        values = self._job, os.fsencode(source.path), source.stamp, json.dumps(cells)
        self._database.execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?)", values)

    def _findings(self, cells: dict[str, Any]) -> dict[str, Finding]:
        return {
            name: Finding.of_columns({e: cells.get(name + e) for e in endings(name, self._fields)})
            for name in self._fields
            if cells.get(f"{name}_status") in (ANSWERED, NO_ANSWER)
        }


@contextmanager
def open_progress(
    out: Path, fields_file: Path, fields: Fields, reader: ReaderChoice
) -> Iterator[Progress]:
    """Hold the progress file against other runs, and delete it if the block ends well."""
    path = progress_file(out)
    path.parent.mkdir(parents=True, exist_ok=True)
    fields_are_older = path.exists() and fields_file.stat().st_mtime <= path.stat().st_mtime
    try:
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA user_version").fetchone()[0] > PROGRESS_FORMAT:
                raise ReadspanError(f"{path} is from a newer readspan. Upgrade, or delete it.")
            database.executescript(
                f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                PRAGMA user_version = {PROGRESS_FORMAT};
                CREATE TABLE IF NOT EXISTS rows (
                    job TEXT, path BLOB, stamp TEXT, cells TEXT, PRIMARY KEY (job, path, stamp));
                CREATE INDEX IF NOT EXISTS paths ON rows (path);"""
            )
            yield Progress(database, fields, reader, fields_are_older)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
            raise ReadspanError(f"Another run is writing {out}. Wait for it to end.") from error
        advice = " Delete it to start again." if type(error) is sqlite3.DatabaseError else ""
        raise ReadspanError(f"Cannot keep progress in {path}: {error}.{advice}") from error
    path.unlink(missing_ok=True)
