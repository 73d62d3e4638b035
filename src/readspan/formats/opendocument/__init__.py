"""OpenDocument texts, sheets and slides, read as their Office counterparts are."""

import re
from collections.abc import Iterator

from readspan.errors import UnreadableError
from readspan.formats.document import Document
from readspan.formats.kinds import ENCRYPTED
from readspan.formats.numerals import numeral
from readspan.formats.office import Element, Package, name_of
from readspan.formats.opendocument.looks import ANCHORED, Looks, is_hidden, settings_of
from readspan.formats.opendocument.spreadsheet import sheets_of
from readspan.formats.parts import Part, document_of, on_page, paragraph_parts
from readspan.formats.tables import TableCell, table_parts
from readspan.formats.workbook.sheet import workbook_of
from readspan.text.blocks import Kind

# Deleted text, comments, and the lists of headings, figures or words with their pages.
_UNSEEN = re.compile(r"tracked-changes|annotation|table-of-content|\w+-index")
_FURNITURE = ("page-number", "date-time", "header")


def parse(data: bytes) -> Document:
    package = Package(data)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise UnreadableError(ENCRYPTED)
    styles = [package.xml("styles.xml")] if package.has("styles.xml") else []
    if b"spreadsheet" in package.read("mimetype"):
        return workbook_of(sheets_of(package, styles))
    content = package.xml("content.xml")
    walk, body = _Walk(looks := Looks([*styles, content])), content.find("{*}body/*")
    if name_of(body) == "text":
        parts = [*walk.parts_of(body), *walk.notes]
        margins = _shown_margins(styles, looks, body)
        return document_of([*parts, *dict.fromkeys(p for m in margins for p in walk.parts_of(m))])
    parts = []
    for number, slide in enumerate(body.iterfind("{*}page"), 1):
        title_first = sorted(walk.parts_of(slide), key=lambda part: part.kind is not Kind.HEADING)
        parts += on_page(number, title_first)
    return document_of(parts)


def _shown_margins(styles: list[Element], looks: Looks, body: Element) -> list[Element]:
    """Find the headers and footers of the page styles that are in use."""
    pages = {settings_of(p)["name"]: p for each in styles for p in each.iter("{*}master-page")}
    named = {settings_of(each).get("style-name") for each in body.iter("{*}p", "{*}h", "{*}table")}
    used = {settings_of(looks.styles[n]).get("master-page-name") for n in named & {*looks.styles}}
    used |= {settings_of(pages[name]).get("next-style-name") for name in pages if name in used}
    return [
        margin for name in pages if name in used or name == "Standard" for margin in pages[name]
    ]


class _Walk:
    def __init__(self, looks: Looks) -> None:
        self._looks = looks
        self._counts: dict[str, list[int]] = {}  # By list style, the items so far at each depth.
        self.notes: list[Part] = []

    def parts_of(self, element: Element, style: str = "", depth: int = 0) -> Iterator[Part]:
        """Read an element. `style` and `depth` are those of the list that it is in, if any."""
        name, look = name_of(element), self._looks.of(element)
        if name in ("p", "h"):
            yield from self._paragraph(element, look, "", 0)
        elif _UNSEEN.fullmatch(name) or is_hidden(look) or look.get("class") in _FURNITURE:
            return
        elif look.get("class") == "title":
            lines = map(self._looks.text, element.iter("{*}p"))
            yield Part(Kind.HEADING, " ".join(lines), 1)
        elif name == "table":
            yield from self._table(element)
        elif name == "list":
            yield from self._list(element, look.get("style-name", style), depth + 1)
        else:
            yield from (part for child in element for part in self.parts_of(child))

    def _paragraph(
        self, paragraph: Element, look: dict[str, str], number: str, depth: int
    ) -> Iterator[Part]:
        if text := self._looks.text(paragraph):
            level = int(look.get("outline-level") or 1) if name_of(paragraph) == "h" else 0
            if "Title" in look["names"].split():
                yield Part(Kind.TITLE, text)
            else:
                is_bold = look.get("font-weight") == "bold"
                yield from paragraph_parts(number + text, level, depth or None, is_bold=is_bold)
        for anchored in self._anchored(paragraph) if not is_hidden(look) else ():
            if name_of(anchored) == "note":
                self.notes += list(self.parts_of(anchored))
            else:
                yield from self.parts_of(anchored)

    def _anchored(self, element: Element) -> Iterator[Element]:
        for child in element:
            if name_of(child) in ANCHORED:
                yield child
            elif name_of(child) != "annotation" and not is_hidden(self._looks.of(child)):
                yield from self._anchored(child)

    def _list(self, listing: Element, style: str, depth: int) -> Iterator[Part]:
        own = settings_of(listing)
        levels = [settings_of(level) for level in self._looks.styles.get(style, ())]
        if depth == 1 and own.get("continue-numbering") != "true" and "continue-list" not in own:
            self._counts[style] = []
        for item in listing:
            for at, child in enumerate(item):
                if name_of(child) in ("p", "h"):
                    is_numbered = at == 0 and name_of(item) == "list-item"
                    number = self._number(item, style, levels[:depth]) if is_numbered else ""
                    yield from self._paragraph(child, self._looks.of(child), number, depth)
                else:
                    yield from self.parts_of(child, style, depth)

    def _number(self, item: Element, style: str, levels: list[dict[str, str]]) -> str:
        if not levels or not (own := levels[-1]).get("num-format"):
            return ""
        padded = self._counts.get(style, []) + [0] * len(levels)
        counts = self._counts[style] = padded[: len(levels)]
        firsts = [int(level.get("start-value", 1)) for level in levels]
        start = settings_of(item).get("start-value")
        counts[-1] = int(start) - firsts[-1] + 1 if start else counts[-1] + 1
        numbers = [
            numeral(first + max(count - 1, 0), level.get("num-format", "").partition(",")[0])
            for level, first, count in zip(levels, firsts, counts, strict=True)
        ]
        shown = ".".join(numbers[-int(own.get("display-levels", 1)) :])
        return f"{own.get('num-prefix', '')}{shown}{own.get('num-suffix', '')} "

    def _table(self, table: Element) -> Iterator[Part]:
        def cells(cell: Element) -> list[TableCell]:
            own = settings_of(cell)
            across, down, times = (
                int(own.get(f"number-{what}", 1))
                for what in ("columns-spanned", "rows-spanned", "columns-repeated")
            )
            return [
                TableCell(list(self.parts_of(cell)), across, down) for _ in range(min(times, 99))
            ]

        header = table.findall("{*}table-header-rows/{*}table-row")
        rows = header + table.findall("{*}table-row") + table.findall("{*}table-rows/{*}table-row")
        grid = [[c for cell in row.iterfind("{*}table-cell") for c in cells(cell)] for row in rows]
        return table_parts(grid, len(header))
