"""Ask questions of files and folders, or of texts in memory."""

import os
import sqlite3
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self, TypeVar, Unpack

from readspan.documents.answering import Query, best_apart, decide, find_answers, rank_candidates
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.each_file import find_ties, own_answer
from readspan.documents.filters import Filters, Narrowing
from readspan.documents.index.cache import delete_index, index_file
from readspan.documents.index.store import DamagedIndexError, Entry, Index
from readspan.documents.index.updating import index_texts, update_index
from readspan.documents.listing_questions import as_a_search
from readspan.documents.ranking.candidates import Mention
from readspan.documents.replies import Item, Listing, Notes, Place, Reply
from readspan.documents.searching import find_places
from readspan.documents.sources import Source, find_sources
from readspan.documents.spelling import respell
from readspan.errors import ReadspanError
from readspan.reader import Reader
from readspan.text.limits import check_pair, check_top_k

Result = TypeVar("Result")
_Names = Mapping[str, str | int]  # From paths in the index to the names that the user knows.

# A reply has at least this many spans, to show other places where it gives no answer.
_SPANS_FOR_PLACES = 6
_NOT_ANSWERED = DocumentAnswer("", 0, 0, 0.0, 0.0)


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
        self._begin([Path(path).expanduser() for path in listed], reader, progress)

    @classmethod
    def from_texts(
        cls, texts: Iterable[str] | Mapping[str, str], reader: Reader | None = None
    ) -> Self:
        """Ask strings, in memory. An answer's `source` is its text's place in a list, or its name.

        A name is read as a file's is, so it may say what its text is about.
        """
        if isinstance(texts, str):
            raise TypeError("from_texts takes a list of strings or a dict of them, not one string.")
        named = dict(texts.items() if isinstance(texts, Mapping) else enumerate(texts))
        documents = cls.__new__(cls)
        documents._begin([], reader, None, lambda index: index_texts(index, named))
        return documents

    @classmethod
    def from_entries(cls, entries: Sequence[Entry], reader: Reader | None = None) -> Self:
        """Ask files that are already parsed, in memory. Each is named by its `path`."""

        def fill(index: Index) -> _Names:
            index.change(entries)
            return {entry.path: entry.path for entry in entries}

        documents = cls.__new__(cls)
        documents._begin([], reader, None, fill)
        return documents

    def _begin(
        self,
        paths: list[Path],
        reader: Reader | None,
        progress: Callable[[int, int], None] | None,
        fill: Callable[[Index], _Names] | None = None,
    ) -> None:
        self._paths, self._fill = paths, fill
        self._given_reader, self._progress = reader, progress
        self._lock = threading.Lock()
        self._sources = find_sources(paths)
        # One text file is indexed as quickly as it is looked up, and leaves no copy behind.
        is_one_text = [source.kind for source in self._sources] == ["plain"] and all(
            path.is_file() for path in paths
        )
        self._file = index_file(paths) if paths and not is_one_text else None
        self._index: Index | None = None
        self._names: _Names = {}
        self.files: list[str] = []
        self.problems: dict[str, str] = {}
        self.sources: dict[str, Source] = {}
        self._with_index(lambda _: None)

    @cached_property
    def _reader(self) -> Reader:
        """A search needs none."""
        return self._given_reader or Reader.load()

    def answer(self, question: str, **filters: Unpack[Filters]) -> DocumentAnswer:
        """Give the best span of all the documents, or a falsy "no answer" with it as a guess."""
        return self.decide(self.answers(question, top_k=1, **filters))

    def decide(self, spans: Sequence[DocumentAnswer]) -> DocumentAnswer:
        """Turn what `answers` gave into what `answer` gives, without reading again."""
        return decide(self._reader, spans)

    def answers(
        self, question: str, top_k: int = 3, **filters: Unpack[Filters]
    ) -> list[DocumentAnswer]:
        """Give up to `top_k` spans, best first and none overlapping. This never abstains."""

        def work(index: Index, asked: str, notes: Notes) -> list[DocumentAnswer]:
            return self._presented(find_answers(self._reader, index, asked, top_k), notes)

        return self._asking(question, filters, work)

    def answer_each(
        self,
        question: str,
        *,
        progress: Callable[[int, int], None] | None = None,
        **filters: Unpack[Filters],
    ) -> Listing[DocumentAnswer]:
        """Ask each file alone, and give the answers of those that have one, in the files' order."""

        def work(index: Index, asked: str, notes: Notes) -> Listing[DocumentAnswer]:
            paths, found = sorted(index.paths(), key=self._position), []
            for done, path in enumerate(paths, 1):
                found.append(own_answer(self._reader, index, asked, path))
                if progress:
                    progress(done, len(paths))
            return Listing(
                self._presented(map(Mention.as_answer, filter(None, found)), notes), notes
            )

        return self._asking(question, filters, work)

    def search(self, words: str, **filters: Unpack[Filters]) -> Listing[Place]:
        """List every place that has all the words, or a "quoted phrase", in the files' order."""
        narrowing = Narrowing(**filters)
        return self._with_index(
            lambda index: self._search(*self._narrowed(index, narrowing), words)
        )

    def ask(self, question: str, top_k: int | None = None, **filters: Unpack[Filters]) -> Reply:
        """Give all that `readspan ask` shows, which may be several files' answers, or a search."""

        def work(index: Index, asked: str, notes: Notes) -> Reply:
            search = partial(self._search, index, replace(notes, respelled={}))
            if (places := as_a_search(index, question, search)) is not None:
                return Reply(_NOT_ANSWERED, places.notes, top_k=top_k, places=places)
            query = Query(asked, max(top_k or 1, _SPANS_FOR_PLACES))
            ranked = rank_candidates(self._reader, index, query)
            spans = self._presented(best_apart(ranked, query.top_k), notes)
            tied = find_ties(self._reader, index, asked, ranked)
            ties = self._presented(map(Mention.as_answer, tied), notes)
            return Reply(self.decide(spans), notes, spans, top_k, ties)

        check_top_k(1 if top_k is None else top_k)
        return self._asking(question, filters, work)

    def text_around(self, result: DocumentAnswer | Place, passages: int = 1) -> str:
        """Give the passage of an answer or a place, with so many more on either side."""
        path = next((path for path, name in self._names.items() if name == result.source), "")
        own = self._with_index(lambda index: index.passages_of(path))
        at = bisect_right(own, result.start, key=lambda passage: passage.start) - 1
        text, end = "", 0
        for passage in own[max(at - passages, 0) : at + passages + 1]:
            text += "\n\n" * (end < passage.start) + passage.text[max(end - passage.start, 0) :]
            end = passage.start + len(passage.text)
        return text.strip()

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

    def _asking(
        self, question: str, filters: Filters, work: Callable[[Index, str, Notes], Result]
    ) -> Result:
        """Give `work` the index as it is filtered, the question as it is respelled, and notes."""
        check_pair(question, "")
        narrowing = Narrowing(**filters) if filters else None

        def prepared(whole: Index) -> Result:
            index, notes = self._narrowed(whole, narrowing)
            asked, changes = respell(index, question, is_question=True)
            return work(index, asked, replace(notes, respelled=changes))

        return self._with_index(prepared)

    def _narrowed(self, whole: Index, narrowing: Narrowing | None) -> tuple[Index, Notes]:
        if not narrowing:
            return whole, Notes(unread=len(self.problems))

        def is_admitted(name: str) -> bool:
            source = self.sources.get(name)
            return narrowing.admits(name, (source and source.inner_name) or name)

        index, unread = whole, len(self.problems)
        if narrowing.globs:
            index = whole.within(paths=(p for p, n in self._names.items() if is_admitted(str(n))))
            unread = sum(map(is_admitted, self.problems))
        index, undated = narrowing.by_date(index)
        is_empty = index is not whole and not index.size()
        return index, Notes(unread=unread, undated=undated, is_empty=is_empty)

    def _search(self, index: Index, notes: Notes, words: str) -> Listing[Place]:
        places, apart = find_places(index, words)
        if not places or " or " in words.lower():
            words, changes = respell(index, words, is_question=False)
            if changes:
                places, apart = find_places(index, words)
                notes = replace(notes, respelled=changes)
        places.sort(key=lambda place: (self._position(place.file), place.start))
        names = [str(self._name(path)) for path in sorted(apart, key=self._position)]
        return Listing(map(self._named, places), replace(notes, apart=names))

    def _presented(self, spans: Iterable[DocumentAnswer], notes: Notes) -> list[DocumentAnswer]:
        changes = tuple(notes.respelled.items())
        return [replace(self._named(span), respelled=changes) for span in spans]

    def _named(self, result: Item) -> Item:
        source = self._name(result.file or "")
        return replace(result, file=str(source), source=source)

    def _name(self, path: str) -> str | int:
        if path not in self._names:  # Another run has added it since this one looked.
            self._names = {**self._names, **{s.path: s.name for s in find_sources(self._paths)}}
        return self._names.get(path, Path(path).name)

    def _position(self, path: str) -> tuple[int, str]:
        return self._positions.get(path, len(self._positions)), path

    def _update(self, index: Index) -> None:
        if self._fill:
            self._names = self._fill(index)
        else:
            update_index(index, self._sources, self._progress)
            self._names = {source.path: source.name for source in self._sources}
        self._positions = {path: at for at, path in enumerate(self._names)}
        stored = index.files()
        known = [(str(n), *stored[path][1:]) for path, n in self._names.items() if path in stored]
        self.files = [name for name, _, passages in known if passages]
        self.problems = {name: problem for name, problem, _ in known if problem}
        self.sources = {source.name: source for source in self._sources}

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
