"""An OpenDocument workbook, whose cells store their text as it is shown."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy

from readspan.formats.office import Element, Package, name_of
from readspan.formats.opendocument.looks import Looks, is_hidden, settings_of
from readspan.formats.workbook.sheet import MOST_COLUMNS, CellStyle, Worksheet

_DATE_IN_DIGITS = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_READ = ("automatic-styles", "table", "table-column", "table-row")


def sheets_of(package: Package, styles: list[Element]) -> Iterator[Worksheet]:
    looks, sheet, row = Looks(styles), Worksheet(""), 0
    column_styles: list[str | None] = []
    for element in package.stream("content.xml", *(f"{{*}}{name}" for name in _READ)):
        name, own = name_of(element), looks.of(element)
        times = int(own.get("number-columns-repeated", own.get("number-rows-repeated", 1)))
        if name == "automatic-styles":
            looks = Looks([*styles, deepcopy(element)])
        elif name == "table":
            sheet.name = own.get("name", "")
            yield from [sheet] * (not is_hidden(own))
            sheet, row, column_styles = Worksheet(""), 0, []
        elif name == "table-column":
            columns = range(len(column_styles), min(len(column_styles) + times, MOST_COLUMNS))
            sheet.hidden_columns.update(columns if is_hidden(own) else ())
            column_styles += [own.get("default-cell-style-name")] * len(columns)
        elif not is_hidden(looks.of(next(element.iterancestors("{*}table")))):
            if is_hidden(own):
                sheet.hidden_rows.update(range(row, row + min(times, 2**20)))
            elif element.xpath("*/* | */@*[local-name()='formula']"):
                for at in range(row, row + min(times, 2**20)):
                    _add_row(sheet, at, element, looks, column_styles)
            row += times


def _add_row(
    sheet: Worksheet, row: int, cells: Element, looks: Looks, column_styles: list[str | None]
) -> None:
    column = 0
    for cell in cells:
        own = settings_of(cell)
        times = min(int(own.get("number-columns-repeated", 1)), MOST_COLUMNS)
        if name_of(cell) == "table-cell" and (len(cell) or "formula" in own):
            is_blank = not len(cell) and "value-type" not in own
            sheet.lacks_results |= is_blank and sheet.shows(row, column)
            default = column_styles[column] if column < len(column_styles) else None
            look = looks.of_style(own.get("style-name", default))
            text = _shown(own, " ".join(looks.text(p, look) for p in cell.iterfind("{*}p")))
            for at in range(column, column + times) if text else ():
                is_bold = look.get("font-weight") == "bold"
                sheet.add(row, at, text, CellStyle(is_bold=is_bold), is_number=False)
            down, across = (int(own.get(f"number-{n}-spanned", 1)) for n in ("rows", "columns"))
            if down * across > 1:
                sheet.merged.append((range(row, row + down), range(column, column + across)))
        column += times


def _shown(own: dict[str, str], text: str) -> str:
    with suppress(ValueError):  # Spelled out, since "3/4/24" could be in March or in April.
        day = datetime.date.fromisoformat(own.get("date-value", "")[:10])
        return _DATE_IN_DIGITS.sub(f"{day.day} {day:%B %Y}", text, count=1)
    return text
