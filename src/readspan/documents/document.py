"""A file's text, with the little of its layout that matters to a reader."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from readspan.errors import ReadspanError
from readspan.text.sentences import BLOCK_END

# Control characters and soft hyphens, which a converted file's text is better without.
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\ufffe\uffff]")


class UnreadableError(ReadspanError):
    """A file that gives no text. The message is the reason, without the file's name."""


@dataclass(frozen=True)
class Pages:
    """From each of the offsets `starts` on, the text is on the page with that number."""

    starts: tuple[int, ...] = ()
    numbers: tuple[int, ...] = ()

    def at(self, offset: int) -> int | None:
        return self.numbers[bisect_right(self.starts, offset) - 1] if self.starts else None

    def between(self, start: int, end: int) -> "Pages":
        first = max(bisect_right(self.starts, start) - 1, 0)
        last = bisect_right(self.starts, end)
        return Pages(self.starts[first:last], self.numbers[first:last])


@dataclass(frozen=True)
class Document:
    text: str
    pages: Pages = Pages()
    warning: str = ""  # What part of the file could not be read, if any.

    @classmethod
    def of_blocks(cls, blocks: Iterable[str]) -> "Document":
        return cls(BLOCK_END.join(filter(None, map(tidy, blocks))))


def tidy(text: str) -> str:
    """Put text on one line, with single spaces."""
    return " ".join(_UNPRINTED.sub("", text).split())
