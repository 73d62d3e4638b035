"""The MCP server's tools. Their results are brief, since an assistant's context is limited."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Annotated, Any

from pydantic import BaseModel, Field

from readspan.documents.collection import Documents
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.replies import Notes, Place
from readspan.documents.watching import Watched
from readspan.errors import ReadspanError
from readspan.files import printable

OpenDocuments = Callable[[Callable[[int, int], None]], Documents]  # It takes a progress callback.

_PLACES_AT_ONCE, _FILES_AT_ONCE, _MOST_IDS = 100, 500, 20_000
_Date = Annotated[str | None, Field(description="Of the documents: 2024, 2024-03 or 2024-03-15.")]
_Glob = Annotated[str | None, Field(description="Only files or folders so named, as in *.pdf.")]
_Candidates = Annotated[int, Field(ge=0, le=20)]
_Passages = Annotated[int, Field(ge=0, le=10)]
_Skip = Annotated[int, Field(ge=0)]


class Citation(BaseModel):
    id: str | None = Field(description="Give it to `read` for the text around this result.")
    file: str | None
    page: int | None
    date: str | None = Field(description="The document's.")
    title: str
    scanned: bool = Field(description="Its words were recognised in a picture, and may be wrong.")


class Sentence(Citation):
    sentence: str


class Candidate(Citation):
    answer: str
    score: float = Field(description="The probability that it is right.")
    heading: str
    label: str = Field(description="The value's label, or its column's heading.")
    evidence: str = Field(description="The sentence or row that holds it.")


class Noted(BaseModel):
    notes: list[str] = Field(description="What was respelled, left out or not read. Tell the user.")


class AskResult(Noted, Candidate):
    """`answer` is "" where the documents seem to have none, and `score` is then of that."""

    candidates: list[Candidate] = Field(description="The next best, or the guesses if no answer.")
    ties: list[Candidate] = Field(description="Each file's own, if several answer about equally.")
    places: list[Sentence] | None = Field(description="Instead, if the question is a search.")


class AskEachResult(Noted):
    answers: list[Candidate]


class SearchResult(Noted):
    total: int
    places: list[Sentence]


class ReadResult(BaseModel):
    file: str
    text: str


class ListFilesResult(BaseModel):
    total: int
    files: list[str]
    problems: dict[str, str] = Field(description="Why each was not read, or not wholly.")


class Tools:
    """An assistant sees each tool's signature and docstring.

    Every result gets an id, and only those ids lead to a file's text.
    """

    def __init__(self, open_documents: OpenDocuments) -> None:
        self.progress = 0, 0  # Of the files that are being read: how many are done, of how many.
        self._watched = Watched(lambda: open_documents(self._report))
        self._given: dict[str, DocumentAnswer | Place] = {}  # The results so far, by their ids.

    def update(self) -> None:
        """Open the documents, or look for changes. This must come before each use of a tool."""
        self._documents = self._watched.current()

    def ask(
        self,
        question: str,
        candidates: _Candidates = 3,
        since: _Date = None,
        until: _Date = None,
        only: _Glob = None,
    ) -> AskResult:
        """Answer a question from the user's documents, with the evidence and other candidates."""
        reply = self._documents.ask(question, candidates + 1, since=since, until=until, only=only)
        others = [span for span in reply.spans if span is not reply.answer][:candidates]
        places, notes = reply.places, _sentences(reply.notes)
        if places and len(places) > _PLACES_AT_ONCE:
            notes.append(f"There are {len(places):,} places in all. `search` gives the rest.")
        return AskResult(
            **dict(self._candidate(reply.answer)),
            candidates=list(map(self._candidate, others)),
            ties=list(map(self._candidate, reply.ties)),
            places=None if places is None else self._page(places, 0),
            notes=notes,
        )

    def ask_each(
        self, question: str, since: _Date = None, until: _Date = None, only: _Glob = None
    ) -> AskEachResult:
        """Ask every file alone, and give the answer of each that has one. Slow on many files."""
        found = self._documents.answer_each(
            question, progress=self._report, since=since, until=until, only=only
        )
        answers = list(map(self._candidate, found))
        return AskEachResult(answers=answers, notes=_sentences(found.notes))

    def search(
        self,
        words: str,
        since: _Date = None,
        until: _Date = None,
        only: _Glob = None,
        skip: _Skip = 0,
    ) -> SearchResult:
        """List every place with all the words or a "quoted phrase", 100 at a time after `skip`."""
        found = self._documents.search(words, since=since, until=until, only=only)
        page = self._page(found, skip)
        return SearchResult(total=len(found), places=page, notes=_sentences(found.notes))

    def read(self, id: str, passages: _Passages = 1) -> ReadResult:
        """Read the passage of a result that has this id, with so many more on either side."""
        result = self._given.get(id)
        if result is None or self._id(result) != id:
            raise ReadspanError("No result has that id, or its file has changed. Ask again.")
        text = self._documents.text_around(result, passages)
        return ReadResult(file=printable(result.file or ""), text=text)

    def list_files(self, skip: _Skip = 0) -> ListFilesResult:
        """List the files, 500 at a time after the first `skip`, and those that were not read."""
        files, problems = set(self._documents.files), self._documents.problems
        names = sorted(files | problems.keys())
        shown = names[skip : skip + _FILES_AT_ONCE]
        return ListFilesResult(
            total=len(names),
            files=[printable(name) for name in shown if name in files],
            problems={printable(name): problems[name] for name in shown if name in problems},
        )

    def _report(self, done: int, total: int) -> None:
        self.progress = (done, total) if done < total else (0, 0)

    def _page(self, places: Sequence[Place], skip: int) -> list[Sentence]:
        shown = places[skip : skip + _PLACES_AT_ONCE]
        return [Sentence(**self._cited(place)) for place in shown]

    def _candidate(self, span: DocumentAnswer) -> Candidate:
        record = self._cited(span) | {"score": round(span.score, 3), "evidence": span.sentence}
        return Candidate.model_validate(record)

    def _cited(self, result: DocumentAnswer | Place) -> dict[str, Any]:
        """Give a result's record, with an id. Each model takes only the keys that it has."""
        if given := self._id(result):
            self._given[given] = result
        if len(self._given) > _MOST_IDS:
            self._given.pop(next(iter(self._given)), None)
        return result.as_record() | {"id": given, "file": result.file and printable(result.file)}

    def _id(self, result: DocumentAnswer | Place) -> str | None:
        """Make an id that changes when the result's file does."""
        source = self._documents.sources.get(result.file or "")
        return sha256(ascii((source, result.start)).encode()).hexdigest()[:12] if source else None


def _sentences(notes: Notes) -> list[str]:
    return notes.sentences("`list_files` says which, and why.")
