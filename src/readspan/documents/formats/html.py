"""HTML: the text that a browser shows. Nothing is fetched or run."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from readspan.documents.document import Document
from readspan.documents.formats.lines import blocks_of
from readspan.documents.formats.plain import decode
from readspan.documents.formats.tables import Row, table_blocks
from readspan.text.sentences import BLOCK_END

_UNSEEN = frozenset(
    re.findall(r"\w+", "script style template noscript svg iframe object select datalist rp")
)
_BLOCKS = frozenset(
    re.findall(
        r"\w+",
        """address article aside blockquote body button caption center dd details div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre
        section summary table td th title tr ul""",
    )
)
_DISPLAY_NONE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_WIDEST_CELL = 50
# Tables deeper in tables than this are read as plain blocks.
_DEEPEST_TABLE = 4


def parse(data: bytes) -> Document:
    return parse_markup(decode(data))


def parse_markup(markup: str) -> Document:
    root = LexborHTMLParser(markup).root
    return Document.of_blocks(_blocks(root, 0) if root else [])


def _blocks(root: LexborNode, depth: int) -> list[str]:
    text = "".join(_pieces(root, depth))
    return [block for part in text.split(BLOCK_END) if part.strip() for block in blocks_of(part)]


def _pieces(root: LexborNode, depth: int) -> Iterator[str]:
    # A stack rather than recursion: pages with unclosed tags nest thousands deep.
    stack: list[tuple[LexborNode | None, bool]] = [(root, False)]
    while stack:
        node, keeps_lines = stack.pop()
        if node is None:
            yield BLOCK_END
        elif node.is_text_node:
            text = node.text_content or ""
            yield text if keeps_lines else re.sub(r"\s+", " ", text)
        elif not node.is_element_node or _is_hidden(node):
            continue
        elif node.tag == "br":
            yield "\n"
        elif node.tag == "table" and depth < _DEEPEST_TABLE:
            yield BLOCK_END.join(["", *_table(node, depth + 1), ""])
        else:
            if node.tag in _BLOCKS:
                yield BLOCK_END
                stack.append((None, False))
            children = list(node.iter(include_text=True))
            stack += [(child, keeps_lines or node.tag == "pre") for child in reversed(children)]


def _is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    is_styled_away = bool(_DISPLAY_NONE.search(attributes.get("style") or ""))
    return node.tag in _UNSEEN or "hidden" in attributes or is_styled_away


def _table(table: LexborNode, depth: int) -> Iterator[str]:
    for caption in _children(table, "caption"):
        yield from _blocks(caption, depth)
    sections = _children(table, "thead", "tbody", "tfoot")
    rows = [_children(row, "th", "td") for part in sections for row in _children(part, "tr")]
    has_header = bool(rows) and all(cell.tag == "th" for cell in rows[0])
    yield from table_blocks([_row(cells, depth) for cells in rows], has_header=has_header)


def _row(cells: list[LexborNode], depth: int) -> Row:
    row: list[list[str]] = []
    for cell in cells:
        columns = re.match(r"\d{1,4}", cell.attributes.get("colspan") or "")
        row.append(_blocks(cell, depth))
        row += [[]] * (min(int(columns[0]), _WIDEST_CELL) - 1 if columns else 0)
    return row


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags and not _is_hidden(child)]
