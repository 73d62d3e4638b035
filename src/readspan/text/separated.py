"""Split CSV and TSV into cells, whichever separator they were saved with."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

Rows = list[list[str]]

# Excel reads and writes this line before the first row.
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?\s*[\r\n]')
_FIRST_ROWS = 50


def evenness(rows: Rows) -> tuple[int, int]:
    """Count the rows that have the commonest number of cells, and those cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def split_rows(text: str, merit: Callable[[Rows], Any] = evenness) -> tuple[Rows, list[int]]:
    """Use the separator that gives the first rows the highest `merit`.

    Also give the number, from 1, of each row with a quoted cell that does not end at its closing
    quote. Such a row is one line, so a stray quote never swallows the rows after it.
    """
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    named = _NAMED_SEPARATOR.match(text)
    lines = list(io.StringIO(text[named.end() if named else 0 :], newline=""))

    def first_rows(separator: str, *, is_spaced: bool = True) -> Rows:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced)
        return list(islice(rows, _FIRST_ROWS))

    separator = named[1] if named else max(",;\t|", key=lambda each: merit(first_rows(each)))
    # Someone who types a space after each separator does so in the header too.
    header = max(first_rows(separator, is_spaced=False), key=len, default=[])
    is_spaced = any(cell.startswith(" ") for cell in header[1:])
    if not is_spaced and separator != "\t":
        lines = _without_spaces_before_quotes(lines, separator)
    rows, broken = _quoted_rows(lines, delimiter=separator, skipinitialspace=is_spaced)
    if separator == "\t":
        # Tab-separated text is often written without quoting, and then a quote is only a quote.
        bare = list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
        if broken or (len(bare) > len(rows) and len(set(map(len, filter(None, bare)))) == 1):
            return bare, []
    return rows, broken


def _without_spaces_before_quotes(lines: list[str], separator: str) -> list[str]:
    """Read `a, "x, y"` as two cells. Other cells keep their spaces, which offsets may count."""
    between = re.escape(separator)
    # A cell that is quoted properly is matched too, so that nothing inside it is changed.
    quoted = rf'(^|{between})(?:("(?:[^"]++|"")*+")| +("(?:[^"\r\n]|"")*+"))(?={between}|\r|$)'
    text = re.sub(quoted, r"\1\2\3", "".join(lines), flags=re.MULTILINE)
    return list(io.StringIO(text, newline=""))


def _quoted_rows(lines: list[str], **dialect: Any) -> tuple[Rows, list[int]]:
    rows, broken, done = Rows(), [], 0
    while (start := done) < len(lines):
        reader = csv.reader(
            map(lines.__getitem__, range(start, len(lines))), strict=True, **dialect
        )
        try:
            for row in reader:
                rows.append(row)
                done = start + reader.line_num
        except csv.Error:
            is_unclosed = lines[done].count('"') % 2
            quoting: dict[str, Any] = {"quoting": csv.QUOTE_NONE} if is_unclosed else {}
            rows += csv.reader([lines[done]], **dialect | quoting)
            broken.append(len(rows))
            done += 1
    return rows, broken
