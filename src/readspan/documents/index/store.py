"""Passages in SQLite, found by FTS5's BM25 over stemmed words."""

import os
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec

from readspan.documents.passages import Passage
from readspan.files import printable
from readspan.formats.document import Pages
from readspan.text.blocks import Block, Context
from readspan.text.stems import STOP_WORDS

# Part of the file's name. Raise it with any change to the tables, the parsers or the passages.
INDEX_FORMAT = 3

_TABLES = """
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, problem TEXT, passages INTEGER);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, file INTEGER, checksum INTEGER, layout BLOB,
    text TEXT, titles TEXT, headings TEXT);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    text, titles, headings,
    content=passages, content_rowid=id, tokenize='porter unicode61 remove_diacritics 2');
"""
_WORDS = "text, titles, headings"
_SECONDS_TO_WAIT = 120


_Layout = tuple[int, tuple[Block, ...], tuple[str, ...], tuple[str, ...], Pages, str]


class DamagedIndexError(Exception):
    """The file holds what was never written to it, though SQLite finds no fault."""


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

    @property
    def place(self) -> tuple[str, int]:
        return self.path, self.passage.start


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
        return {
            os.fsdecode(row[0]): row[1:] for row in (_typed(r, bytes, str, str, int) for r in rows)
        }

    def size(self) -> int:
        """Count the passages."""
        return int(self._database.execute("SELECT total(passages) FROM files").fetchone()[0])

    def count(self, word: str) -> int:
        """Count the passages that have a word, in their text or above it."""
        query = "SELECT count(*) FROM words WHERE words MATCH ?"
        return int(self._database.execute(query, (_quoted(word),)).fetchone()[0])

    def file_has(self, path: str, words: Sequence[str]) -> list[bool]:
        run = self._database.execute
        # A file's passages are added together, so their numbers are a range.
        edges = run(
            "SELECT min(passages.id), max(passages.id) FROM files JOIN passages ON files.id = file"
            " WHERE path = ?",
            (os.fsencode(path),),
        ).fetchone()
        query = "SELECT 1 FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? LIMIT 1"
        return [run(query, (_quoted(word), *edges)).fetchone() is not None for word in words]

    def change(self, entries: Sequence[Entry], gone: Iterable[str] = ()) -> None:
        with self._transaction("IMMEDIATE"):
            for path in (*gone, *(entry.path for entry in entries)):
                self._remove(os.fsencode(path))
            for entry in entries:
                self._add(entry)

    def search(self, question: str, most: int) -> list[Hit]:
        """Give the best passages, made up to `most` with some that share no word."""
        words = dict.fromkeys(
            re.findall(r"[^\W_]+", unicodedata.normalize("NFC", question).lower())
        )
        query = " OR ".join(map(_quoted, [w for w in words if w not in STOP_WORDS] or words))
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
                (most if len(strengths) < most else 0,),
            ).fetchall():
                if len(strengths) < most:
                    strengths.setdefault(passage, 0.0)
            return [self._hit(passage, strength) for passage, strength in strengths.items()]

    def passages_of(self, path: str) -> list[Passage]:
        rows = self._database.execute(
            "SELECT checksum, layout, text FROM files JOIN passages ON files.id = file"
            " WHERE path = ?",
            (os.fsencode(path),),
        )
        return [_passage(*row) for row in rows]

    def _hit(self, passage: int, strength: float) -> Hit:
        found = self._database.execute(
            "SELECT path, checksum, layout, text FROM passages JOIN files ON files.id = file"
            " WHERE passages.id = ?",
            (passage,),
        ).fetchone()
        path, *row = _typed(found, bytes, int, bytes, str)
        return Hit(os.fsdecode(path), _passage(*row), strength)

    def _remove(self, path: bytes) -> None:
        run = self._database.execute
        for (file,) in run("SELECT id FROM files WHERE path = ?", (path,)).fetchall():
            run(
                f"INSERT INTO words (words, rowid, {_WORDS})"
                f" SELECT 'delete', id, {_WORDS} FROM passages WHERE file = ?",
                (file,),
            )
            run("DELETE FROM passages WHERE file = ?", (file,))
            run("DELETE FROM files WHERE id = ?", (file,))

    def _add(self, entry: Entry) -> None:
        run = self._database.execute
        values = os.fsencode(entry.path), entry.stamp, printable(entry.problem), len(entry.passages)
        file = run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
        self._database.executemany(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            ((file, *_row(passage)) for passage in entry.passages),
        )
        run(
            f"INSERT INTO words (rowid, {_WORDS}) SELECT id, {_WORDS} FROM passages WHERE file = ?",
            (file,),
        )

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        self._database.execute(f"BEGIN {kind}")
        with self._database:
            yield


def _quoted(word: str) -> str:
    """In quotes, no question is ever query syntax."""
    return '"' + re.sub(r'["\0]', " ", word) + '"'


def _typed(row: Any, *kinds: type) -> Any:
    if row is None or tuple(map(type, row)) != kinds:
        raise DamagedIndexError
    return row


def _row(passage: Passage) -> tuple[int, bytes, str, str, str]:
    context = passage.context
    above = context.titles, context.headings
    layout = msgspec.json.encode(
        (passage.start, context.blocks, *above, passage.pages, passage.title)
    )
    checksum = crc32(layout + context.text.encode())
    # A column's heading is indexed with every passage of its table.
    columns = {cell.heading for block in context.blocks or () for cell in block.cells}
    headings = [*context.headings, *sorted(name for name in columns if name not in context.text)]
    return checksum, layout, context.text, " ".join(context.titles), " ".join(headings)


def _passage(checksum: int, layout: bytes, text: str) -> Passage:
    if not (isinstance(layout, bytes) and crc32(layout + str(text).encode()) == checksum):
        raise DamagedIndexError
    start, blocks, titles, headings, pages, title = msgspec.json.decode(layout, type=_Layout)
    return Passage(Context(text, blocks, titles, headings), start, pages, title)
