"""A parser yields parts, which are blocks with their own text. `document_of` joins them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from readspan.formats.document import Document, tidy
from readspan.formats.plain import check_length
from readspan.text.blocks import Block, Cell, Kind, Pages
from readspan.text.layout import UNRANKED, looks_like_heading, typed_block
from readspan.text.lines import paragraphs, unwrapped

# In a part's text, these stand around what is set as code, and around the number of a page that
# begins there. They are noncharacters, which Unicode keeps for a program's own use.
CODE_START, CODE_END, PAGE = "\ufdd0", "\ufdd1", "\ufdd2"
# Text in a font with such a name is code.
MONOSPACE = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|cmtt|sftt", re.IGNORECASE)
# The instruction of a Word or RTF field that lists headings or words with their pages.
LISTS_PAGES = re.compile(r"\s*(?:TOC|INDEX)\b", re.IGNORECASE)
_SIGN = re.compile(f"[{CODE_START}{CODE_END}]|{PAGE}(\\d*){PAGE}?")
_LONGEST_HEADING = 200


class Part(NamedTuple):
    kind: Kind
    text: str  # For a part with cells, their label.
    level: int = 0
    continues: bool = False
    cells: tuple[tuple[str, str], ...] = ()  # Each one's heading and value.

    @property
    def words(self) -> str:
        return " ".join(filter(None, [self.text, *(value for _, value in self.cells)]))


def on_page(number: int, parts: Iterable[Part]) -> Iterator[Part]:
    """Mark each part that has words as standing on this page."""
    sign = f"{PAGE}{number}{PAGE}"
    for part in (part for part in parts if part.words.strip()):
        if part.kind is Kind.ROW:
            (heading, value), *rest = part.cells
            yield part._replace(cells=((heading, sign + value), *rest))
        else:
            yield part._replace(text=sign + part.text)


def without_signs(text: str) -> str:
    return _SIGN.sub("", text)


def line_parts(text: str, item_level: int | None = None) -> Iterator[Part]:
    """Split a paragraph at the line breaks that are meant. With a level, it is in a list's item."""
    for lines in paragraphs(text):
        for start, end in unwrapped(lines):
            line = text[start:end]
            kind = Kind.PARAGRAPH if item_level is None else Kind.ITEM
            yield Part(kind, line, item_level or 0, continues=start > lines[0].start())
            item_level = item_level and 0


def paragraph_parts(text: str, level: int, depth: int | None, *, is_bold: bool) -> Iterator[Part]:
    """Make a heading of a `level`, a list's item of a `depth`, or else a paragraph.

    A short line in bold is a heading too.
    """
    words = tidy(without_signs(text))
    if level and len(words) <= _LONGEST_HEADING:
        yield Part(Kind.HEADING, text, level)
    elif is_bold and words and looks_like_heading(words):
        yield Part(Kind.HEADING, text, UNRANKED + 2)
    else:
        yield from line_parts(text, depth)


def plain_parts(text: str, blocks: Iterable[Block]) -> Iterator[Part]:
    """Turn the text and blocks of an inner file back into parts, to be written into the outer."""
    for kind, start, end, level, continues, cells, _ in blocks:
        label = "" if kind is Kind.ROW else text[start : cells[0].start if cells else end]
        values = tuple((cell.heading, text[cell.start : cell.end]) for cell in cells)
        yield Part(Kind.HEADING if kind is Kind.TITLE else kind, label, level, continues, values)


def document_of(parts: Iterable[Part]) -> Document:
    """Write each part on a line, and a row's cells as "heading: value; heading: value"."""
    writer = _Writer()
    for part in parts:
        if without_signs(part.words).strip():
            writer.add(part)
    return writer.document()


class _Writer:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []
        self._code: list[tuple[int, int]] = []
        self._pages: dict[int, int] = {}  # From an offset to the page that begins there.

    def add(self, part: Part) -> None:
        self._append("\n" * bool(self._blocks))
        start, first, cells, self._code = self._length, len(self._pieces), list[Cell](), []
        if part.kind is not Kind.ROW:
            self._write(part.text.rstrip().rstrip(":") if part.cells else part.text)
        for heading, value in part.cells:
            heading = tidy(without_signs(heading))
            if part.kind is Kind.ROW:
                self._append("; " * bool(cells) + f"{heading}: " * bool(heading))
            else:
                self._append(": ")
            cells.append(Cell(*self._write(value), heading))
        block = Block(part.kind, start, self._length, part.level, part.continues, tuple(cells))
        if part.kind in (Kind.PARAGRAPH, Kind.ITEM) and not cells:
            block = _as_typed(block, "".join(self._pieces[first:]))
        if block.start < block.end:
            self._blocks.append(self._with_continues(block._replace(code=tuple(self._code))))
        check_length(self._length)

    def document(self) -> Document:
        pages = Pages(tuple(self._pages), tuple(self._pages.values()))
        return Document("".join(self._pieces), self._blocks, pages)

    def _with_continues(self, block: Block) -> Block:
        before = self._blocks[-1] if self._blocks else None
        if before is None or before.is_heading or before.kind is Kind.ROW:
            return block._replace(continues=False)
        if block.kind in (Kind.ITEM, Kind.CODE):
            return block._replace(continues=block.kind is before.kind)
        return block._replace(continues=block.continues and block.kind is Kind.PARAGRAPH)

    def _write(self, text: str) -> tuple[int, int]:
        """Write text on one line, note where its code and pages begin, and give its offsets."""
        start, opened, done = self._length, None, 0
        text = re.sub(f"({CODE_START}+) | ({CODE_END}+)", _moved_outside, tidy(text)).strip()
        for sign in _SIGN.finditer(text):
            self._append(text[done : sign.start()])
            done = sign.end()
            if sign[1] and int(sign[1]) != next(reversed(self._pages.values()), None):
                self._pages[self._length if self._pages else 0] = int(sign[1])
            elif sign[0] == CODE_START and opened is None:
                opened = self._length
            elif sign[0] == CODE_END and opened is not None:
                self._code += [(opened, self._length)] * (opened < self._length)
                opened = None
        self._append(text[done:])
        return start, self._length

    def _append(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)


def _moved_outside(spaced: re.Match[str]) -> str:
    return f" {spaced[1]}" if spaced[1] else f"{spaced[2]} "


def _as_typed(block: Block, line: str) -> Block:
    """Notice a bullet or a label that was typed rather than marked up."""
    typed = typed_block(line, 0, len(line)).moved(block.start)
    if block.kind is Kind.ITEM:
        return block._replace(cells=typed.cells)
    return typed._replace(continues=block.continues)
