"""Write a context's blocks as one string under their titles, for a network that reads only text."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from readspan.text.blocks import Block, Context, Kind
from readspan.text.layout import BULLET, find_blocks

Offsets = NDArray[np.int64]

_ON_ONE_LINE = str.maketrans("\r\n\t\f\v", "     ")


@dataclass(frozen=True)
class Rendering:
    """A context as plain text for a transformer, with its titles and column headings written in.

    Adapters are trained on this text, so a change to it needs a new text version.
    """

    text: str
    # A row for each stretch that is the context's own: its start here, its start there, its length,
    # and the number of its run. No span goes from one run into the next.
    stretches: Offsets

    @classmethod
    def of(cls, context: Context) -> Self:
        above = [*context.titles, *context.headings]
        pieces, stretches, run = [" | ".join(above) + "\n"] if above else [], [], 0
        length = sum(map(len, pieces))
        for block in find_blocks(context.text) if context.blocks is None else context.blocks:
            run += not block.continues
            for lent, start, end in _stretches(context.text, block):
                stretches.append((length + len(lent), start, end - start, run))
                pieces.append(lent + context.text[start:end].translate(_ON_ONE_LINE))
                length += len(pieces[-1])
            pieces.append(" " if block.kind is Kind.PARAGRAPH and _is_whole(pieces[-1]) else "\n")
            length += 1
        return cls("".join(pieces), np.array(stretches, np.int64).reshape(-1, 4))

    def in_context(self, offsets: Offsets) -> tuple[Offsets, Offsets]:
        """Map (tokens, 2) offsets in this text to the context's, and give each token's run.

        A token of an added title or heading is not in the context, so its span is empty.
        """
        at = np.maximum(self.stretches[:, 0].searchsorted(offsets[:, 1], "left") - 1, 0)
        here, there, length, runs = self.stretches[at].T
        return there[:, None] + np.clip(offsets - here[:, None], 0, length[:, None]), runs


def _is_whole(text: str) -> bool:
    return text.rstrip()[-1:] in (".", "?", "!")


def _stretches(text: str, block: Block) -> list[tuple[str, int, int]]:
    """List the block's character ranges, each with the heading or bullet to write before it."""
    if block.kind is Kind.ROW:
        return [
            ("; " * bool(at) + f"{cell.heading}: " * bool(cell.heading), cell.start, cell.end)
            for at, cell in enumerate(block.cells)
        ]
    if block.kind is not Kind.ITEM and not block.is_heading:
        return [("", block.start, block.end)]
    bullet = BULLET.match(text, block.start, block.end - 1)
    lent = "# " if block.is_heading else "- " * bool(block.level)
    return [(lent, bullet.end() if bullet else block.start, block.end)]
