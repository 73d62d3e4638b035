"""Ask questions of files and folders, or of texts in memory."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from readspan.documents.answering import decide, find_answers
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.index.cache import delete_index, index_file
from readspan.documents.index.store import DamagedIndexError, Index
from readspan.documents.index.updating import index_texts, update_index
from readspan.documents.sources import find_sources
from readspan.errors import ReadspanError
from readspan.reader import Reader

Result = TypeVar("Result")


class Documents:
    """The documents under some paths, indexed to be asked.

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
        self._begin([Path(path).expanduser() for path in listed], {}, reader, progress)

    @classmethod
    def from_texts(
        cls, texts: Iterable[str] | Mapping[str, str], reader: Reader | None = None
    ) -> Self:
        """Ask strings, in memory. An answer's `source` is its text's place in a list, or its name.

        A name is read as a file's is, so it may say what its text is about.
        """
        if isinstance(texts, str):
            raise TypeError("from_texts takes a list of strings or a dict of them, not one string.")
        documents = cls.__new__(cls)
        named = dict(texts.items() if isinstance(texts, Mapping) else enumerate(texts))
        documents._begin([], named, reader, None)
        return documents

    def _begin(
        self,
        paths: list[Path],
        texts: Mapping[str | int, str],
        reader: Reader | None,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        self._paths, self._texts = paths, texts
        self._reader, self._progress = reader or Reader.load(), progress
        self._lock = threading.Lock()
        self._sources = find_sources(paths)
        # One text file is indexed as quickly as it is looked up, and leaves no copy behind.
        is_one_text = [source.kind for source in self._sources] == ["plain"] and all(
            path.is_file() for path in paths
        )
        self._file = index_file(paths) if paths and not is_one_text else None
        self._index: Index | None = None
        self.files: list[str] = []
        self.problems: dict[str, str] = {}
        self._with_index(lambda _: None)

    def answer(self, question: str) -> DocumentAnswer:
        """Give the best span of all the documents, or a falsy "no answer" with it as a guess."""
        return self.decide(self.answers(question, top_k=1))

    def decide(self, spans: Sequence[DocumentAnswer]) -> DocumentAnswer:
        """Turn what `answers` gave into what `answer` gives, without reading again."""
        return decide(self._reader, spans)

    def answers(self, question: str, top_k: int = 3) -> list[DocumentAnswer]:
        """Give up to `top_k` spans, best first and none overlapping. This never abstains."""
        spans = self._with_index(lambda index: find_answers(self._reader, index, question, top_k))
        return [self._named(span) for span in spans]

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

    def _named(self, span: DocumentAnswer) -> DocumentAnswer:
        if span.file not in self._names:  # Another run has added it since this one looked.
            self._names = {**self._names, **{s.path: s.name for s in find_sources(self._paths)}}
        source = self._names.get(span.file or "", Path(span.file or "").name)
        return replace(span, file=str(source), source=source)

    def _update(self, index: Index) -> None:
        self._names: Mapping[str, str | int]
        if self._paths:
            update_index(index, self._sources, self._progress)
            self._names = {source.path: source.name for source in self._sources}
        else:
            self._names = index_texts(index, self._texts)
        stored = index.files()
        known = [(str(n), *stored[path][1:]) for path, n in self._names.items() if path in stored]
        self.files = [name for name, _, passages in known if passages]
        self.problems = {name: problem for name, problem, _ in known if problem}

    def _with_index(self, work: Callable[[Index], Result]) -> Result:
        """The index is only a cache. One that fails is built again, or failing that in memory."""
        with self._lock:
            for is_last_on_disk in (False, True) if self._file else ():
                try:
                    return work(self._index or self._open())
                except (sqlite3.Error, DamagedIndexError, UnicodeDecodeError):
                    self._drop_index()
                if is_last_on_disk:
                    self._file = None
                elif self._file:
                    with suppress(OSError):
                        delete_index(self._file)
            return work(self._index or self._open())

    def _open(self) -> Index:
        index = Index(self._file)
        try:
            self._update(index)
        except BaseException:
            index.close()
            raise
        self._index = index
        return index

    def _drop_index(self) -> None:
        if self._index:
            self._index.close()
        self._index = None
