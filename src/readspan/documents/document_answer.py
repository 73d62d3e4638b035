"""An answer from a file."""

from dataclasses import dataclass
from typing import Any

from readspan.reading.answer import Answer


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
    # Words of the question, and what they were read as.
    respelled: tuple[tuple[str, str], ...] = ()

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
