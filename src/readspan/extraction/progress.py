"""The rows done so far, in a file beside the output, so that a killed run resumes."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from readspan.documents.sources import Source
from readspan.errors import ReadspanError
from readspan.extraction.rows import Row

PROGRESS_FORMAT = 1


def progress_file(out: Path) -> Path:
    return out.with_name(f".{out.name}.progress")


class Progress:
    """A row is kept under its job and its file's stamp, so one that is out of date is not used."""

    def __init__(self, database: sqlite3.Connection, job: str) -> None:
        self._database, self._job = database, job

    def row(self, source: Source) -> Row | None:
        found = self._database.execute(
            "SELECT cells FROM rows WHERE job = ? AND path = ? AND stamp = ?", self._key(source)
        ).fetchone()
        row: Row | None = found and json.loads(found[0])
        return row

    def adopt(self, jobs: Sequence[str]) -> int:
        """Take these jobs' rows for this one's, and count them."""
        query = "UPDATE OR IGNORE rows SET job = ? WHERE job = ?"
        return sum(self._database.execute(query, (self._job, job)).rowcount for job in jobs)

    def save(self, source: Source, row: Row) -> None:
        values = *self._key(source), json.dumps(row)
        self._database.execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?)", values)

    def _key(self, source: Source) -> tuple[str, bytes, str]:
        return self._job, os.fsencode(source.path), source.stamp


@contextmanager
def open_progress(out: Path, job: str) -> Iterator[Progress]:
    """Hold the progress file against other runs, and delete it if the block ends well."""
    path = progress_file(out)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA user_version").fetchone()[0] > PROGRESS_FORMAT:
                raise ReadspanError(f"{path} is from a newer readspan. Upgrade, or delete it.")
            database.executescript(
                f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                PRAGMA user_version = {PROGRESS_FORMAT};
                CREATE TABLE IF NOT EXISTS rows (
                    job TEXT, path BLOB, stamp TEXT, cells TEXT, PRIMARY KEY (job, path, stamp));"""
            )
            yield Progress(database, job)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
            raise ReadspanError(f"Another run is writing {out}. Wait for it to end.") from error
        advice = " Delete it to start again." if type(error) is sqlite3.DatabaseError else ""
        raise ReadspanError(f"Cannot keep progress in {path}: {error}.{advice}") from error
    path.unlink(missing_ok=True)
