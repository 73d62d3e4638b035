"""Backends: from a question and a context to span probabilities, window by window."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from readspan.reading.finder import Found
from readspan.text.blocks import Context
from readspan.text.windows import Windowing


@dataclass(frozen=True)
class Probabilities:
    """What a network says of one window."""

    start: NDArray[np.float32]  # (length,) log-probabilities, given that the window has the answer
    end: NDArray[np.float32]  # (length,) the same
    no_answer: float  # log-odds
    # From a network with a null token: the log-odds that the start, and the end, is there.
    null: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class AskedWindow:
    """A window with a question. The network runs only when `read` is called."""

    read: Callable[[], Probabilities]
    matched_rarity: Callable[[], float]  # Adds up the rarity of the question's words that it has.
    offsets: NDArray[np.int64]  # (length, 2) characters. A token with none is no span's edge.
    own: range  # The tokens at which this window's spans may start.
    # For each token, the one after the last at which its spans may end. None sets no limit.
    limits: NDArray[np.integer] | None = None


class Backend(Protocol):
    windowing: Windowing

    def windows(self, question: str, context: Context) -> Iterator[AskedWindow]:
        """Yield each window in order. Safe to call from many threads."""

    def find_at_once(
        self, pairs: Sequence[tuple[str, Context]], top_k: int, prior_weight: float
    ) -> Iterable[Found | None]:
        """Give what `WindowedFinder` would find without widening, or None to leave it to that."""
        return [None] * len(pairs)

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        """Share this backend's network, with other windows.

        `whole_words` widens a span to whole words, for tokenizers that split them.
        """
