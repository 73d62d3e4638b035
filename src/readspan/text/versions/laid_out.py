"""Text version 2: words with their place in the layout, under their titles and headings."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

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

_LONGEST_LENT = 14
_OF_KIND = {
    Kind.TITLE: marks.IN_TITLE | marks.IN_HEADING,
    Kind.HEADING: marks.IN_HEADING,
    Kind.ITEM: marks.IN_ITEM,
    Kind.ROW: marks.IN_ROW,
    Kind.CODE: marks.IN_CODE,
}
_WHOLE_LINE = marks.STARTS_LINE | marks.STARTS_BLOCK, marks.ENDS_LINE | marks.ENDS_BLOCK
_BITS = 1 << np.arange(marks.MARKS, dtype=np.uint16)


def split_windows(context: Context, windowing: Windowing) -> Iterator[Window]:
    """Begin each window with the context's titles and headings, as far as there is room."""
    above = list(islice(_above(context), (windowing.size - windowing.overlap) // 2))
    rest = Windowing(windowing.size - len(above), windowing.overlap, windowing.longest_span)
    for tokens, own in overlapping(_tokens(context), rest):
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


def _above(context: Context) -> Iterator[Token]:
    for names, mark in ((context.titles, marks.IN_TITLE), (context.headings, marks.IN_HEADING)):
        for name in names:
            yield from _edged(_lent(name, 0, mark), *_WHOLE_LINE)


def _tokens(context: Context) -> Iterator[Token]:
    return chain.from_iterable(_lines(context))


def _lines(context: Context) -> Iterator[Iterable[Token]]:
    text = context.text
    blocks = find_blocks(text) if context.blocks is None else context.blocks
    for block, following in pairwise(chain(blocks, [Block(Kind.PARAGRAPH, 0, 0)])):
        first = marks.STARTS_LINE | (0 if block.continues else marks.STARTS_BLOCK)
        last = marks.ENDS_LINE | (0 if following.continues else marks.ENDS_BLOCK)
        mark = _OF_KIND.get(block.kind, 0)
        if block.kind is Kind.ITEM and block.level != 1:
            mark |= marks.IN_NESTED_LINE
        yield _edged(chain.from_iterable(_parts(text, block, mark)), first, last)


def _parts(text: str, block: Block, mark: int) -> Iterator[Iterable[Token]]:
    start = block.start
    if block.kind in (Kind.TITLE, Kind.HEADING, Kind.ITEM):
        bullet = BULLET.match(text, start, block.end - 1)
        start = bullet.end() if bullet else start
    if not block.cells:
        yield _words(text, start, block.end, mark, block)
    elif block.kind is not Kind.ROW:
        yield _words(text, start, block.cells[0].start, mark | marks.IN_LABEL, block)
    for cell in block.cells:
        yield _lent(cell.heading, cell.start, mark | marks.IN_LABEL)
        value = _words(text, cell.start, cell.end, mark | marks.IN_VALUE, block)
        yield _edged(value, marks.STARTS_VALUE, marks.ENDS_LINE)


def _words(text: str, start: int, end: int, mark: int, block: Block) -> Iterator[Token]:
    if block.code:
        return _words_with_code(text, start, end, mark, block)
    return ((match[0], match.start(), match.end(), mark) for match in find_tokens(text, start, end))


def _words_with_code(text: str, start: int, end: int, mark: int, block: Block) -> Iterator[Token]:
    code = iter(block.code)
    first, last = next(code, (end, end))
    for match in find_tokens(text, start, end):
        while last <= match.start():
            first, last = next(code, (end, end))
        if match[0] != "`":
            yield match[0], *match.span(), mark | marks.IN_CODE * (first <= match.start())


def _lent(name: str, place: int, mark: int) -> Iterator[Token]:
    for match in islice(find_tokens(name), _LONGEST_LENT):
        yield match[0], place, place, mark | marks.LENT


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
