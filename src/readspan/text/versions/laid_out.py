"""Text version 2: words with their place in the layout, under their titles and headings."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from readspan.text import marks
from readspan.text.blocks import Block, Context, Kind
from readspan.text.features import ContextSide, Side, match_inputs, stems_within
from readspan.text.layout import BULLET, find_blocks
from readspan.text.tokens import Token, Tokens, find_tokens
from readspan.text.windows import Window, Windowing, overlapping

# A token's layout features are its marks, and then these. For a context token they are the
# rarity-weighted share of the question found:
#   0-4  in its line; its value's label; the line that leads into its block; its heading; and the
#        titles and headings lent to the window
#   5    in any of those but the line, or in its sentence: in all that bears on it
#   6    that share, less the window's greatest
# A question token has whether it is found in each, around the token with that greatest share, and
# then the share itself.
LAYOUT_FEATURES = marks.MARKS + 7

LONGEST_LENT = 14
_OF_KIND = {
    Kind.TITLE: marks.IN_TITLE | marks.IN_HEADING,
    Kind.HEADING: marks.IN_HEADING,
    Kind.ITEM: marks.IN_ITEM,
    Kind.ROW: marks.IN_ROW,
    Kind.CODE: marks.IN_CODE,
}
_BULLETED, _NO_BLOCK = (Kind.TITLE, Kind.HEADING, Kind.ITEM), Block(Kind.PARAGRAPH, 0, 0)
_WHOLE_LINE = marks.STARTS_LINE | marks.STARTS_BLOCK, marks.ENDS_LINE | marks.ENDS_BLOCK
_BITS = 1 << np.arange(marks.MARKS, dtype=np.uint16)


class Piece(NamedTuple):
    """Characters whose tokens have one mark. With `LENT`, those of `name` stand at `start`."""

    start: int
    end: int
    mark: int
    code: tuple[tuple[int, int], ...] = ()
    first: int = 0  # Marks for its first token alone, and for its last.
    last: int = 0
    name: str = ""


# Its pieces, and marks for its first token and for its last.
PiecedLine = tuple[tuple[Piece, ...], int, int]


def split_windows(context: Context, windowing: Windowing) -> Iterator[Window]:
    """Begin each window with the context's titles and headings, as far as there is room."""
    titles = _tokens(context.text, lines_above(context))
    above = list(islice(titles, (windowing.size - windowing.overlap) // 2))
    rest = Windowing(windowing.size - len(above), windowing.overlap, windowing.longest_span)
    for tokens, own in overlapping(_tokens(context.text, lines_in(context)), rest):
        own = range(own.start + len(above), own.stop + len(above))
        yield Window(Tokens.of(above + tokens), own)


def network_inputs(question: Side, window: ContextSide) -> dict[str, NDArray[np.generic]]:
    inputs = match_inputs(question, window)
    asked = np.zeros((len(question.rarity), LAYOUT_FEATURES), np.float32)
    found = np.empty((len(window.marks), LAYOUT_FEATURES), np.float32)
    found[:, : marks.MARKS] = window.marks[:, None] & _BITS > 0

    # (question, 6, context), with the sentence last.
    near = stems_within(inputs["same_stem"], *window.layout_stretches)
    near[:, 5] = near[:, 1:].any(axis=1)
    shares = np.einsum("q,qkc->ck", question.weights, near.astype(np.float32))
    best = np.where(window.marks & marks.LENT, -1, shares[:, 5]).argmax()
    found[:, marks.MARKS : -1], found[:, -1] = shares, shares[:, 5] - shares[best, 5]
    asked[:, marks.MARKS : -1], asked[:, -1] = near[:, :, best], shares[best, 5]
    return inputs | {"question_layout": asked, "context_layout": found}


def lines_above(context: Context) -> Iterator[PiecedLine]:
    for names, mark in ((context.titles, marks.IN_TITLE), (context.headings, marks.IN_HEADING)):
        for name in names:
            yield (Piece(0, 0, mark | marks.LENT, name=name),), *_WHOLE_LINE


def lines_in(context: Context) -> Iterator[PiecedLine]:
    text = context.text
    blocks = find_blocks(text) if context.blocks is None else context.blocks
    for block, following in pairwise(chain(blocks, [_NO_BLOCK])):
        first = marks.STARTS_LINE | (0 if block.continues else marks.STARTS_BLOCK)
        last = marks.ENDS_LINE | (0 if following.continues else marks.ENDS_BLOCK)
        yield tuple(_pieces(text, block)), first, last


def _pieces(text: str, block: Block) -> Iterator[Piece]:
    start, mark, code = block.start, _OF_KIND.get(block.kind, 0), block.code
    if block.kind is Kind.ITEM and block.level != 1:
        mark |= marks.IN_NESTED_LINE
    if block.kind in _BULLETED and (bullet := BULLET.match(text, start, block.end - 1)):
        start = bullet.end()
    if not block.cells:
        yield Piece(start, block.end, mark, code)
    elif block.kind is not Kind.ROW:
        yield Piece(start, block.cells[0].start, mark | marks.IN_LABEL, code)
    for start, end, heading in block.cells:
        if heading:
            yield Piece(start, start, mark | marks.IN_LABEL | marks.LENT, name=heading)
        yield Piece(start, end, mark | marks.IN_VALUE, code, marks.STARTS_VALUE, marks.ENDS_LINE)


def _tokens(text: str, lines: Iterable[PiecedLine]) -> Iterator[Token]:
    for pieces, first, last in lines:
        each = (
            _edged(_words(text, p), p.first, p.last) if p.first else _words(text, p) for p in pieces
        )
        yield from _edged(chain.from_iterable(each), first, last)


def _words(text: str, piece: Piece) -> Iterator[Token]:
    start, end, mark = piece[:3]
    if mark & marks.LENT:
        return ((m[0], start, start, mark) for m in islice(find_tokens(piece.name), LONGEST_LENT))
    if piece.code:
        return _words_with_code(text, piece)
    return ((match[0], match.start(), match.end(), mark) for match in find_tokens(text, start, end))


def _words_with_code(text: str, piece: Piece) -> Iterator[Token]:
    code, first, last = iter(piece.code), 0, 0
    for match in find_tokens(text, piece.start, piece.end):
        while last <= match.start():
            first, last = next(code, (piece.end, piece.end))
        if match[0] != "`":
            yield match[0], *match.span(), piece.mark | marks.IN_CODE * (first <= match.start())


def _edged(tokens: Iterable[Token], first: int, last: int) -> Iterator[Token]:
    """Add one mark to the first token, and another to the last."""
    rest = iter(tokens)
    if (held := next(rest, None)) is None:
        return
    held = *held[:3], held[3] | first
    for token in rest:
        yield held
        held = token
    yield *held[:3], held[3] | last
