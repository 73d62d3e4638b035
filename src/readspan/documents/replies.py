"""What `Documents` gives the commands, the server and an assistant, each in one form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from readspan.documents.document_answer import DocumentAnswer
from readspan.files import printable
from readspan.reading.answer import reply_record

# An answer that scores less than this is shown as unsure.
UNSURE = 0.7
_FILES_NAMED = 5


@dataclass(frozen=True)
class Place:
    """`start` and `end` count characters of the file's text, from the first mark to the last."""

    file: str
    page: int | None
    sentence: str
    highlights: tuple[tuple[int, int], ...]  # The characters of the words in `sentence`.
    start: int
    end: int
    date: str | None
    title: str
    is_scanned: bool
    source: str | int

    def as_record(self) -> dict[str, Any]:
        keys = "file", "page", "sentence", "start", "end", "date", "title"
        marks = {"highlights": list(map(list, self.highlights)), "scanned": self.is_scanned}
        return {key: getattr(self, key) for key in keys} | marks


Item = TypeVar("Item", Place, DocumentAnswer)


@dataclass(frozen=True)
class Notes:
    """What a person must know to trust a reply."""

    respelled: Mapping[str, str] = field(default_factory=dict)  # From typed words to those used.
    unread: int = 0  # Files that were not read, or not wholly.
    undated: int = 0  # Files that a filter left out for having no date.
    apart: Sequence[str] = ()  # Files that have all of a search's words, but in no one place.
    is_empty: bool = False  # The filters left no file.

    def sentences(self, how_to_see_unread: str = "") -> list[str]:
        notes = [f'No file has "{a}", so it was read as "{b}".' for a, b in self.respelled.items()]
        if self.is_empty:
            notes.append("No file passes the filters.")
        if self.apart:
            names = ", ".join(self.apart[:_FILES_NAMED]) + ", …" * (len(self.apart) > _FILES_NAMED)
            have = _counted(len(self.apart), "other file has", "other files have")
            notes.append(f"{have} all the words, but not together: {printable(names)}")
        if self.undated:
            were = _counted(self.undated, "undated file was", "undated files were")
            notes.append(f"{were} left out.")
        if self.unread:
            were = _counted(self.unread, "file was", "files were")
            notes.append(f"{were} not read, or not wholly. {how_to_see_unread}".strip())
        return notes

    def as_record(self) -> dict[str, Any]:
        counts = {"unread": self.unread, "undated": self.undated, "apart": list(self.apart)}
        return {"respelled": dict(self.respelled), **counts, "notes": self.sentences()}


class Listing(list[Item]):
    """A list with notes."""

    def __init__(self, items: Iterable[Item], notes: Notes) -> None:
        self.extend(items)
        self.notes = notes

    def as_records(self) -> list[dict[str, Any]]:
        """Give what `search --json` or `ask --each --json` prints."""
        return [
            item.as_record() if isinstance(item, Place) else Reply(item, self.notes).as_record()
            for item in self
        ]


@dataclass(frozen=True)
class Reply:
    answer: DocumentAnswer
    notes: Notes
    spans: Sequence[DocumentAnswer] = ()  # The best, whether or not the first is given.
    top_k: int | None = None  # How many of those were asked for.
    ties: Sequence[DocumentAnswer] = ()  # Each file's own, where several answer about equally.
    places: Sequence[Place] | None = None  # Instead of an answer, where the question is a search.

    def as_record(self) -> dict[str, Any]:
        """Give the object that `ask --json` prints and the server sends."""
        record = reply_record(self.answer, self.spans[: self.top_k] if self.top_k else None)
        record["ties"] = [each.as_record() for each in self.ties]
        record["places"] = None if self.places is None else [p.as_record() for p in self.places]
        return record | self.notes.as_record()


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
