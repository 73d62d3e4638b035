"""A file's text, with its blocks and its pages."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from readspan.text.blocks import Block

# Control characters and soft hyphens, which a converted file's text is better without.
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\ufffe\uffff]")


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
    blocks: Sequence[Block]
    pages: Pages = Pages()
    warning: str = ""  # What part of the file could not be read, if any.


def tidy(text: str) -> str:
    """Put text on one line, with single spaces."""
    return " ".join(_UNPRINTED.sub("", text).split())
