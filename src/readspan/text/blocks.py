"""Blocks: the layout of a text as a person sees it, and the pages that it is on."""

from bisect import bisect_right
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    PARAGRAPH = 0
    TITLE = 1
    HEADING = 2
    ITEM = 3  # of a list
    LABEL = 4  # "Due date: 5 May"
    ROW = 5  # of a table
    CODE = 6


class Cell(NamedTuple):
    """The characters of a value: a table's cell, or what follows a label."""

    start: int
    end: int
    heading: str = ""  # Its column's.


class Block(NamedTuple):
    """Characters of a text up to a line break that its writer meant, not one that only wraps.

    In a row, only the cells count as words. In any other block, what stands before a cell is that
    cell's label.
    """

    kind: Kind
    start: int
    end: int
    level: int = 0  # Of a heading, from 1. Of an item, its depth, or 0 for its further lines.
    continues: bool = False  # The paragraph, list or code before it. An answer may run on into it.
    cells: tuple[Cell, ...] = ()
    code: tuple[tuple[int, int], ...] = ()  # Stretches that are set as code within the line.

    def moved(self, by: int) -> "Block":
        return self._replace(
            start=self.start + by,
            end=self.end + by,
            cells=tuple(Cell(start + by, end + by, name) for start, end, name in self.cells),
            code=tuple((start + by, end + by) for start, end in self.code),
        )

    def between(self, start: int, end: int) -> "Block":
        """Keep the part of this block that lies within these characters."""
        start, end = max(start, self.start), min(end, self.end)

        def clipped(stretch: tuple[int, ...] | Cell) -> tuple[int, int]:
            return max(stretch[0], start), min(stretch[1], end)

        return self._replace(
            start=start,
            end=end,
            cells=tuple(
                Cell(*clipped(c), c.heading) for c in self.cells if c.start < end and start < c.end
            ),
            code=tuple(clipped(c) for c in self.code if c[0] < end and start < c[1]),
        )

    @property
    def is_heading(self) -> bool:
        return self.kind in (Kind.TITLE, Kind.HEADING)


@dataclass(frozen=True)
class Context:
    """The text asked about, with what is known of its layout and of where it stands."""

    text: str
    blocks: tuple[Block, ...] | None = None  # None for a bare string, which is read as a text file.
    titles: tuple[str, ...] = ()  # Its file's name and its document's title.
    headings: tuple[str, ...] = ()  # Those above its first block, the outermost first.

    def __hash__(self) -> int:
        """Contexts are keys of several caches, and a string remembers its hash."""
        return hash((self.text, self.titles))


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
