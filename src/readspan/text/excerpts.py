"""Cut a context down to the parts that bear on some of its spans."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from readspan.text.blocks import Block, Context, Kind
from readspan.text.layout import blocks_near
from readspan.text.sentences import sentence_edges, sentence_ends
from readspan.text.stems import content_stems

# A list, a table or a run of label lines is kept for this many characters on either side.
_REACH = 300
_NEAR = 1_000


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


def completed(question: str, context: Context, spans: Sequence[tuple[int, int]]) -> Context:
    """Give the spans' excerpt, and the sentence near the first that has most of what it lacks.

    That one often says what a pronoun stands for, or has the answer in other words.
    """
    text, kept = context.text, excerpt(context, spans)
    read = " ".join(text[block.start : block.end] for block in kept.blocks or ())
    if not (lacking := content_stems(question) - content_stems(read)):
        return kept
    first, last = max(spans[0][0] - _NEAR, 0), min(spans[0][1] + _NEAR, len(text))
    sentences = pairwise((first, *sentence_ends(text, first, last), last))
    counts = {each: len(lacking & content_stems(text[slice(*each)])) for each in sentences}
    start, end = max(counts, key=counts.__getitem__)
    return (
        excerpt(context, [*spans, (start, min(end, start + _REACH))])
        if counts[start, end]
        else kept
    )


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
