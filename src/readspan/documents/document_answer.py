"""An answer from a file."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from readspan.reading.answer import Answer

if TYPE_CHECKING:
    from readspan.documents.ranking.candidates import Mention


@dataclass(frozen=True)
class DocumentAnswer(Answer):
    """An answer from a file. `start` and `end` count characters of that file's text."""

    file: str | None = None  # None for "no answer".
    page: int | None = None  # Of a PDF or a presentation, from 1: the one on which it starts.
    sentence: str = ""
    highlight: tuple[int, int] = (0, 0)  # The answer's characters in `sentence`.
    title: str = ""  # Its document's, or its message's subject.
    heading: str = ""  # The nearest above it.
    label: str = ""  # Of its value: a label, or a column's heading.
    source: str | int | None = None  # Its file, or its text's name or place in `from_texts`.
    passage: str = ""  # The text around it that was read.
    passage_highlight: tuple[int, int] = (0, 0)
    is_scanned: bool = False  # Its words were recognised in a picture.
    date: str | None = None  # Its document's or its message's: an ISO year, month or day.
    respelled: tuple[
        tuple[str, str], ...
    ] = ()  # Words of the question, and what they were read as.

    @classmethod
    def of(cls, span: "Mention") -> Self:
        passage, (first, last) = span.hit.passage, span.sentence
        edges = (first, span.start), (span.start, span.end), (span.end, last)
        before, own, after = (re.sub(r"\s+", " ", passage.text[a:b]) for a, b in edges)
        before = before.lstrip()
        return cls(
            span.text,
            *span.place,
            span.score,
            span.no_answer,
            file=span.hit.path,
            page=passage.pages.at(span.place[0]),
            sentence=before + own + after.rstrip(),
            highlight=(len(before), len(before) + len(own)),
            title=passage.title,
            heading="".join(span.headings[-1:]),
            label=span.label,
            source=span.hit.path,
            passage=passage.text,
            passage_highlight=(span.start, span.end),
            is_scanned=passage.pages.recognition(*span.place) is not None,
            date=span.hit.date or None,
        )

    @property
    def best_guess(self) -> "DocumentAnswer | None":
        guess = super().best_guess
        return guess if isinstance(guess, DocumentAnswer) else None

    @property
    def above(self) -> list[str]:
        """The title, heading and label, less any that the sentence or another of them has."""
        names = dict.fromkeys(filter(None, (self.title, self.heading, self.label)))
        return [name for name in names if name not in self.sentence]

    def as_record(self) -> dict[str, Any]:
        place: dict[str, Any] = {"file": self.file, "page": self.page, "sentence": self.sentence}
        above = {"title": self.title, "heading": self.heading, "label": self.label}
        place["highlight"] = list(self.highlight)
        around = {"passage": self.passage, "passage_highlight": list(self.passage_highlight)}
        origin = {"scanned": self.is_scanned, "date": self.date}
        return super().as_record() | place | above | around | origin
