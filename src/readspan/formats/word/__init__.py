"""DOCX: the body with its tables and text boxes, then headers, footers and notes."""

import re
from collections.abc import Iterator

from readspan.errors import UnreadableError
from readspan.formats.document import Document, tidy
from readspan.formats.office import Element, Package, W, is_on
from readspan.formats.parts import Part, document_of, line_parts, without_signs
from readspan.formats.tables import TableCell, table_parts
from readspan.formats.word.numbering import Numbering
from readspan.formats.word.styles import Properties, Styles
from readspan.formats.word.text_runs import shown_text, within
from readspan.text.blocks import Kind
from readspan.text.layout import UNRANKED, looks_like_heading

_PARAGRAPH, _TABLE, _ROW, _CELL = (W + name for name in ("p", "tbl", "tr", "tc"))
# In half points. A line that is set this large is a heading, whatever its style.
_LARGE = 28
_LONGEST_HEADING = 200


def parse(data: bytes) -> Document:
    package = Package(data)
    main = package.main_part

    def linked(*kinds: str) -> list[Element]:
        return [package.xml(part) for part in package.linked(main, *kinds)]

    walk = _Walk(Styles(linked("styles")), Numbering(linked("numbering")))
    parts = list(walk.parts_of(package.xml(main)))
    margins = linked("header", "footer", "footnotes", "endnotes")
    # Sections mostly repeat one header.
    parts += dict.fromkeys(part for margin in margins for part in walk.parts_of(margin))
    document = document_of(parts)
    if not document.text and package.has_pictures:
        raise UnreadableError("only pictures, no text. For a scan, save it as PDF and run OCRmyPDF")
    return document


class _Walk:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self._styles, self._numbering = styles, numbering

    def parts_of(self, container: Element) -> Iterator[Part]:
        for element in within(container, _PARAGRAPH, _TABLE):
            yield from (self._table if element.tag == _TABLE else self._paragraph)(element)

    def _paragraph(self, paragraph: Element) -> Iterator[Part]:
        properties = self._styles.of_paragraph(paragraph)
        shown, style = shown_text(paragraph, properties, self._styles), properties.get("name", "")
        words = tidy(without_signs(shown.text))
        is_gone = not words and any(map(is_on, _mark_settings(paragraph)))
        number = None if is_gone else self._numbering.next(properties)
        text = f"{number.text} {shown.text.lstrip()}" if number else shown.text
        level = _level(properties) if len(words) <= _LONGEST_HEADING else 0
        if not words or re.fullmatch(r"toc \d", style):  # A table of contents is a menu.
            pass
        elif style == "title":
            yield Part(Kind.TITLE, text)
        elif level:
            yield Part(Kind.HEADING, text, level)
        elif (shown.is_bold or shown.size >= _LARGE) and looks_like_heading(words):
            yield Part(Kind.HEADING, text, 2 if shown.size >= _LARGE else UNRANKED + 2)
        elif number or style.startswith(("list bullet", "list number")):
            yield from line_parts(text, number.depth if number else 1)
        else:
            yield from line_parts(text)
        for box in shown.boxes:
            yield from self.parts_of(box)

    def _table(self, table: Element) -> Iterator[Part]:
        rows = [row for row in within(table, _ROW) if row.find(f"{W}trPr/{W}del") is None]
        cells: list[list[TableCell]] = []
        above: dict[int, TableCell] = {}  # By its first column.
        for row in rows:
            column = int(_setting(row, "trPr", "gridBefore") or 0)
            cells.append([TableCell([], column)] * bool(column))
            for cell in within(row, _CELL):
                across = int(_setting(cell, "tcPr", "gridSpan") or 1)
                if _setting(cell, "tcPr", "vMerge") not in ("1", "continue") or column not in above:
                    above[column] = TableCell(list(self.parts_of(cell)), across)
                cells[-1].append(above[column])
                column += across
        is_header = [is_on(_setting(row, "trPr", "tblHeader")) for row in rows]
        # Some programs mark every row as a header.
        yield from table_parts(cells, is_header.index(False) if False in is_header else 0)


def _level(paragraph: Properties) -> int:
    """Give a heading's level, from 1, or else 0."""
    if named := re.fullmatch(r"heading (\d)", paragraph.get("name", "")):
        return int(named[1])
    outline = int(paragraph.get("outlineLvl", 9))
    return outline + 1 if outline < 9 else 0


def _mark_settings(paragraph: Element) -> Iterator[str | None]:
    """Whether the paragraph's own mark is hidden or deleted. Then it has no number."""
    return (_setting(paragraph, f"pPr/{W}rPr", name) for name in ("vanish", "del", "moveFrom"))


def _setting(element: Element, holder: str, name: str) -> str | None:
    found = element.find(f"{W}{holder}/{W}{name}")
    return None if found is None else str(found.get(f"{W}val", "1"))
