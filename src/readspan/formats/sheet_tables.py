"""Find the tables on a sheet, which marks neither where one ends nor which rows head it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from readspan.formats.parts import Part
from readspan.formats.tables import EMPTY_CELL, TableCell, is_group_header, table_parts
from readspan.text.typed_tables import names_columns

Row = Sequence[TableCell]

_HEADER_WITHIN = 20
# A column's kinds of value are taken from this many of its last rows.
_REMEMBERED = 50
_WORDS, _YEAR = "words", "year"
_NO_VALUE = re.compile(r"n/?a|tb[acd]|none|nil|unknown|free|\W*", re.IGNORECASE)
_COLUMN_NAME = re.compile(
    r"name|item|description|date|type|role|status|category|notes?|location|owner", re.IGNORECASE
)


def sheet_parts(rows: Sequence[Row]) -> Iterator[Part]:
    for band in _stacked(rows):
        sides = _side_by_side(band)
        for table in (t for side in sides for t in _stacked(side)) if sides[1:] else sides:
            yield from _table(table)


def _table(rows: list[Row]) -> Iterator[Part]:
    """Read a table. Its header is the first full row under any titles, unless it has values."""
    used = {at for row in rows for at, cell in enumerate(row) if cell.text}
    rows = [[cell for at, cell in enumerate(row) if at in used] for row in rows]
    filled = [_count(row) for row in rows[:_HEADER_WITHIN]]
    at = next((at for at, count in enumerate(filled) if 2 * count > max(filled)), 0)
    for top in range(max(at - 2, 0), min(at + 1, len(rows) - 2)):
        if is_group_header(groups := _as_merged(rows[top], rows[top + 1]), rows[top + 1]):
            at, rows[top] = top, groups
            break
    for row in rows[:at]:
        yield from table_parts([row])
    heading_rows = int(names_columns([*(cell.text for cell in rows[at]), "", ""]))
    if heading_rows and rows[at + 2 :] and _goes_on_heading(rows[at + 1], rows[at + 2]):
        heading_rows = 2
    yield from table_parts(rows[at:], heading_rows)


def _as_merged(upper: Row, lower: Row) -> Row:
    """Merge a group's name over its columns, where it was typed over only the first, or each."""
    names = [cell.text for cell in lower if cell.text]
    is_shown = not (upper[0].text and lower[0].text) or len(set(names)) < len(names)
    merged = list(upper)
    for at in range(1, min(len(upper), len(lower)) * is_shown):
        if upper[at].text in ("", upper[at - 1].text) and lower[at].text and lower[at - 1].text:
            merged[at] = merged[at - 1]
    return merged


def _goes_on_heading(row: Row, following: Row) -> bool:
    """Whether the row under a header is its second line, as a row of units is."""
    below = [_shape(lower)[:1] for cell, lower in zip(row, following, strict=False) if cell.text]
    is_units = not row[0].text and set(below) == {"0"}
    is_apart = is_units or (_is_bold(row) and _stands_over(row, following))
    return is_apart and _count(row) > 1 and _is_wordy(row)


def _stacked(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Cut where another table begins. An empty row alone may be only a gap within one."""
    table, lead = list[Row](), list[Row]()  # `lead` holds the titles since the last gap.
    is_after_gap = False
    for row, following in pairwise([*rows, []]):
        if not (count := _count(row)):
            is_after_gap = True
        elif count == 1 and is_after_gap:
            lead.append(row)
        else:
            is_header = _is_bold(row) and _is_wordy(row) and not _is_bold(following)
            may_begin = count > 1 and (is_after_gap or (is_header and len(table) > 2))
            if may_begin and _begins_table(row, following, table[-_REMEMBERED:], is_header):
                yield table
                table = []
            table += [*lead, row]
            lead, is_after_gap = [], False
    if table or lead:
        yield table + lead


def _begins_table(row: Row, following: Row, above: Sequence[Row], is_header: bool) -> bool:
    """Whether a row reads like a header, or has other kinds of value than the rows above it."""
    header = next((at for at, each in enumerate(above) if _count(each) > 1), len(above))
    if not (values := above[:header:-1]):
        return False
    new = [
        not any(_shape(each[at]) == shape for each in values if at < len(each))
        for at, shape in enumerate(map(_shape, row))
        if shape
    ]
    if not _is_wordy(row):
        is_total = _count(above[header]) > 2 and any("total" in c.text.lower() for c in row)
        return not is_total and 2 * sum(new) >= len(new)
    is_named = any(_COLUMN_NAME.fullmatch(cell.text) for cell in row)
    return is_header or is_named or any(new) or _stands_over(row, following)


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    """Cut at an empty column, if the rows after it begin with names of their own."""
    full = [row for row in rows if _count(row) > 1]
    used = {at for row in full for at, cell in enumerate(row) if cell.text}
    width = max(map(len, rows))
    runs = [list(run) for is_used, run in groupby(range(width), used.__contains__) if is_used]
    cuts = [0]
    for before, run in pairwise(runs):
        shapes = [_shape(row[run[0]]) for row in full if len(row) > run[0]]
        is_named = 2 * shapes[1:].count(_WORDS) > len(list(filter(None, shapes[1:])))
        if before[-1] > cuts[-1] + (cuts[-1] not in used) and run[1:] and is_named:
            cuts.append(run[0])
    if not cuts[1:]:
        return [rows]
    return [[row[a:b] or [EMPTY_CELL] for row in rows] for a, b in pairwise([*cuts, width])]


def _shape(cell: TableCell) -> str:
    """Tell words, years, amounts, dates and codes apart. A cell without a value has no shape."""
    if _NO_VALUE.fullmatch(text := cell.text):
        return ""
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return _YEAR
    if not re.search(r"[\d@]", re.sub(r"\b(?:Q[1-4]|H[12]|FY ?\d\d+)\b", "", text)):
        return _WORDS
    # Any shape with digits begins with "0". Its signs tell a price from a date or a code.
    signs = re.findall(r"[$£€¥%@:/]|(?<=\d)[- ](?=\d)", text)
    return "0" + "a" * any(map(str.isalpha, text)) + "".join(sorted(set(signs)))


def _stands_over(row: Row, following: Row) -> bool:
    """Whether a row has a word where the next has a number, a date or a code."""
    shapes = ((_shape(a), _shape(b)) for a, b in zip(row, following, strict=False))
    return any(upper in (_WORDS, _YEAR) and lower[:1] == "0" for upper, lower in shapes)


def _is_wordy(row: Row) -> bool:
    return all(_shape(cell) in ("", _WORDS, _YEAR) for cell in row)


def _is_bold(row: Row) -> bool:
    return all(cell.is_bold for cell in row if cell.text)


def _count(row: Row) -> int:
    return len({cell for cell in row if cell.text})
