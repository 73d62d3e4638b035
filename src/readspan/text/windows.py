"""Read a context of any length as overlapping windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from readspan.text.tokens import Tokens

Token = TypeVar("Token")

# Attention takes time and memory by the square of this.
LARGEST_WINDOW = 2048


@dataclass(frozen=True)
class Windowing:
    """How a model cuts a context, in tokens."""

    size: int = 320
    overlap: int = 64
    longest_span: int = 30

    def __post_init__(self) -> None:
        if not 0 < self.longest_span <= self.overlap < self.size:
            raise ValueError("windows need 0 < longest_span <= overlap < size")

    @classmethod
    def moving_on(cls, size: int, overlap: int, longest_span: int) -> "Windowing":
        """Cut the overlap to three quarters of a window, but never below the longest span."""
        return cls(size, max(min(overlap, size * 3 // 4), longest_span), longest_span)

    @classmethod
    def shared_by(cls, each: Sequence["Windowing"]) -> "Windowing":
        """Take the smallest window, which every network has met, and the longest span that fits."""
        least = min(each, key=lambda windowing: (windowing.size, -windowing.overlap))
        longest = min(max(windowing.longest_span for windowing in each), least.size - 1)
        return cls(least.size, max(least.overlap, longest), longest)


@dataclass(frozen=True)
class Window:
    """The part of a context that a network sees at once.

    Each token of the context is in the `own` range of exactly one window, and that window holds
    the whole of any span that starts there. So no span is lost at an edge, and none counts twice.
    """

    tokens: Tokens
    own: range


def overlapping(
    tokens: Iterator[Token], windowing: Windowing
) -> Iterator[tuple[list[Token], range]]:
    """Cut tokens of any kind into windows, each with its own range."""
    size, overlap = windowing.size, windowing.overlap
    # The overlap that the longest span does not need is shared out as text on either side of it.
    lead = (overlap - windowing.longest_span) // 2
    held = list(islice(tokens, size))
    first = 0
    while held:
        following = list(islice(tokens, size - overlap))
        if not following:
            yield held, range(first, len(held))
            return
        yield held, range(first, size - overlap + lead)
        # The last window reaches further back rather than being a scrap without its sentence.
        held = held[len(following) :] + following
        first = size - overlap + lead - len(following)
