"""Backends: from a question and a context to span probabilities, window by window."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from readspan.text.features import ContextSide, Side, matched_rarity, network_inputs
from readspan.text.lexicon import Lexicon
from readspan.text.tokens import question_tokens
from readspan.text.windows import Window, Windowing, split_windows

# The features of the last few short contexts are kept, since questions come several to a text.
_CACHED_CONTEXTS = 16
_CACHED_CHARACTERS = 10_000
# A network learns "no answer" from questions that nearly fit their text, so it is a poor judge of
# which window a question is about. Shared rare words judge well, at any weight from 2 to 3.
_PRIOR_WEIGHT = 2.5


@dataclass(frozen=True)
class Probabilities:
    """What a network says of one window."""

    start: NDArray[np.float32]  # (length,) log-probabilities, given that the window has the answer
    end: NDArray[np.float32]  # (length,) the same
    no_answer: float  # log-odds
    # From a network with a null token: the log-odds that the start, and the end, is there.
    null: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class WindowReading:
    probabilities: Probabilities
    offsets: NDArray[np.int64]  # (length, 2) characters of the context
    own: range  # The tokens at which this window's spans may start.
    prior: float = 0.0  # The log of its weight against the context's other windows.


class Backend(Protocol):
    @property
    def longest_span(self) -> int: ...

    def read(self, question: str, context: str) -> Iterator[WindowReading]:
        """Read each window in order. Safe to call from many threads."""


class WindowedBackend(Backend, Protocol):
    """A model's own backend, whose windows a caller may change."""

    @property
    def windowing(self) -> Windowing: ...

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        """Share this backend's network. `whole_words` matters only where tokens are less."""


NetworkCall: TypeAlias = Callable[[Mapping[str, NDArray[np.generic]]], Probabilities]


class WordBackend:
    """Gives readspan's own tokens and features to a network.

    The network sees one window at a time, with no padding. On a CPU that is as fast as a batch, and
    an answer cannot depend on the questions asked beside it.
    """

    def __init__(self, lexicon: Lexicon, windowing: Windowing, network: NetworkCall) -> None:
        self._lexicon, self.windowing, self._network = lexicon, windowing, network
        self._cached_windows = lru_cache(_CACHED_CONTEXTS)(lambda text: list(self._windows(text)))

    @property
    def longest_span(self) -> int:
        return self.windowing.longest_span

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        if windowing == self.windowing:
            return self
        return type(self)(self._lexicon, windowing, self._network)

    def read(self, question: str, context: str) -> Iterator[WindowReading]:
        asked = Side.of(self._lexicon.encode(question_tokens(question)), self._lexicon.table)
        is_short = len(context) <= _CACHED_CHARACTERS
        for window, side in self._cached_windows(context) if is_short else self._windows(context):
            inputs = network_inputs(asked, side)
            prior = _PRIOR_WEIGHT * matched_rarity(inputs)
            yield WindowReading(self._network(inputs), window.tokens.offsets, window.own, prior)

    def _windows(self, context: str) -> Iterable[tuple[Window, ContextSide]]:
        for window in split_windows(context, self.windowing):
            yield window, ContextSide.of(self._lexicon.encode(window.tokens), self._lexicon.table)
