"""Text version 1: words alone, with no layout."""

from collections.abc import Iterator

from readspan.text.blocks import Context
from readspan.text.features import match_inputs
from readspan.text.tokens import Token, Tokens, find_tokens
from readspan.text.windows import Window, Windowing, overlapping

network_inputs = match_inputs


def split_windows(context: Context, windowing: Windowing) -> Iterator[Window]:
    for tokens, own in overlapping(_tokens(context), windowing):
        yield Window(Tokens.of(tokens), own)


def _tokens(context: Context) -> Iterator[Token]:
    text = context.text
    if context.blocks is None:
        yield from ((match[0], *match.span(), 0) for match in find_tokens(text))
        return
    for block in context.blocks:
        yield from ((m[0], *m.span(), 0) for m in find_tokens(text, block.start, block.end))
        # Where a document's block ends without a stop, the network is shown one.
        last = text[max(block.end - 2, block.start) : block.end].rstrip("\"'”’)]")[-1:]
        if block is not context.blocks[-1] and (not last or last not in ".!?:;,"):
            yield ".", block.end, block.end, 0
