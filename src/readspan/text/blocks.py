"""Blocks: the layout of a text as a person sees it."""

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
