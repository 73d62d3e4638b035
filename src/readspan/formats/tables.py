"""Give each cell of a table its column's heading, and a merged cell's value to each of its rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, takewhile

from readspan.formats.document import tidy
from readspan.formats.parts import Part, without_signs
from readspan.text.blocks import Kind
from readspan.text.typed_tables import LONGEST_HEADING, names_columns

# A row with a longer cell lays out a page, rather than holding values.
_LONGEST_VALUE = 600
_MOST_COLUMNS = 500
_MOST_HEADER_ROWS = 3


@dataclass(frozen=True, eq=False)
class TableCell:
    parts: Sequence[Part]
    columns: int = 1
    rows: int = 1
    is_bold: bool = False

    @classmethod
    def of(cls, text: str) -> "TableCell":
        return cls([Part(Kind.PARAGRAPH, text)])

    @cached_property
    def text(self) -> str:
        words = tidy(" ".join(part.words for part in self.parts))
        return words if without_signs(words).strip() else ""


EMPTY_CELL = TableCell([])


def table_parts(table: Sequence[Sequence[TableCell]], header_rows: int = 0) -> Iterator[Part]:
    """Turn a table into rows and labels. If the file marks no `header_rows`, one is guessed."""
    headings: list[str] = []
    is_first = True
    top = pairwise(islice(_grid(table), min(_MOST_HEADER_ROWS, max(len(table) - 1, 0))))
    if groups := len(list(takewhile(lambda pair: is_group_header(*pair), top))):
        header_rows = max(header_rows, groups + 1)
    for number, (own, row) in enumerate(zip(table, _grid(table), strict=True)):
        texts = {cell: cell.text for cell in row}
        values = [text for text in texts.values() if text]
        is_layout = any(part.kind in (Kind.ROW, Kind.LABEL) for c in own for part in c.parts)
        if (
            is_layout
            or max(map(len, values), default=0) > _LONGEST_VALUE
            or len(texts) == 1
            or (len(values) < 2 and not headings and number >= header_rows)
        ):
            yield from (part for cell in dict.fromkeys(own) for part in cell.parts)
        elif values:
            is_guessed = is_first and not header_rows and names_columns(list(texts.values()))
            if (number < header_rows or is_guessed) and _may_head(row, values, len(table)):
                headings = _joined(headings, [texts[cell] for cell in row])
                yield Part(Kind.ROW, "", cells=tuple(("", value) for value in values))
            else:
                yield from _row_parts(row, texts, headings)
            is_first = False


def is_group_header(upper: Sequence[TableCell], lower: Sequence[TableCell]) -> bool:
    """Whether a row names groups of columns, with merged cells, over the columns' own names."""
    places = pairwise(zip(upper, lower, strict=False))
    has_group = any(a is b and a.text and c is not d and d.text for (a, c), (b, d) in places)
    texts = [cell.text for cell in (*upper, *lower)]
    has_number = any(re.fullmatch(r"\W*(?!(?:19|20)\d\d$)\d[\d\W]*", text) for text in texts)
    if not has_group or has_number or not names_columns(texts):
        return False
    # A title across the table and a form's wide field are merged too, but look otherwise.
    names = [cell.text for cell in dict.fromkeys(lower) if cell.text]
    is_title = upper[0].text and len({cell for cell in upper if cell.text}) == 1
    is_corner = upper[0] in (upper[1], lower[0]) or not (upper[0].text and lower[0].text)
    return not is_title and (is_corner or len(set(names)) < len(names))


def _grid(table: Sequence[Sequence[TableCell]]) -> Iterator[list[TableCell]]:
    """Put a merged cell in every place that it covers."""
    above: dict[int, tuple[TableCell, int]] = {}  # By column: the cell, and its last row.
    for number, cells in enumerate(table):
        above = {column: held for column, held in above.items() if held[1] >= number}
        row: list[TableCell] = []
        for cell in cells:
            while len(row) in above and above[len(row)][1] >= number:
                row.append(above[len(row)][0])
            for _ in range(max(min(cell.columns, _MOST_COLUMNS - len(row)), 1)):
                if cell.rows > 1:
                    above[len(row)] = cell, number + cell.rows - 1
                row.append(cell)
        rest = range(len(row), max(above, default=-1) + 1)
        yield row + [above.get(column, (EMPTY_CELL,))[0] for column in rest]


def _may_head(row: Sequence[TableCell], values: Sequence[str], rows: int) -> bool:
    """Whether a row can be a header. Markdown marks even a label and its value as one."""
    is_pair = len(row) == 2 and (values[0].endswith(":") or any(map(str.isdigit, values[-1])))
    return rows > 1 and not is_pair


def _joined(above: Sequence[str], below: Sequence[str]) -> list[str]:
    """Name each column by every row of the header."""
    names = zip([*above, *[""] * len(below)], (text.rstrip(":") for text in below), strict=False)
    return [" ".join(dict.fromkeys(filter(None, pair)))[:LONGEST_HEADING] for pair in names]


def _row_parts(
    row: Sequence[TableCell], texts: dict[TableCell, str], headings: Sequence[str]
) -> Iterator[Part]:
    columns = {cell: at for at, cell in reversed(list(enumerate(row)))}
    cells = [
        (headings[columns[cell]] if columns[cell] < len(headings) else "", text)
        for cell, text in texts.items()
        if text
    ]
    is_pair = len(cells) == 2 and (len(texts) == 2 or not headings)
    if is_pair or (len(cells) % 2 == 0 and all(text.endswith(":") for _, text in cells[::2])):
        for (_, label), value in zip(cells[::2], cells[1::2], strict=True):
            yield Part(Kind.LABEL, label, cells=(value,))
    else:
        yield Part(Kind.ROW, "", cells=tuple(cells))
