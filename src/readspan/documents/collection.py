"""Ask questions of files and folders."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from readspan.documents.cache import delete_index, index_file
from readspan.documents.index import Index
from readspan.documents.indexing import update_index
from readspan.documents.search import DocumentAnswer, decide, find_answers
from readspan.documents.sources import find_sources
from readspan.errors import ReadspanError
from readspan.reading.reader import Reader

Result = TypeVar("Result")


class Documents:
    """The PDF, DOCX, HTML, Markdown and text files under some paths, indexed to be asked.

    `files` lists those that were read. `problems` gives the reason for each that was not, or not
    wholly. `progress` is called with the files done and the total, while changed ones are read.
    Threads may share one `Documents`, and take turns.
    """

    def __init__(
        self,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        reader: Reader | None = None,
        *,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        if not listed or "" in listed:
            raise ReadspanError("Name at least one file or folder.")
        self._paths = [Path(path).expanduser() for path in listed]
        self._reader, self._progress = reader or Reader.load(), progress
        self._lock = threading.Lock()
        self._sources = find_sources(self._paths)
        # One text file is indexed as quickly as it is looked up, and leaves no copy behind.
        is_one_text = [source.kind for source in self._sources] == ["plain"] and all(
            path.is_file() for path in self._paths
        )
        self._file = None if is_one_text else index_file(self._paths)
        self._index: Index | None = None
        self.files: list[str] = []
        self.problems: dict[str, str] = {}
        self._with_index(lambda _: None)

    def answer(self, question: str) -> DocumentAnswer:
        """Give the best span of all the documents, or a falsy "no answer" with it as a guess."""
        return decide(self._reader, self.answers(question, top_k=1))

    def answers(self, question: str, top_k: int = 3) -> list[DocumentAnswer]:
        """Give up to `top_k` spans, best first and none overlapping. This never abstains."""

        def find(index: Index) -> list[DocumentAnswer]:
            spans = find_answers(self._reader, index, self._size, question, top_k)
            # Another run may have added a file to the index since this one looked.
            return [replace(s, file=self._names.get(s.file or "", s.file)) for s in spans]

        return self._with_index(find)

    def refresh(self) -> None:
        """Read the files that have changed since, and forget those that are gone."""
        self._sources = find_sources(self._paths)
        self._with_index(self._update)

    def close(self) -> None:
        with self._lock:
            self._drop_index()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _update(self, index: Index) -> None:
        update_index(index, self._sources, self._progress)
        stored = index.files()
        self._names = {source.path: source.name for source in self._sources}
        known = [(name, *stored[path][1:]) for path, name in self._names.items() if path in stored]
        self.files = [name for name, _, passages in known if passages]
        self.problems = {name: problem for name, problem, _ in known if problem}
        self._size = sum(passages for _, _, passages in known)

    def _with_index(self, work: Callable[[Index], Result]) -> Result:
        """Open the index if need be. It is only a cache, so a damaged one is built again."""
        with self._lock:
            try:
                try:
                    return work(self._index or self._open())
                except sqlite3.DatabaseError as error:
                    if not self._file or not _is_damage(error):
                        raise
                    self._drop_index()
                    delete_index(self._file)
                    return work(self._open())
            except sqlite3.Error as error:
                raise ReadspanError(f"Cannot use the index {self._file}: {error}.") from error

    def _open(self) -> Index:
        self._index = Index(self._file)
        self._update(self._index)
        return self._index

    def _drop_index(self) -> None:
        if self._index:
            self._index.close()
        self._index = None


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
