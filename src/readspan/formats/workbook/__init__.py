"""XLSX: the tables on each visible sheet, under its name, with their values as they are shown.

The XML is read as a stream. openpyxl would first make an object of every cell, and of every place
that a merged cell covers, and cannot tell a formula without a result from an empty cell.
"""

import re
from collections.abc import Iterator

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_ISO8601, to_excel

from readspan.formats.document import Document
from readspan.formats.office import Element, Package, R, is_on, name_of
from readspan.formats.raised import with_raised
from readspan.formats.workbook.sheet import MOST_COLUMNS, CellStyle, Worksheet, workbook_of

# How Excel writes a character that XML cannot hold.
_ESCAPE = re.compile(r"_x(?![dD][89a-fA-F])([0-9a-fA-F]{4})_")
# The built-in formats of East Asian dates, which the file does not spell out.
_LOCAL_DATES = dict.fromkeys((*range(27, 32), *range(50, 59)), "d mmmm yyyy")
# These show the currency of whoever opens the file, which need not be the dollar.
_LOCAL_MONEY = dict.fromkeys((5, 6, 42), "#,##0") | dict.fromkeys((7, 8, 44), "#,##0.00")


def parse(data: bytes) -> Document:
    return workbook_of(_Workbook(Package(data)).sheets())


class _Workbook:
    def __init__(self, package: Package) -> None:
        self._package, self._book = package, package.xml(main := package.main_part)
        # A program that cannot calculate asks Excel to, and stores 0 or nothing until then.
        self._awaits_results = _is_set(self._book, "calcPr", "fullCalcOnLoad")
        is_from_1904 = _is_set(self._book, "workbookPr", "date1904")
        styles = package.linked(main, "styles")
        self._looks = _looks(styles[0], is_from_1904) if styles else {}
        texts = package.links(main, "sharedStrings").values()
        self._texts = [_text(text) for part in texts for text in package.stream(part, "{*}si")]

    def sheets(self) -> Iterator[Worksheet]:
        parts = self._package.links(self._package.main_part, "worksheet")
        for entry in self._book.iterfind("{*}sheets/*"):
            if entry.get("state", "visible") == "visible" and entry.get(f"{R}id") in parts:
                yield self._sheet(_unescaped(entry.get("name", "")), parts[entry.get(f"{R}id")])

    def _sheet(self, name: str, part: str) -> Worksheet:
        sheet, row = Worksheet(name), -1
        results = set[str | None]()  # Those of its formulas.
        for element in self._package.stream(part, "{*}col", "{*}row", "{*}mergeCell"):
            tag, is_hidden = name_of(element), is_on(element.get("hidden"))
            if tag == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref"))
                down = range((top or 1) - 1, bottom or 2**20)
                sheet.merged.append((down, range((left or 1) - 1, right or MOST_COLUMNS)))
            elif tag == "col" and is_hidden:
                last = min(int(element.get("max")), MOST_COLUMNS)
                sheet.hidden_columns.update(range(int(element.get("min")) - 1, last))
            elif tag == "row":
                row = int(element.get("r", row + 2)) - 1
                sheet.hidden_rows.update([row] * is_hidden)
                results.update(self._add_row(sheet, row, element))
        sheet.lacks_results = None in results or (self._awaits_results and results == {"0"})
        return sheet

    def _add_row(self, sheet: Worksheet, row: int, cells: Element) -> list[str | None]:
        """Give the stored result of each formula that is shown, or None where it has none."""
        column, results = -1, []
        for cell in cells:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) - 1 if letters else column + 1
            if len(cell) and (look := self._looks.get(cell.get("s", "0"), CellStyle())):
                inside = {name_of(child): child for child in cell}
                stored, is_number = self._stored(kind := cell.get("t", "n"), inside)
                sheet.add(row, column, stored, look, is_number=is_number)
                if "f" in inside and sheet.shows(row, column):
                    results.append(stored if stored or (kind == "str" and "v" in inside) else None)
        return results

    def _stored(self, kind: str, inside: dict[str, Element]) -> tuple[str, bool]:
        """Give a cell's value, and whether it is a number."""
        if "is" in inside:
            return _text(inside["is"]), False
        value = inside["v"].text if "v" in inside else None
        if not value or kind == "n":
            return value or "", True
        if kind == "d":
            return str(to_excel(from_ISO8601(value))), True
        if kind == "b":
            return "TRUE" if is_on(value) else "FALSE", False
        return self._texts[int(value)] if kind == "s" else _unescaped(value), False


def _looks(styles: Element, is_from_1904: bool) -> dict[str, CellStyle | None]:
    """Give the styles of cells by their numbers. One that strikes out its cell is None."""
    own = {int(f.get("numFmtId")): f.get("formatCode") for f in styles.iterfind("{*}numFmts/*")}
    codes = BUILTIN_FORMATS | _LOCAL_DATES | _LOCAL_MONEY | own
    fonts, looks = dict(enumerate(styles.iterfind("{*}fonts/*"))), {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/*")):
        font = fonts.get(int(style.get("fontId", 0)), style)
        code = codes.get(int(style.get("numFmtId", 0))) or "General"
        look = CellStyle(code, _is_set(font, "b", "val", "1"), is_from_1904)
        looks[str(number)] = None if _is_set(font, "strike", "val", "1") else look
    return looks


def _text(text: Element) -> str:
    if len(text) == 1 and not len(text[0]):  # Nearly every text is one plain run.
        return _unescaped(text[0].text or "")
    runs = (
        (run.findtext("{*}t") or "", run.find("{*}rPr/*[@val='superscript']") is not None)
        for run in (text, *text.iterfind("{*}r"))
        if not _is_set(run, "rPr/{*}strike", "val", "1")
    )
    return _unescaped(with_raised(runs))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def _is_set(holder: Element, child: str, attribute: str, default: str | None = None) -> bool:
    found = holder.find("{*}" + child)
    return found is not None and is_on(found.get(attribute, default))
