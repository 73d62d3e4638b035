"""One document's row of the table."""

from contextlib import closing
from typing import TypeAlias

from readspan.documents.document import tidy
from readspan.documents.index.store import Entry, Index
from readspan.documents.index.updating import passages_in_isolation
from readspan.documents.search import DocumentAnswer, decide, find_answers
from readspan.reader_choice import ReaderChoice

Fields: TypeAlias = dict[str, tuple[str, ...]]  # Each name's phrasings.
Cell: TypeAlias = str | int | float | None
Row: TypeAlias = dict[str, Cell]

ANSWERED, NO_ANSWER, UNREADABLE = "answered", "no answer", "unreadable"
_FIELD_COLUMNS = ("", "_status", "_score", "_review", "_page", "_evidence")


def columns(fields: Fields) -> list[str]:
    return ["file", "status", "reason", *(name + end for name in fields for end in _FIELD_COLUMNS)]


def read_row(data: bytes, kind: str, file: str, fields: Fields, choice: ReaderChoice) -> Row:
    """Ask one document every field. Its path, and the marks for review, are added on writing."""
    warning, passages = passages_in_isolation(data, kind, file)
    reader = choice.load()
    row: Row = {"status": NO_ANSWER, "reason": warning}
    with closing(Index()) as index:
        index.change([Entry("", "", "", passages)])
        for name, questions in fields.items():
            spans = [s for q in questions for s in find_answers(reader, index, q)]
            answer = decide(reader, spans)
            row |= {name + end: cell for end, cell in _cells(answer).items()}
            if answer:
                row["status"] = ANSWERED
    return row


def unreadable_row(reason: str, fields: Fields) -> Row:
    return {"status": UNREADABLE, "reason": reason, **{f"{n}_status": UNREADABLE for n in fields}}


def finished_row(row: Row, file: str, fields: Fields, review_below: float) -> Row:
    """Give every column, in order."""
    row = dict.fromkeys(columns(fields)) | row | {"file": file}
    for name in fields:
        score = row[f"{name}_score"]
        row[f"{name}_review"] = (
            "review" if isinstance(score, float) and score < review_below else ""
        )
        for column in (name, f"{name}_evidence"):
            row[column] = row[column] or ""
    return row


def _cells(answer: DocumentAnswer) -> Row:
    return {
        "": tidy(answer.text),
        "_status": ANSWERED if answer else NO_ANSWER,
        "_score": round(answer.score, 3),
        "_page": answer.page,
        "_evidence": tidy(answer.sentence),
    }
