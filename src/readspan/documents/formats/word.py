"""DOCX: the body with its tables and text boxes, then headers, footers and notes."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.package import OpcPackage
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from readspan.documents.document import Document
from readspan.documents.formats.parts import document_of, line_parts
from readspan.documents.formats.tables import TableCell, table_parts
from readspan.errors import UnreadableError

MOST_UNPACKED_BYTES = 1_000_000_000
MOST_XML_BYTES = 200_000_000

# Word keeps encrypted documents, like those of Word 97, in a compound file rather than a zip.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_MARGINS = (
    RELATIONSHIP_TYPE.HEADER,
    RELATIONSHIP_TYPE.FOOTER,
    RELATIONSHIP_TYPE.FOOTNOTES,
    RELATIONSHIP_TYPE.ENDNOTES,
)
_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT, _BOX = map(
    qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t", "w:txbxContent")
)
_CHARACTERS = {
    qn("w:tab"): " ",
    qn("w:ptab"): " ",
    qn("w:br"): "\n",
    qn("w:cr"): "\n",
    qn("w:noBreakHyphen"): "-",
}
# Text that a tracked change took away, and the copy of a text box that is kept for old readers.
_GONE = (
    qn("w:del"),
    qn("w:moveFrom"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_WIDEST_CELL = 63


def parse(data: bytes) -> Document:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("encrypted. Save a copy without its password")
        raise UnreadableError("unsupported: an old .doc under another name. Save it as DOCX")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sizes = [(entry.filename, entry.file_size) for entry in archive.infolist()]
    # A zip entry is never unpacked past its stated size, so these figures can be trusted.
    xml = sum(size for name, size in sizes if name.lower().endswith((".xml", ".rels")))
    if xml > MOST_XML_BYTES or sum(size for _, size in sizes) > MOST_UNPACKED_BYTES:
        raise UnreadableError(
            f"too large unpacked: the limits are {MOST_UNPACKED_BYTES // 10**6:,} MB in all "
            f"and {MOST_XML_BYTES // 10**6} MB of XML"
        )

    main = OpcPackage.open(io.BytesIO(data)).main_document_part
    blocks = list(_blocks(main.element))
    margins = [link.target_part for link in main.rels.values() if link.reltype in _MARGINS]
    # Sections mostly repeat one header.
    blocks += dict.fromkeys(block for part in margins for block in _blocks(parse_xml(part.blob)))
    document = document_of(blocks)
    if not document.text and any("/media/" in name for name, _ in sizes):
        raise UnreadableError("only pictures, no text. For a scan, save it as PDF and run OCRmyPDF")
    return document


def _within(element: Any, *tags: str) -> Iterator[Any]:
    """Find the outermost elements with these tags, inside links, insertions and controls too."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _GONE:
            yield from _within(child, *tags)


def _blocks(container: Any) -> Iterator[str]:
    for element in _within(container, _PARAGRAPH, _TABLE):
        if element.tag == _TABLE:
            rows = list(_within(element, _ROW))
            has_header = bool(rows) and rows[0].find(f"*/{qn('w:tblHeader')}") is not None
            yield from table_parts([_row(row) for row in rows], int(has_header))
            continue
        parts = list(_within(element, _TEXT, _BOX, *_CHARACTERS))
        yield from line_parts("".join(_CHARACTERS.get(part.tag) or _text(part) for part in parts))
        for box in (part for part in parts if part.tag == _BOX):
            yield from _blocks(box)


def _text(part: Any) -> str:
    return (part.text or "") if part.tag == _TEXT else ""


def _row(row):
    return [TableCell(list(_blocks(cell))) for cell in _within(row, _CELL)]
