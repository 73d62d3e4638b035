"""Tables that are typed as text: with bars, with tabs, or lined up with spaces."""

import re
from collections.abc import Iterator, Sequence

from readspan.text.blocks import Block, Cell, Kind
from readspan.text.lines import Line, indent

_BAR = re.compile(r"[ \t]*(?<!\\)[|│][ \t]*")
_IS_BARRED = re.compile(r"^[|│].*[|│]|\s[|│](?:\s|$)|^\w[^|]*\|[^|]+\|")
# Two spaces after a stop only end a sentence. Dots may lead the eye from a label to its value.
_GAP = re.compile(r"(?<! )(?: *\t[ \t]*| {3,}|(?<![.!?:,;)]) {2}| *(?<!\.)\.{4,} *)")
# A bullet, a number or a label, and then a gap, is no column.
_NO_COLUMN = re.compile(r"[^\w\s]|\(?\w{1,3}[.)]|\d+(?:\.\d+)+|.*:")
_LONGEST_ROW = 2_000
LONGEST_HEADING = 80


def cells_of(line: Line) -> list[Cell]:
    """Split a line that looks like a table's row. Any other line has no cells."""
    text, (start, end) = line.string, line.span()
    if end - start > _LONGEST_ROW:
        return []
    if not any(sign in line[0] for sign in ("|", "│", "\t", "  ", "....")):  # Most lines, quickly.
        return []
    is_barred = bool(_IS_BARRED.search(line[0]))
    cells = []
    for gap in (_BAR if is_barred else _GAP).finditer(text, start, end):
        if is_barred or not _NO_COLUMN.fullmatch(text, start, gap.start()):
            cells.append(Cell(start, gap.start()))
            start = gap.end()
    cells.append(Cell(start, end))
    if is_barred and line[0][0] in "|│" and line[0][-1] in "|│":
        cells = cells[1:-1]
    return cells if len(cells) > 1 else []


def names_columns(values: Sequence[str]) -> bool:
    """Whether a table's first row, which nothing marks as a header, reads like one."""
    named = [value for value in values if value]
    return len(values) > 2 and all(
        len(value) <= LONGEST_HEADING and not re.search(r"\d[.,/]\d|^[$£€]\d|: \S|:$", value)
        for value in named
    )


def table_blocks(text: str, rows: Sequence[list[Cell]], *, is_ruled: bool) -> Iterator[Block]:
    """Give each cell its column's heading. `is_ruled` says that a rule is under the first row."""
    header = rows[0]
    names = [text[start:end].strip("*_ ")[:LONGEST_HEADING] for start, end, _ in header]
    is_barred = bool(_BAR.search(text, header[0].start, header[-1].end))
    has_header = len(rows) > 1 and (is_ruled or is_barred or names_columns(names))
    if len(header) == 2 and not is_ruled and re.search(r"[\d:]", "".join(names)):
        has_header = False
    for row in rows:
        named = row
        if has_header and row is not header:
            if is_barred or len(row) == len(header):
                columns = [*names, *[""] * len(row)]
            else:
                columns = [names[_under(text, header, row, cell)] for cell in row]
            named = [cell._replace(heading=name) for cell, name in zip(row, columns, strict=False)]
        filled = tuple(cell for cell in named if cell.start < cell.end)
        if len(row) == len(filled) == 2 and not (has_header and row is header):
            yield Block(Kind.LABEL, row[0].start, row[1].end, cells=filled[1:])
        elif filled:
            yield Block(Kind.ROW, filled[0].start, filled[-1].end, cells=filled)


def _under(text: str, header: Sequence[Cell], row: Sequence[Cell], cell: Cell) -> int:
    """Find the heading that a cell is lined up under, on its left or on its right."""
    above, below = (cells[0].start - indent(text, cells[0].start) for cells in (header, row))
    distances = [
        min(abs(name.start - above - cell.start + below), abs(name.end - above - cell.end + below))
        for name in header
    ]
    return distances.index(min(distances))
