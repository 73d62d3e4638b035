""".doc, .xls and .ppt. Programs also give these endings to RTF, web pages and newer files."""

import io
import re
from collections.abc import Iterator
from typing import Any

import olefile

from readspan.errors import UnreadableError
from readspan.formats import parsing
from readspan.formats.document import Document
from readspan.formats.kinds import ENCRYPTED, kind_by_content
from readspan.formats.parts import Part, document_of, on_page, paragraph_parts
from readspan.formats.raised import with_raised
from readspan.formats.tables import TableCell, table_parts
from readspan.formats.workbook.sheet import CellStyle, Worksheet, workbook_of
from readspan.text.blocks import Kind

_STREAMS = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls", "Book": "xls"}
# A line of a table of contents: any number, a heading's words, a tab and a page.
_ENTRY = re.compile(r"[\d.\s]*(.+)\t\s*\d+\s*")

# office-oxide gives a document as a tree of these.
Node = dict[str, Any]


def parse(data: bytes) -> Document:
    if (kind := kind_by_content(data)) != "office97":
        return parsing.parse(data, kind)
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        found = next((kind for stream, kind in _STREAMS.items() if file.exists(stream)), None)
        if not found:
            is_encrypted = file.exists("EncryptedPackage")
            raise UnreadableError(ENCRYPTED if is_encrypted else "damaged: it holds no document")
    try:
        if found == "xls":
            return workbook_of(_sheets(data))
        return document_of(_parts(data, found))
    except Exception as error:
        if re.search("encrypt|password", str(error)):
            raise UnreadableError(ENCRYPTED) from error
        raise


def _sheets(data: bytes) -> Iterator[Worksheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    for read in (each for each in book.sheets() if not each.visibility):
        sheet = Worksheet(read.name)
        sheet.hidden_rows = {at for at, row in read.rowinfo_map.items() if row.hidden}
        sheet.hidden_columns = {at for at, column in read.colinfo_map.items() if column.hidden}
        sheet.merged = [(range(*each[:2]), range(*each[2:])) for each in read.merged_cells]
        for row, cells in enumerate(read.get_rows()):
            for column, cell in enumerate(cells):
                style = book.xf_list[cell.xf_index]
                text, font = str(cell.value), book.font_list[style.font_index]
                if cell.ctype == xlrd.XL_CELL_TEXT:
                    changes = read.rich_text_runlist_map.get((row, column), [])
                    fonts = [(0, style.font_index), *changes]
                    text = _rich_text(text, [(at, book.font_list[index]) for at, index in fonts])
                elif font.struck_out:
                    continue
                elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                    text = "TRUE" if cell.value else "FALSE"
                elif cell.ctype == xlrd.XL_CELL_ERROR:
                    text = xlrd.error_text_from_code[cell.value]
                code = book.format_map[style.format_key].format_str or "General"
                look = CellStyle(code, font.weight > 400, bool(book.datemode))
                sheet.add(row, column, text, look, is_number=isinstance(cell.value, float))
        yield sheet


def _rich_text(text: str, fonts: list[tuple[int, Any]]) -> str:
    """Drop struck-out runs and mark raised ones. Each font comes with the offset of its run."""
    ends = [*(start for start, _ in fonts[1:]), len(text)]
    runs = ((text[start:end], font) for (start, font), end in zip(fonts, ends, strict=True))
    return with_raised((run, font.escapement == 1) for run, font in runs if not font.struck_out)


def _parts(data: bytes, kind: Any) -> Iterator[Part]:
    import office_oxide

    sections = office_oxide.Document.from_bytes(data, kind).to_ir()["sections"]
    nodes = [node for section in sections for node in section["elements"]]
    headings = {_text(node).strip() for node in nodes if node["type"] == "heading"}
    for number, section in enumerate(sections, 1):
        if section.get("hidden"):
            continue
        margins = [section[name] for name in section if name.endswith(("header", "footer"))]
        for node in [*section["elements"], *section.get("speaker_notes", []), *margins]:
            entry = _ENTRY.fullmatch(_text(node)[:300])
            if not (entry and entry[1].strip() in headings):
                parts = _node_parts(node)
                yield from on_page(number, parts) if kind == "ppt" else parts


def _node_parts(node: Node, depth: int | None = None) -> Iterator[Part]:
    """Read a node, inside lists `depth` deep. office-oxide does not give the items' numbers."""
    match node.get("type"):
        case "heading":
            yield Part(Kind.HEADING, _text(node), node.get("level", 1))
        case "paragraph":
            is_bold = all(run.get("bold") for run in node["content"] if run.get("text", "").strip())
            yield from paragraph_parts(_text(node), 0, depth, is_bold=is_bold)
        case "table":
            rows = [list(map(_cell, row["cells"])) for row in node["rows"]]
            yield from table_parts(rows, int(any(row.get("is_header") for row in node["rows"][:1])))
        case "list":
            depth = (depth or 0) + 1
            for item in node["items"]:
                yield from _node_parts(item, depth)
                if item.get("nested"):
                    yield from _node_parts(item["nested"] | {"type": "list"}, depth)
        case _ if node.get("marker") != "comment" and isinstance(node.get("content"), list):
            yield from (part for inner in node["content"] for part in _node_parts(inner, depth))


def _cell(cell: Node) -> TableCell:
    return TableCell(list(_node_parts(cell)), cell.get("col_span", 1), cell.get("row_span", 1))


def _text(node: Node) -> str:
    runs = []
    for run in node["content"] if node.get("type") in ("heading", "paragraph") else ():
        if not run.get("strikethrough"):
            text = "\n" if run["type"] == "line_break" else run.get("text", "")
            runs.append((text, run.get("vertical_align") == "superscript"))
    return with_raised(runs)
