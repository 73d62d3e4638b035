"""Write a table's rows as sentences that a reader of prose can follow."""

from collections.abc import Iterator, Sequence

from readspan.documents.document import tidy

# A cell is its blocks. Merged cells are filled out with empty ones, to keep the columns in line.
Row = Sequence[Sequence[str]]

# A table with a longer cell lays out a page, rather than holding values.
_LONGEST_VALUE = 400


def table_blocks(table: Sequence[Row], *, has_header: bool) -> Iterator[str]:
    """Give "label: value" for two columns, and for more each value with its column's heading."""
    rows = [[tidy(" ".join(cell)) for cell in row] for row in table]
    headings: list[str] = []
    for row, cells in zip(table, rows, strict=True):
        values = [value for value in cells if value]
        if len(values) < 2 or max(map(len, values)) > _LONGEST_VALUE:
            yield from (block for cell in row for block in cell)
        elif len(cells) == 2 or values[0].endswith(":"):
            for at in range(0, len(values), 2):
                yield ": ".join([values[at].rstrip(":"), *values[at + 1 : at + 2]])
        elif len(cells) == len(headings):
            pairs = zip(headings, cells, strict=True)
            yield "; ".join(f"{name}: {value}" if name else value for name, value in pairs if value)
        else:
            if not headings and (has_header or not any(map(str.isdigit, "".join(cells)))):
                headings = [cell.rstrip(":") for cell in cells]
            yield "; ".join(values)
