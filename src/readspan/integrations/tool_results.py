"""What the MCP server's tools give. An assistant's room is dear, so each result is brief."""

from collections.abc import Sequence
from hashlib import sha256

from pydantic import BaseModel, Field

from readspan.documents import replies
from readspan.documents.collection import Documents
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.replies import Listing, Notes, Place
from readspan.errors import ReadspanError
from readspan.files import printable

_PLACES_AT_ONCE, _MOST_IDS = 100, 20_000


class Located(BaseModel):
    id: str | None = Field(description="Give it to `read` for the text around this result.")
    file: str | None
    page: int | None
    date: str | None = Field(description="The document's.")
    title: str
    scanned: bool = Field(description="Its words were recognised in a picture, and may be wrong.")


class Sentence(Located):
    sentence: str


class Candidate(Located):
    answer: str
    score: float = Field(description="The probability that it is right.")
    heading: str
    label: str = Field(description="The value's label, or its column's heading.")
    evidence: str = Field(description="The sentence or row that holds it.")


class Noted(BaseModel):
    notes: list[str] = Field(description="What was respelled, left out or not read. Tell the user.")


class Reply(Noted, Candidate):
    """`answer` is "" where the documents seem to have none, and `score` is then of that."""

    candidates: list[Candidate] = Field(description="The next best, or the guesses if no answer.")
    ties: list[Candidate] = Field(description="Each file's own, if several answer about equally.")
    places: list[Sentence] | None = Field(description="Instead, if the question is a search.")


class Answers(Noted):
    answers: list[Candidate]


class Places(Noted):
    total: int
    places: list[Sentence]


class Text(BaseModel):
    file: str
    text: str


class Files(BaseModel):
    total: int
    files: list[str]
    problems: dict[str, str] = Field(description="Why each was not read, or not wholly.")


class Results:
    """Gives each result an id. Only those ids lead to a file's text."""

    def __init__(self) -> None:
        self._given: dict[str, DocumentAnswer | Place] = {}

    def reply(self, documents: Documents, reply: replies.Reply, candidates: int) -> Reply:
        others = [span for span in reply.spans if span is not reply.answer][:candidates]
        places, notes = reply.places, _sentences(reply.notes)
        if places and len(places) > _PLACES_AT_ONCE:
            notes.append(f"There are {len(places):,} places in all. `search` gives the rest.")
        return Reply(
            **dict(self._candidate(documents, reply.answer)),
            candidates=[self._candidate(documents, span) for span in others],
            ties=[self._candidate(documents, span) for span in reply.ties],
            places=None if places is None else self._page(documents, places, 0),
            notes=notes,
        )

    def answers(self, documents: Documents, found: Listing[DocumentAnswer]) -> Answers:
        answers = [self._candidate(documents, span) for span in found]
        return Answers(answers=answers, notes=_sentences(found.notes))

    def places(self, documents: Documents, found: Listing[Place], skip: int) -> Places:
        page = self._page(documents, found, skip)
        return Places(total=len(found), places=page, notes=_sentences(found.notes))

    def around(self, documents: Documents, given: str, passages: int) -> Text:
        result = self._given.get(given)
        if result is None or _id(documents, result) != given:
            raise ReadspanError("No result has that id, or its file has changed. Ask again.")
        return Text(file=printable(result.file or ""), text=documents.text_around(result, passages))

    def _page(self, documents: Documents, places: Sequence[Place], skip: int) -> list[Sentence]:
        return [
            Sentence(**dict(self._located(documents, place)), sentence=place.sentence)
            for place in places[skip : skip + _PLACES_AT_ONCE]
        ]

    def _candidate(self, documents: Documents, span: DocumentAnswer) -> Candidate:
        return Candidate(
            **dict(self._located(documents, span)),
            answer=span.text,
            score=round(span.score, 3),
            heading=span.heading,
            label=span.label,
            evidence=span.sentence,
        )

    def _located(self, documents: Documents, result: DocumentAnswer | Place) -> Located:
        if given := _id(documents, result):
            self._given[given] = result
        if len(self._given) > _MOST_IDS:
            self._given.pop(next(iter(self._given)), None)
        return Located(
            id=given,
            file=result.file and printable(result.file),
            page=result.page,
            date=result.date,
            title=result.title,
            scanned=result.is_scanned,
        )


def _id(documents: Documents, result: DocumentAnswer | Place) -> str | None:
    """It changes when the file does."""
    source = documents.sources.get(result.file or "")
    return sha256(ascii((source, result.start)).encode()).hexdigest()[:12] if source else None


def _sentences(notes: Notes) -> list[str]:
    return notes.sentences("`list_files` says which, and why.")
