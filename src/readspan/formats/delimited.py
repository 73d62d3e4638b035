"""CSV and TSV, as one table."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from readspan.formats.document import Document
from readspan.formats.parts import document_of
from readspan.formats.plain import check_length, decode
from readspan.formats.tables import TableCell, sheet_parts

# Excel reads and writes this line before the first row.
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?\s*[\r\n]')


def parse(data: bytes) -> Document:
    text = decode(data)
    check_length(len(text))
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    named = _NAMED_SEPARATOR.match(text)

    def rows(delimiter: str, most: int | None = None) -> list[list[str]]:
        lines = io.StringIO(text[named.end() if named else 0 :], newline="")
        return list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), most))

    def evenness(delimiter: str) -> tuple[int, int]:
        """Count the rows that have the commonest number of cells, and those cells."""
        widths = Counter(len(row) for row in rows(delimiter, 50) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    table = rows(named[1] if named else max(",;\t|", key=evenness))
    return document_of(sheet_parts([list(map(TableCell.of, row)) for row in table]))
