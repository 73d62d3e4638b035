"""A document's tables and lists, as lines of cells."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from readspan.documents.index.store import Hit
from readspan.documents.passages import Passage
from readspan.documents.ranking.candidates import Mention
from readspan.text.blocks import Block, Kind
from readspan.text.layout import words_start
from readspan.values.meanings import ValueType, find_values

# A cell goes by its column's heading. Without one, it goes by its kind, and its place among those.
Key = str | tuple[ValueType, int]
Line = dict[Key, Mention]

_KINDS: tuple[ValueType, ...] = "date", "money", "number"
_WORDS = re.compile(r"[\w(].*?(?=[\s,;:–—|-]*(?:\Z|\s\s|\t|\s[-–—|]\s|\.{3}|:\s| \())", re.DOTALL)
# A table goes on over a page after at most this many other blocks: a footer and a header.
_LONGEST_BREAK = 4
_LONGEST_LINE = 120


def find_listings(passages: Sequence[Passage]) -> Iterator[list[Line]]:
    lines, between, page, end = list[Line](), 0, None, 0
    for passage in passages:
        # Two passages may share a block.
        for block in (b for b in passage.context.blocks or () if passage.start + b.start >= end):
            end, cells = passage.start + block.end, _cells(Hit("", passage, 0.0), block)
            if not cells:
                between += 1
                continue
            is_new_page = page != (page := passage.pages.at(end - 1))
            line, widest = _keyed(cells, block), max(lines[:5], key=len, default={})
            is_other = _is_headed(line) and not line.keys() & widest.keys()
            if lines and (is_other or between > _LONGEST_BREAK * is_new_page):
                yield lines
                lines = []
            elif _is_headed(widest) and not _is_headed(line) and len(line) == len(widest):
                line = dict(zip(widest, cells, strict=True))
            lines.append(line)
            between = 0
    yield from filter(None, [lines])


def kind_of(cell: str) -> ValueType:
    return next((kind for kind in _KINDS if (0, len(cell)) in find_values(kind, cell)), "text")


def _cells(hit: Hit, block: Block) -> list[Mention]:
    """Give a row's cells, or cut an item or a priced line at its gaps and around its values."""
    text, start = hit.passage.text, words_start(hit.passage.text, block)
    if block.kind is Kind.ROW:
        cells = [Mention(hit, cell.start, cell.end) for cell in block.cells]
        is_header = not any(
            c.heading or re.search(r"\d", text[c.start : c.end]) for c in block.cells
        )
        return [] if is_header else cells
    line = text[start : block.end]
    amounts = list(find_values("money", line))
    is_priced = amounts and amounts[-1][1] == len(line) <= _LONGEST_LINE and not block.is_heading
    if block.kind is not Kind.ITEM and not is_priced:
        return []
    values = sorted([*find_values("date", line), *amounts])
    edges = pairwise([(0, 0), *values, (len(line), 0)])
    words = [m.span() for (_, a), (b, _) in edges for m in _WORDS.finditer(line, a, b)]
    cells = [Mention(hit, start + a, start + b) for a, b in sorted(values + words)]
    return [cell for cell in cells if re.search(r"\w", cell.text)]


def _keyed(cells: Sequence[Mention], block: Block) -> Line:
    headings = [cell.heading for cell in block.cells] if block.kind is Kind.ROW else []
    kinds, line = [kind_of(cell.text) for cell in cells], Line()
    for at, (cell, heading) in enumerate(zip(cells, headings or [""] * len(cells), strict=True)):
        # Amounts are counted from the right, since a line's own comes after any rate.
        others = kinds[at + 1 :] if kinds[at] == "money" else kinds[:at]
        line[heading or (kinds[at], others.count(kinds[at]))] = cell
    return line


def _is_headed(line: Line) -> bool:
    return any(isinstance(key, str) for key in line)
