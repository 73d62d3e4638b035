"""Passages in SQLite, found by FTS5's BM25 over stemmed words."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path, PurePath
from typing import Any, Self
from zlib import crc32

import msgspec

from readspan.documents.dating import dates_of
from readspan.documents.passages import Passage
from readspan.files import printable
from readspan.text.blocks import Block, Context, Pages
from readspan.text.comparing import STOP_WORDS, folded, folded_words

# Part of the file's name. Raise it with any change to the tables, the parsers or the passages.
INDEX_FORMAT = 5

# `words` has the stems, for searching, and `spellings` the words as they are written.
_TABLES = """
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, problem TEXT, passages INTEGER);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, date TEXT, checksum INTEGER, layout BLOB,
    text TEXT, titles TEXT, headings TEXT);
CREATE INDEX IF NOT EXISTS passages_by_date ON passages (date);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    text, titles, headings, content='', tokenize='porter ascii');
CREATE VIRTUAL TABLE IF NOT EXISTS spellings USING fts5(
    text, content='', tokenize=ascii, detail=none, columnsize=0);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(spellings, row);
"""
# A passage's id is its file's id times this, plus its place in the file.
_A_FILE = 2**24
_PASSAGES = (
    "SELECT passages.id, path, date, checksum, layout, text FROM passages"
    f" LEFT JOIN files ON files.id = passages.id / {_A_FILE} WHERE passages.id"
)
_SECONDS_TO_WAIT = 120
_ROOM_FOR_TIES = 16  # Where more passages than this tie for the last place, all are ranked.
# The newest passages are sought among this many of the best, with this share of the best's BM25.
_MOST_OF_A_SERIES, _NEARLY_AS_STRONG = 500, 0.5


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
    date: str = ""  # Its document's or its message's, in ISO form.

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
        self._scope: set[int] | None = None  # The passages that `within` kept.
        self._edges = (0, 2**62)  # Their lowest id and their highest.

    def close(self) -> None:
        self._database.close()

    def files(self) -> dict[str, tuple[str, str, int]]:
        """Give each file's stamp, problem and number of passages."""
        rows = self._database.execute("SELECT path, stamp, problem, passages FROM files")
        return {
            os.fsdecode(row[0]): row[1:] for row in (_typed(r, bytes, str, str, int) for r in rows)
        }

    def within(self, *, paths: Iterable[str] = (), dates: Iterable[str] = ()) -> Self:
        """Give a view that counts and finds only the passages of these files or of these dates."""
        dated = "SELECT id FROM passages WHERE date = ?"
        kept = {passage for path in paths for passage in self._ids_of(path)}
        kept.update(row[0] for date in dates for row in self._database.execute(dated, (date,)))
        view = copy(self)
        view._scope = kept if self._scope is None else kept & self._scope
        view._edges = min(view._scope, default=0), max(view._scope, default=0)
        return view

    def dates(self) -> list[str]:
        rows = self._database.execute("SELECT DISTINCT date FROM passages WHERE date > ''")
        return [_typed(row, str)[0] for row in rows]

    def paths(self) -> list[str]:
        """List the files that have passages."""
        if self._scope is None:
            return [path for path, (_, _, passages) in self.files().items() if passages]
        return list(map(self._path, {passage // _A_FILE for passage in self._scope}))

    def size(self) -> int:
        """Count the passages."""
        if self._scope is not None:
            return len(self._scope)
        return int(self._database.execute("SELECT total(passages) FROM files").fetchone()[0])

    def count(self, word: str) -> int:
        """Count the passages that have a word, in their text or above it."""
        if self._scope is not None:
            return len(self._having(word))
        query = "SELECT count(*) FROM words WHERE words MATCH ?"
        return int(self._database.execute(query, (_quoted(word),)).fetchone()[0])

    def occurrences(
        self, words: Sequence[str], paths: Sequence[str]
    ) -> tuple[int, list[int], list[list[bool]]]:
        """Give `size`, and for each word its `count` and whether each of these files has it."""
        names = list(map(os.fsencode, dict.fromkeys(paths)))
        query = f"SELECT path, id FROM files WHERE path IN {_marks(names)}"
        files = {os.fsdecode(name): file for name, file in self._database.execute(query, names)}
        query = (
            f"SELECT count(*), group_concat(DISTINCT rowid / {_A_FILE})"
            f" FILTER (WHERE rowid / {_A_FILE} IN {_listed(files.values())})"
            " FROM words WHERE words MATCH ? AND rowid >= ? AND rowid < ?"
        )
        among = self._edges[0] // _A_FILE * _A_FILE, (self._edges[1] // _A_FILE + 1) * _A_FILE
        counts, in_files = [], []
        for word in words:
            count, listed = self._database.execute(query, (_quoted(word), *among)).fetchone()
            counts.append(count if self._scope is None else self.count(word))
            having = set(map(int, listed.split(","))) if listed else ()
            in_files.append([files.get(path) in having for path in paths])
        return self.size(), counts, in_files

    def spellings(self, first: str, last: str) -> dict[str, int]:
        """Give all the files' words from `first` to `last`, each with its number of passages."""
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term <= ?"
        return dict(self._database.execute(query, (first, last)))

    def change(self, entries: Sequence[Entry], gone: Iterable[str] = ()) -> None:
        with self._transaction("IMMEDIATE"):
            for path in (*gone, *(entry.path for entry in entries)):
                self._remove(path)
            for entry in entries:
                self._add(entry)

    def search(self, question: str, most: int) -> list[Hit]:
        """Give the best passages, made up to `most` with some that share no word."""
        with self._transaction("DEFERRED"):
            strengths = dict(self._strongest(question, most))
            in_order = self._database.execute(
                "SELECT id, passages FROM files WHERE id BETWEEN ? AND ? AND ? ORDER BY path",
                (*(edge // _A_FILE for edge in self._edges), len(strengths) < most),
            )
            ids = (file * _A_FILE + at for file, count in in_order for at in range(count))
            others = (each for each in ids if self._holds(each) and each not in strengths)
            strengths |= dict.fromkeys(list(islice(others, most - len(strengths))), 0.0)
            in_order.close()
            return self._hits(strengths)

    def newest(self, question: str, most: int) -> list[Hit]:
        """Give the newest of the passages that match nearly as well as the best."""
        run, query = self._database.execute, "SELECT date FROM passages WHERE id = ?"
        with self._transaction("DEFERRED"):
            found = self._strongest(question, _MOST_OF_A_SERIES)
            good = [each for each in found if each[1] >= _NEARLY_AS_STRONG * found[0][1]]
            good.sort(key=lambda each: _typed(run(query, each[:1]).fetchone(), str), reverse=True)
            return self._hits(dict(good[:most]))

    def near_each_other(self, words: Sequence[str]) -> tuple[list[list[Hit]], list[str]]:
        """Give the runs of passages in which all the words may meet, and the files with them all.

        A run has a passage to spare at either end, since a sentence may go on there.
        """
        with self._transaction("DEFERRED"):
            having = sorted(map(self._having, words), key=len)
            files = set.intersection(*({each // _A_FILE for each in ids} for ids in having))
            met = (
                each
                for each in having[0]
                if not any(ids.isdisjoint((each - 1, each, each + 1)) for ids in having[1:])
            )
            wanted = sorted({each + step for each in met for step in (-1, 0, 1)})
            runs = groupby(enumerate(wanted), lambda pair: pair[1] - pair[0])
            edges = ([passage for _, passage in run] for _, run in runs)
            return [self._run(ids[0], ids[-1]) for ids in edges], list(map(self._path, files))

    def passages_of(self, path: str) -> list[Passage]:
        ids = self._ids_of(path)
        return [hit.passage for hit in self._run(ids.start, ids.stop - 1)]

    def _holds(self, passage: int) -> bool:
        return self._scope is None or passage in self._scope

    def _having(self, word: str) -> set[int]:
        query = "SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ?"
        ids = {row[0] for row in self._database.execute(query, (_quoted(word), *self._edges))}
        return ids if self._scope is None else ids & self._scope

    def _strongest(self, question: str, most: int) -> list[tuple[int, float]]:
        words = dict.fromkeys(folded_words(question))
        query = " OR ".join(map(_quoted, [w for w in words if w not in STOP_WORDS] or words))
        # Ids follow the order in which files were read, so a tie is settled by path.
        ranking = (
            "SELECT passage, strength FROM (SELECT rowid AS passage, -bm25(words) AS strength"
            " FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ?"
            f" ORDER BY strength DESC LIMIT ?) LEFT JOIN files ON id = passage / {_A_FILE}"
            " ORDER BY strength DESC, path, passage"
        )
        for limit in (most + _ROOM_FOR_TIES, -1) if self._scope is None else (-1,):
            found = self._database.execute(ranking, (query or '""', *self._edges, limit))
            rows = [row for row in found if self._holds(row[0])]
            if len(rows) != limit or rows[-1][1] < rows[most - 1][1]:
                break
        return rows[:most]

    def _ids_of(self, path: str) -> range:
        query = "SELECT id, passages FROM files WHERE path = ?"
        found = self._database.execute(query, (os.fsencode(path),)).fetchone()
        file, count = _typed(found or (0, 0), int, int)
        return range(file * _A_FILE, file * _A_FILE + count)

    def _path(self, file: int) -> str:
        found = self._database.execute("SELECT path FROM files WHERE id = ?", (file,)).fetchone()
        return os.fsdecode(_typed(found, bytes)[0])

    def _hits(self, strengths: dict[int, float]) -> list[Hit]:
        """Give the passages with these ids, in this order."""
        found = self._database.execute(f"{_PASSAGES} IN {_marks(strengths)}", [*strengths])
        rows = {row[0]: row for row in found}
        if len(rows) < len(strengths):
            raise DamagedIndexError
        return [_hit(rows[passage], strength) for passage, strength in strengths.items()]

    def _run(self, first: int, last: int) -> list[Hit]:
        """Give the passages from one id to another."""
        rows = self._database.execute(f"{_PASSAGES} BETWEEN ? AND ?", (first, last))
        return [_hit(row, 0.0) for row in rows if self._holds(row[0])]

    def _remove(self, path: str) -> None:
        run, ids = self._database.execute, self._ids_of(path)
        edges = ids.start, ids.stop
        query = "SELECT id, text, titles, headings FROM passages WHERE id >= ? AND id < ?"
        self._index_words([_typed(row, int, str, str, str) for row in run(query, edges)], "delete")
        run("DELETE FROM passages WHERE id >= ? AND id < ?", edges)
        run("DELETE FROM files WHERE path = ?", (os.fsencode(path),))

    def _add(self, entry: Entry) -> None:
        values = os.fsencode(entry.path), entry.stamp, printable(entry.problem), len(entry.passages)
        self._database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", values)
        dates = dates_of(entry.passages, _own_name(entry))
        rows = list(map(_row, self._ids_of(entry.path), dates, entry.passages))
        self._database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._index_words([(row[0], *row[4:]) for row in rows])

    def _index_words(self, rows: Sequence[Any], command: str | None = None) -> None:
        """Each row has an id, a text, titles and headings. FTS5 needs them all to delete, too."""
        plain: list[Any] = [(command, passage, *map(folded, texts)) for passage, *texts in rows]
        self._database.executemany(
            "INSERT INTO words (words, rowid, text, titles, headings) VALUES (?, ?, ?, ?, ?)", plain
        )
        self._database.executemany(
            "INSERT INTO spellings (spellings, rowid, text) VALUES (?, ?, ?)",
            [(*row[:2], " ".join(row[2:])) for row in plain],
        )

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        self._database.execute(f"BEGIN {kind}")
        with self._database:
            yield


def _quoted(word: str) -> str:
    """In quotes, no question is ever query syntax."""
    return '"' + folded(word).replace('"', " ").replace("\0", " ") + '"'


def _marks(values: Sized) -> str:
    """With marks for its values, a statement is prepared only once."""
    return f"({', '.join('?' * len(values))})"


def _listed(ids: Iterable[int]) -> str:
    return f"({', '.join(map(str, ids))})"


def _own_name(entry: Entry) -> str:
    """Give a file's name without its folders. A text in memory has its name as a title."""
    if PurePath(entry.path).is_absolute():
        return PurePath(entry.path).stem
    return "".join(title for first in entry.passages[:1] for title in first.context.titles[:1])


def _typed(row: Any, *kinds: type) -> Any:
    if row is None or tuple(map(type, row)) != kinds:
        raise DamagedIndexError
    return row


def _row(number: int, date: str, passage: Passage) -> tuple[int, str, int, bytes, str, str, str]:
    context = passage.context
    above = context.titles, context.headings
    layout = msgspec.json.encode(
        (passage.start, context.blocks, *above, passage.pages, passage.title)
    )
    checksum = crc32(layout + f"{date}{context.text}".encode())
    # A column's heading is indexed with every passage of its table.
    columns = {cell.heading for block in context.blocks or () for cell in block.cells}
    headings = [*context.headings, *sorted(name for name in columns if name not in context.text)]
    titles = " ".join(context.titles)
    return number, date, checksum, layout, context.text, titles, " ".join(headings)


def _hit(row: Any, strength: float) -> Hit:
    if not isinstance(row[1], bytes):
        raise DamagedIndexError
    return Hit(os.fsdecode(row[1]), _passage(*row[2:]), strength, row[2])


@lru_cache(1024)
def _passage(date: str, checksum: int, layout: bytes, text: str) -> Passage:
    if not (isinstance(layout, bytes) and crc32(layout + f"{date}{text}".encode()) == checksum):
        raise DamagedIndexError
    start, blocks, titles, headings, pages, title = msgspec.json.decode(layout, type=_Layout)
    return Passage(Context(text, blocks, titles, headings), start, pages, title)
