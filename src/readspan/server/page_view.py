"""One page of a document, for the browser to show: a picture with its words, or else blocks."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from readspan.formats.drawing import DRAWN_KINDS, draw_page
from readspan.formats.parsing import parse
from readspan.parallel.processes import bounded_memory
from readspan.text.blocks import Block, Kind
from readspan.text.layout import words_start

# A document without pages of its own is shown this many characters at a time.
_PAGE_LENGTH = 60_000

_parsed = lru_cache(2)(parse)


def view(data: bytes, kind: str, page: int | None, at: int | None, find: str) -> dict[str, Any]:
    """Give the page with the character `at`, or else `page`. This runs in a process of its own.

    With `find`, give instead the page on which those words next stand, from `at` on.
    """
    with bounded_memory():
        found = None
        if find.strip():
            found = _find(_parsed(data, kind).text, find, at or 0)
            page, at = (None, found[0]) if found else (page, None)
        if kind in DRAWN_KINDS:  # A page's number spares parsing the file to look for it.
            shown = _drawn(data, kind, page or _parsed(data, kind).pages.at(at or 0) or 1)
        else:
            shown = _laid_out(data, kind, (page or 1) if at is None else at // _PAGE_LENGTH + 1)
    return shown | {"found": found}


def _find(text: str, words: str, at: int) -> tuple[int, int] | None:
    pattern = re.compile(r"\s+".join(map(re.escape, words.split())), re.IGNORECASE)
    match = pattern.search(text, at) or pattern.search(text)
    return match.span() if match else None


def _drawn(data: bytes, kind: str, page: int) -> dict[str, Any]:
    drawing = draw_page(data, kind, page)
    picture = f"data:image/png;base64,{b64encode(drawing.png).decode()}"
    size = {"width": drawing.width, "height": drawing.height}
    return {"page": page, "pages": drawing.pages, "picture": picture, "words": drawing.words} | size


def _laid_out(data: bytes, kind: str, page: int) -> dict[str, Any]:
    document = _parsed(data, kind)
    pages = (len(document.text) - 1) // _PAGE_LENGTH + 1
    page = min(page, pages)
    # A page runs on a little, so that a value which begins on it is seen whole.
    start, end = (page - 1) * _PAGE_LENGTH, page * _PAGE_LENGTH + 500
    own = (b.between(start, end) for b in document.blocks if b.start < end and start < b.end)
    lines: list[dict[str, Any]] = []
    for is_table, blocks in groupby(own, lambda block: block.kind is Kind.ROW):
        lines += (_rows if is_table else _lines)(document.text, list(blocks))
    return {"page": page, "pages": pages, "lines": lines}


def _lines(text: str, blocks: Sequence[Block]) -> Iterator[dict[str, Any]]:
    """Each line is its kind, and its runs of text with their places in the document."""
    for block in blocks:
        kinds = [block.kind.name.lower(), *["continues"] * block.continues]
        if block.kind is Kind.ITEM and block.level and words_start(text, block) == block.start:
            kinds.append("bulleted")
        run = block.start, text[block.start : block.end]
        yield {"kinds": kinds, "level": block.level, "runs": [run]}


def _rows(text: str, rows: Sequence[Block]) -> Iterator[dict[str, Any]]:
    """Lay out a table. A row stores only its filled cells, so put each under its heading."""
    for is_headed, group in groupby(rows, lambda row: any(cell.heading for cell in row.cells)):
        table = [_by_column(text, row) for row in group]
        columns = dict.fromkeys(key for row in sorted(table, key=len, reverse=True) for key in row)
        if is_headed:
            yield {"kinds": ["columns"], "names": [heading for heading, _ in columns]}
        yield from ({"kinds": ["row"], "runs": [*map(row.get, columns)]} for row in table)


def _by_column(text: str, row: Block) -> dict[tuple[str, int], tuple[int, str]]:
    """Key a row's cells by heading and number, since columns may share a heading."""
    cells, seen = {}, Counter[str]()
    for start, end, heading in row.cells:
        cells[heading, seen[heading]] = start, text[start:end]
        seen[heading] += 1
    return cells
