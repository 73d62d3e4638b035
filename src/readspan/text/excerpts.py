"""Cut a context down to the parts that bear on some of its spans."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from readspan.text.blocks import Block, Context, Kind
from readspan.text.layout import blocks_near
from readspan.text.sentences import sentence_edges

# A list, a table or a run of label lines is kept for this many characters on either side.
_REACH = 300


def excerpt(context: Context, spans: Sequence[tuple[int, int]]) -> Context:
    """Keep each span's sentence or its neighbouring lines, and the heading above. Offsets stay."""
    pieces = [piece for span in spans for piece in _around(context, *span)]
    blocks: list[Block] = []
    for piece in sorted(pieces, key=lambda piece: (piece.start, -piece.end)):
        if not blocks or blocks[-1].end < piece.start:
            is_next = bool(blocks) and piece.start - blocks[-1].end < 12
            blocks.append(piece._replace(continues=piece.continues and is_next))
        elif blocks[-1].end < piece.end:
            blocks[-1] = blocks[-1]._replace(end=piece.end)
    return replace(context, blocks=tuple(blocks))


def _around(context: Context, start: int, end: int) -> Iterator[Block]:
    blocks = blocks_near(context, start, end)
    own = [block for block in blocks if block.start < end and start < block.end]
    yield from [block for block in blocks if block.is_heading and block.end <= start][-1:]
    first, last = sentence_edges(context.text, start, end)
    if any(block.kind is not Kind.PARAGRAPH for block in own):
        first, last = start - _REACH, end + _REACH
    near = (block for block in blocks if block.start < last and first < block.end)
    for block in near:
        is_short = block.end - block.start < _REACH and block.kind is not Kind.PARAGRAPH
        yield block if is_short else block.between(first, last)
