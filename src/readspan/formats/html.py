"""HTML: the text that a browser shows. Nothing is fetched or run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from readspan.formats import html_tree
from readspan.formats.document import Document, tidy
from readspan.formats.numerals import numeral
from readspan.formats.parts import (
    CODE_END,
    CODE_START,
    Part,
    document_of,
    line_parts,
    without_signs,
)
from readspan.formats.raised import raised
from readspan.formats.tables import TableCell, table_parts
from readspan.text.blocks import Kind
from readspan.text.layout import UNRANKED

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    re.findall(
        r"\w+",
        """address article aside blockquote body button caption center dd details div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu ol p pre
        section summary table td textarea th title tr ul""",
    )
)
_CODE = frozenset(("code", "kbd", "samp", "tt"))
_BOLD = frozenset(("b", "strong"))
# Tables deeper in tables than this are read as plain blocks.
_DEEPEST_TABLE = 4
_LONGEST_BOLD_HEADING = 80
# Stands between boxes on a line. It becomes a space, but not inside a price or before punctuation.
_GAP = "\ufdd3"
_NO_SPACE = re.compile(
    rf"(?<=\d)[ {_GAP}]+(?=[⁰¹²³⁴-⁹])|(?<=[$£€(]){_GAP}+|(?<=\d[.,]){_GAP}+(?=\d)"
    rf"|(?<!{_GAP}){_GAP}+(?=[.,;:!?)])"
)


def parse(data: bytes) -> Document:
    return document_of(markup_parts(html_tree.from_bytes(data)))


def markup_parts(tree: LexborHTMLParser) -> list[Part]:
    html_tree.drop_unseen(tree)
    return _Walk(0).parts_of(tree.root) if tree.root else []


class _Place(NamedTuple):
    """The kind of block and the boldness that a text inherits from its ancestors."""

    kind: Kind = Kind.PARAGRAPH
    level: int = 0
    is_bold: bool = False


class _Walk:
    def __init__(self, tables: int) -> None:
        self._tables = tables  # How many tables it is nested in.
        self._parts: list[Part] = []
        self._pieces: list[str] = []
        self._is_all_bold = True
        self._opens_item = False
        self._numbers: dict[int, str] = {}  # Of the items still to come, by their elements.
        self._number = ""  # Of the item that is opening.

    def parts_of(self, root: LexborNode) -> list[Part]:
        # A stack rather than recursion: pages with unclosed tags nest thousands deep. A string
        # there is written when its element ends, and None ends a block.
        stack: list[tuple[LexborNode | str | None, _Place]] = [(root, _Place())]
        while stack:
            node, place = stack.pop()
            if node is None:
                self._end_block(place)
            elif isinstance(node, str):
                self._pieces.append(node)
            elif node.is_text_node:
                self._add_text(node.text_content or "", place)
            elif node.is_element_node:
                stack += reversed(list(self._enter(node, place)))
        self._end_block(_Place())
        return self._parts

    def _add_text(self, text: str, place: _Place) -> None:
        self._pieces.append(text if place.kind is Kind.CODE else re.sub(r"\s+", " ", text))
        self._is_all_bold &= place.is_bold or not text.strip()

    def _enter(
        self, node: LexborNode, place: _Place
    ) -> Iterator[tuple[LexborNode | str | None, _Place]]:
        """Begin an element, and yield what is still to do for it."""
        tag = node.tag or ""
        if tag == "br":
            self._pieces.append("\n")
        elif (shown := html_tree.control_text(node)) is not None:
            self._add_text(shown, place)
        elif html_tree.is_raised(node):
            before = without_signs("".join(self._pieces[-8:])).replace(_GAP, "")
            is_note = before.strip() and html_tree.is_note_link(node)
            self._pieces.append("" if is_note else raised(node.text() or " ", before))
        elif tag == "table" and self._tables < _DEEPEST_TABLE:
            self._end_block(place)
            self._parts += _table(node, self._tables + 1)
        else:
            inner = _inside(tag, place)
            is_code = tag in _CODE and place.kind is not Kind.CODE
            is_block = tag in _BLOCKS or html_tree.is_styled_as_line(node)
            if is_block:
                self._end_block(place)
                self._opens_item |= tag == "li"
                self._numbers |= _item_numbers(node) if tag == "ol" else {}
                self._number = self._numbers.pop(node.mem_id, "") if tag == "li" else self._number
            elif is_apart := html_tree.is_set_apart(node):
                self._pieces.append(_GAP)
            self._pieces += [CODE_START] * is_code
            yield from ((child, inner) for child in node.iter(include_text=True))
            if is_code:
                yield CODE_END, inner
            if is_block:
                yield None, inner
            elif is_apart and tag != "a":
                yield _GAP, inner
            if tag == "dd":
                yield None, _Place(Kind.LABEL)

    def _end_block(self, place: _Place) -> None:
        text = _NO_SPACE.sub("", "".join(self._pieces)).replace(_GAP, " ")
        is_bold = self._is_all_bold
        self._pieces, self._is_all_bold = [], True
        words = tidy(without_signs(text))
        if place.kind is Kind.LABEL and not words:
            self._join_definition()
        elif not words:
            return
        elif place.kind is Kind.CODE:
            self._parts += [Part(Kind.CODE, line) for line in text.splitlines()]
        elif place.kind is Kind.ITEM:
            self._parts += line_parts(self._number + text.lstrip(), place.level * self._opens_item)
            self._opens_item, self._number = False, ""
        elif place.kind is not Kind.PARAGRAPH:
            self._parts.append(Part(place.kind, text.rstrip().rstrip("¶#§"), place.level))
        elif is_bold and len(words) <= _LONGEST_BOLD_HEADING and not re.search(r": |\.$", words):
            self._parts.append(Part(Kind.HEADING, text, UNRANKED + 2))
        else:
            self._parts += line_parts(text)

    def _join_definition(self) -> None:
        """Make a label line of a term and the first paragraph that defines it."""
        at = len(self._parts) - 1
        while at > 0 and self._parts[at].kind is Kind.PARAGRAPH:
            at -= 1
        term, *rest = self._parts[at:] or [Part(Kind.PARAGRAPH, "")]
        if term.kind is Kind.LABEL and not term.cells and rest:
            self._parts[at : at + 2] = [term._replace(cells=(("", rest[0].text),))]


def _inside(tag: str, place: _Place) -> _Place:
    if tag in _HEADINGS:
        return _Place(Kind.HEADING, _HEADINGS[tag])
    if tag == "li":
        return _Place(Kind.ITEM, place.level + 1 if place.kind is Kind.ITEM else 1)
    if tag in _BOLD:
        return place._replace(is_bold=True)
    kinds = {"title": Kind.TITLE, "pre": Kind.CODE, "dt": Kind.LABEL}
    return _Place(kinds[tag]) if tag in kinds else place


def _item_numbers(listing: LexborNode) -> dict[int, str]:
    items, numbers = _children(listing, "li"), {}
    step = -1 if "reversed" in listing.attrs else 1
    number = _whole_number(listing, "start", 1 if step == 1 else len(items))
    for item in items:
        number = _whole_number(item, "value", number)
        numbers[item.mem_id] = f"{numeral(number, (listing.attrs.get('type') or '1')[:1])}. "
        number += step
    return numbers


def _whole_number(node: LexborNode, attribute: str, default: int) -> int:
    number = re.match(r"\s*\d{1,4}", node.attrs.get(attribute) or "")
    return int(number[0]) if number else default


def _table(table: LexborNode, depth: int) -> Iterator[Part]:
    for caption in _children(table, "caption"):
        yield from _Walk(depth).parts_of(caption)
    sections = _children(table, "thead", "tbody") + _children(table, "tfoot")
    rows = [(s.tag, _children(row, "th", "td")) for s in sections for row in _children(s, "tr")]
    is_header = [tag == "thead" or all(c.tag == "th" for c in cells) for tag, cells in rows]
    cells = [[_cell(cell, depth, len(rows)) for cell in row] for _, row in rows]
    yield from table_parts(cells, [*is_header, False].index(False))


def _cell(cell: LexborNode, depth: int, rows: int) -> TableCell:
    across, down = (_whole_number(cell, name, 1) for name in ("colspan", "rowspan"))
    return TableCell(_Walk(depth).parts_of(cell), across, down or rows)


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]
