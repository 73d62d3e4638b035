"""DOCX: the body with its tables and text boxes, then headers, footers and notes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from readspan.errors import UnreadableError
from readspan.formats.chart_tables import chart_parts
from readspan.formats.document import Document, tidy
from readspan.formats.inner_files import listed, parse_inner
from readspan.formats.kinds import kind_by_content
from readspan.formats.office import Element, Package, R, W, is_on
from readspan.formats.parts import Part, document_of, paragraph_parts, plain_parts, without_signs
from readspan.formats.tables import TableCell, table_parts
from readspan.formats.word.numbering import Numbering
from readspan.formats.word.styles import Properties, Styles, setting
from readspan.formats.word.text_runs import drop_contents, shown_text, within
from readspan.text.blocks import Kind
from readspan.text.layout import looks_like_heading

_PARAGRAPH, _TABLE, _ROW, _CELL = (W + name for name in ("p", "tbl", "tr", "tc"))
# Another file that is set into the body, as programs that fill in templates often do.
_INSET = f"{W}altChunk"
_CONTENTS_STYLE = re.compile(r"(?:toc|contents|index) \d|toc heading|table of figures")
# In half points. A line that is set this large is a heading, whatever its style.
_LARGE = 28


def parse(data: bytes) -> Document:
    package = Package(data)
    walk = _Walk(package)
    drop_contents(body := package.xml(package.main_part))
    parts = list(walk.parts_of(body))
    margins = _shown_margins(package, body)
    margins += package.linked(package.main_part, "footnotes", "endnotes")
    # Sections mostly repeat one header.
    parts += dict.fromkeys(part for margin in margins for part in walk.parts_of(margin))
    document = document_of(parts)
    if not document.text and package.has_pictures:
        raise UnreadableError("only pictures, no text. Save it as PDF to have it read as a scan")
    return replace(document, warning=listed(walk.warnings))


def _shown_margins(package: Package, body: Element) -> list[Element]:
    """List the headers and footers in use. Word also stores those that are switched off."""
    settings = package.linked(package.main_part, "settings")
    has_even = any(is_on(setting(each, "evenAndOddHeaders")) for each in settings)
    current: dict[tuple[str, str], str] = {}  # A section takes over those that it does not name.
    shown = set[str]()
    for section in (s for s in body.iter(f"{W}sectPr") if s.getparent().tag != f"{W}sectPrChange"):
        for each in section.iterchildren(f"{W}headerReference", f"{W}footerReference"):
            current[each.tag, each.get(f"{W}type")] = each.get(f"{R}id")
        is_used = {"first": is_on(setting(section, "titlePg")), "even": has_even}
        shown |= {link for (_, pages), link in current.items() if is_used.get(pages, True)}
    margins = package.links(package.main_part)
    return [package.xml(part) for link, part in margins.items() if link in shown]


class _Walk:
    def __init__(self, package: Package) -> None:
        self._package, self._main = package, package.main_part
        self._styles = Styles(package.linked(self._main, "styles"))
        self._numbering = Numbering(package.linked(self._main, "numbering"))
        self.warnings: list[str] = []

    def parts_of(self, container: Element) -> Iterator[Part]:
        readers = {_PARAGRAPH: self._paragraph, _TABLE: self._table, _INSET: self._inset}
        for element in within(container, *readers):
            yield from readers[element.tag](element)

    def _inset(self, inset: Element) -> Iterator[Part]:
        part = self._package.links(self._main).get(inset.get(f"{R}id"))
        data = self._package.read(part) if part else b""
        inner = parse_inner(data, kind := kind_by_content(data), "a file that is set into it")
        self.warnings.append(inner.warning)
        is_page = kind in ("html", "mail")  # A web page's title is not shown.
        blocks = [block for block in inner.blocks if not is_page or block.kind is not Kind.TITLE]
        return plain_parts(inner.text, blocks)

    def _paragraph(self, paragraph: Element) -> Iterator[Part]:
        properties = self._styles.of_paragraph(paragraph)
        shown, style = shown_text(paragraph, properties, self._styles), properties.get("name", "")
        words = tidy(without_signs(shown.text))
        # A paragraph whose own mark is hidden or deleted takes no number.
        mark = (setting(paragraph, "pPr", "rPr", name) for name in ("vanish", "del", "moveFrom"))
        is_gone = not words and any(map(is_on, mark))
        number = None if is_gone else self._numbering.next(properties)
        text = f"{number.text} {shown.text.lstrip()}" if number else shown.text
        if words and style == "title":
            yield Part(Kind.TITLE, text)
        elif words and not _CONTENTS_STYLE.fullmatch(style):
            level = _level(properties) or 2 * (shown.size >= _LARGE and looks_like_heading(words))
            is_listed = style.startswith(("list bullet", "list number"))
            depth = number.depth if number else 1 if is_listed else None
            yield from paragraph_parts(text, level, depth, is_bold=shown.is_bold)
        for box in shown.boxes:
            if box.tag.endswith("}chart"):
                yield from chart_parts(self._package, self._main, box)
            else:
                yield from self.parts_of(box)

    def _table(self, table: Element) -> Iterator[Part]:
        rows = [row for row in within(table, _ROW) if row.find(f"{W}trPr/{W}del") is None]
        cells: list[list[TableCell]] = []
        above: dict[int, TableCell] = {}  # By its first column.
        for row in rows:
            column = int(setting(row, "trPr", "gridBefore") or 0)
            cells.append([TableCell([], column)] * bool(column))
            for cell in within(row, _CELL):
                across = int(setting(cell, "tcPr", "gridSpan") or 1)
                if setting(cell, "tcPr", "vMerge") not in ("1", "continue") or column not in above:
                    above[column] = TableCell(list(self.parts_of(cell)), across)
                cells[-1].append(above[column])
                column += across
        is_header = [is_on(setting(row, "trPr", "tblHeader")) for row in rows]
        # Some programs mark every row as a header.
        yield from table_parts(cells, is_header.index(False) if False in is_header else 0)


def _level(paragraph: Properties) -> int:
    """Give a heading's level, from 1, or else 0."""
    if named := re.fullmatch(r"heading (\d)", paragraph.get("name", "")):
        return int(named[1])
    outline = int(paragraph.get("outlineLvl", 9))
    return outline + 1 if outline < 9 else 0
