"""The MCP server's tools. Their results are brief, since an assistant's context is limited."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256

from pydantic import BaseModel, Field

from readspan.documents.collection import Documents
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.filters import Filters
from readspan.documents.replies import Notes, Place
from readspan.errors import ReadspanError
from readspan.files import printable

_PLACES_AT_ONCE, _FILES_AT_ONCE, _MOST_IDS = 100, 500, 20_000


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


@dataclass(frozen=True)
class Tools:
    """Does each tool's work. Every result gets an id, and only those ids lead to a file's text."""

    documents: Documents
    given: dict[str, DocumentAnswer | Place]  # The results so far, by their ids.

    def ask(self, question: str, candidates: int, filters: Filters) -> AskResult:
        reply = self.documents.ask(question, candidates + 1, **filters)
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
        self, question: str, filters: Filters, progress: Callable[[int, int], None]
    ) -> AskEachResult:
        found = self.documents.answer_each(question, progress=progress, **filters)
        answers = list(map(self._candidate, found))
        return AskEachResult(answers=answers, notes=_sentences(found.notes))

    def search(self, words: str, filters: Filters, skip: int) -> SearchResult:
        found = self.documents.search(words, **filters)
        page = self._page(found, skip)
        return SearchResult(total=len(found), places=page, notes=_sentences(found.notes))

    def read(self, given: str, passages: int) -> ReadResult:
        result = self.given.get(given)
        if result is None or self._id(result) != given:
            raise ReadspanError("No result has that id, or its file has changed. Ask again.")
        text = self.documents.text_around(result, passages)
        return ReadResult(file=printable(result.file or ""), text=text)

    def list_files(self, skip: int) -> ListFilesResult:
        files, problems = set(self.documents.files), self.documents.problems
        names = sorted(files | problems.keys())
        shown = names[skip : skip + _FILES_AT_ONCE]
        return ListFilesResult(
            total=len(names),
            files=[printable(name) for name in shown if name in files],
            problems={printable(name): problems[name] for name in shown if name in problems},
        )

    def _page(self, places: Sequence[Place], skip: int) -> list[Sentence]:
        shown = places[skip : skip + _PLACES_AT_ONCE]
        return [Sentence(**dict(self._cited(place)), sentence=place.sentence) for place in shown]

    def _candidate(self, span: DocumentAnswer) -> Candidate:
        return Candidate(
            **dict(self._cited(span)),
            answer=span.text,
            score=round(span.score, 3),
            heading=span.heading,
            label=span.label,
            evidence=span.sentence,
        )

    def _cited(self, result: DocumentAnswer | Place) -> Citation:
        if given := self._id(result):
            self.given[given] = result
        if len(self.given) > _MOST_IDS:
            self.given.pop(next(iter(self.given)), None)
        return Citation(
            id=given,
            file=result.file and printable(result.file),
            page=result.page,
            date=result.date,
            title=result.title,
            scanned=result.is_scanned,
        )

    def _id(self, result: DocumentAnswer | Place) -> str | None:
        """Make an id that changes when the result's file does."""
        source = self.documents.sources.get(result.file or "")
        return sha256(ascii((source, result.start)).encode()).hexdigest()[:12] if source else None


def _sentences(notes: Notes) -> list[str]:
    return notes.sentences("`list_files` says which, and why.")
