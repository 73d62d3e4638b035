"""CSV and TSV, as one sheet."""

from readspan.formats.document import Document
from readspan.formats.parts import document_of
from readspan.formats.plain import check_length, decode
from readspan.formats.sheet_tables import sheet_parts
from readspan.formats.tables import TableCell
from readspan.text.separated import split_rows


def parse(data: bytes) -> Document:
    text = decode(data)
    check_length(len(text))
    rows, _ = split_rows(text)
    if not any(rows[1::2]):  # Some programs end every line twice.
        rows = rows[::2]
    return document_of(sheet_parts([list(map(TableCell.of, row)) for row in rows]))
