"""A file's text, with its blocks and its pages."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from readspan.text.blocks import Block

# Control characters and soft hyphens, which a converted file's text is better without.
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\ufffe\uffff]")
# A word that was recognised less surely than this should be checked against the picture.
DOUBTFUL = 0.95


@dataclass(frozen=True)
class Pages:
    """From each of the offsets `starts` on, the text is on the page with that number.

    Page 0 is none, as for the text of a mail that has a PDF attached.
    """

    starts: tuple[int, ...] = ()
    numbers: tuple[int, ...] = ()
    scans: tuple[bool, ...] = ()  # For each, whether it was read by OCR. Empty means that none was.
    doubts: tuple[tuple[int, int, float], ...] = ()  # An unsure word's start, end and sureness.

    def at(self, offset: int) -> int | None:
        number = self.numbers[bisect_right(self.starts, offset) - 1] if self.starts else 0
        return number or None

    def recognition(self, start: int, end: int) -> float | None:
        """Give the lowest OCR confidence of these words, from 0 to 1. None if none is scanned."""
        within = self.between(start, max(end - 1, start))
        least = min((doubt[2] for doubt in within.doubts), default=1.0)
        return least if any(within.scans) else None

    def between(self, start: int, end: int) -> "Pages":
        """Keep the pages and unsure words from offset `start` to `end`, both included."""
        pages = slice(max(bisect_right(self.starts, start) - 1, 0), bisect_right(self.starts, end))
        first = bisect_right(self.doubts, start, key=lambda doubt: doubt[1])
        last = bisect_right(self.doubts, end, key=lambda doubt: doubt[0])
        doubts = self.doubts[first:last]
        return Pages(self.starts[pages], self.numbers[pages], self.scans[pages], doubts)


@dataclass(frozen=True)
class Document:
    text: str
    blocks: Sequence[Block]
    pages: Pages = Pages()
    warning: str = ""  # What part of the file could not be read, if any.


def tidy(text: str) -> str:
    """Put text on one line, with single spaces."""
    return " ".join(_UNPRINTED.sub("", text).split())
