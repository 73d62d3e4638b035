"""The contract that every reader is built on: a context's ranked spans, and its "no answer"."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from readspan.text.blocks import Context
from readspan.text.windows import Windowing


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    log_probability: float  # That its window has the answer, and that this is it.


@dataclass(frozen=True)
class Found:
    spans: list[Span]  # Best first, none overlapping; empty only for a context without tokens.
    log_answerable: float  # That an answer starts in the likeliest window's own tokens.
    windows: int
    has_won_vote: bool | None = None  # None where there was no vote.

    @property
    def beats_null(self) -> bool:
        """Whether the best span wins against "no answer": by a vote, or by its probability."""
        if self.has_won_vote is not None or not self.spans:
            return bool(self.has_won_vote)
        return math.exp(self.spans[0].log_probability) >= -math.expm1(self.log_answerable)


class Finder(Protocol):
    @property
    def windowing(self) -> Windowing: ...

    def find(self, question: str, context: Context, top_k: int) -> Found:
        """Safe to call from many threads."""

    def find_each(self, pairs: Sequence[tuple[str, Context]], top_k: int) -> Iterator[Found]:
        """Yield what `find` gives for each question and context, perhaps more quickly."""

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        """Share this finder's networks, with other windows, and widening spans or not."""
