"""Passages in SQLite, found by FTS5's BM25 over stemmed words."""

import json
import os
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from readspan.documents.document import Pages
from readspan.documents.passages import Passage
from readspan.files import printable
from readspan.text.stems import STOP_WORDS

# Part of the file's name. Raise it with any change to the tables, the parsers or the passages.
INDEX_FORMAT = 1

_TABLES = """
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, problem TEXT, passages INTEGER);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, file INTEGER, start INTEGER, pages TEXT, text TEXT);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    text, content=passages, content_rowid=id, tokenize='porter unicode61 remove_diacritics 2');
"""
_SECONDS_TO_WAIT = 120


@dataclass(frozen=True)
class Entry:
    """A file as it was last read. Without passages, `problem` says why; with, what was missed."""

    path: str
    stamp: str
    problem: str
    passages: Sequence[Passage]


@dataclass(frozen=True)
class Hit:
    path: str
    passage: Passage
    strength: float  # BM25: higher is better, and 0 shares no word with the question.


class Index:
    """Each change is one transaction, so other runs and a kill find every file whole or absent."""

    def __init__(self, file: Path | None = None) -> None:
        self._database = sqlite3.connect(
            file or ":memory:", _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
        )
        self._database.executescript(_TABLES)

    def close(self) -> None:
        self._database.close()

    def files(self) -> dict[str, tuple[str, str, int]]:
        """Give each file's stamp, problem and number of passages."""
        rows = self._database.execute("SELECT path, stamp, problem, passages FROM files")
        return {os.fsdecode(row[0]): row[1:] for row in rows}

    def change(self, entries: Sequence[Entry], gone: Iterable[str] = ()) -> None:
        with self._transaction("IMMEDIATE"):
            for path in (*gone, *(entry.path for entry in entries)):
                self._remove(os.fsencode(path))
            for entry in entries:
                self._add(entry)

    def search(self, question: str, most: int) -> list[Hit]:
        """Give the best passages, made up to `most` with some that share no word."""
        # Only letters and digits reach FTS5, in quotes, so no question is ever query syntax.
        words = dict.fromkeys(
            re.findall(r"[^\W_]+", unicodedata.normalize("NFC", question).lower())
        )
        query = " OR ".join(f'"{w}"' for w in [w for w in words if w not in STOP_WORDS] or words)
        with self._transaction("DEFERRED"):
            strengths = dict(
                self._database.execute(
                    "SELECT rowid, -bm25(words) AS strength FROM words WHERE words MATCH ?"
                    " ORDER BY strength DESC LIMIT ?",
                    (query or '""', most),
                )
            )
            for (passage,) in self._database.execute(
                "SELECT passages.id FROM files CROSS JOIN passages ON files.id = file"
                " ORDER BY path LIMIT ?",
                (most,),
            ).fetchall():
                if len(strengths) < most:
                    strengths.setdefault(passage, 0.0)
            return [self._hit(passage, strength) for passage, strength in strengths.items()]

    def _hit(self, passage: int, strength: float) -> Hit:
        path, start, pages, text = self._database.execute(
            "SELECT path, start, pages, text FROM passages JOIN files ON files.id = file"
            " WHERE passages.id = ?",
            (passage,),
        ).fetchone()
        places = Pages(*map(tuple, json.loads(pages)))
        return Hit(os.fsdecode(path), Passage(text, start, places), strength)

    def _remove(self, path: bytes) -> None:
        run = self._database.execute
        for (file,) in run("SELECT id FROM files WHERE path = ?", (path,)).fetchall():
            for row in run("SELECT id, text FROM passages WHERE file = ?", (file,)):
                run("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", row)
            run("DELETE FROM passages WHERE file = ?", (file,))
            run("DELETE FROM files WHERE id = ?", (file,))

    def _add(self, entry: Entry) -> None:
        run = self._database.execute
        values = os.fsencode(entry.path), entry.stamp, printable(entry.problem), len(entry.passages)
        file = run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
        for passage in entry.passages:
            row = file, passage.start, json.dumps(astuple(passage.pages)), passage.text
            number = run("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            run("INSERT INTO words (rowid, text) VALUES (?, ?)", (number, passage.text))

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        self._database.execute(f"BEGIN {kind}")
        with self._database:
            yield
