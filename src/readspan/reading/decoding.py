"""Turn a context's windows into ranked character spans and one probability of no answer."""

import math
import sys
from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from readspan.reading.backends import AskedWindow, Probabilities
from readspan.reading.finder import Found, Span

Widen = Callable[[int, int], tuple[int, int]]


class Decoder:
    """Takes the likeliest span, then the likeliest that overlaps none taken, up to `top_k`.

    Windows compete by their priors, which are scaled so that the likeliest window's probabilities
    stay its own. They may be added in any order. Of equally likely spans, the first to start and
    then the first to end wins. Memory does not grow with the number of windows.
    """

    def __init__(self, longest_span: int, top_k: int = 1, widen: Widen | None = None) -> None:
        self._longest, self._top_k, self._widen = longest_span, top_k, widen
        # A taken span rules out fewer than 2·longest² others, so no lower one is ever reached.
        self._needed = 1 + (top_k - 1) * 2 * longest_span**2
        self._held: list[NDArray[np.float64]] = []
        # For `top_k` 1, in place of those: the best one's negative log-probability, start and end.
        self._best: tuple[float, int, int] | None = None
        self._count, self._log_answerable, self._scale = 0, -math.inf, 0.0

    def add(self, window: AskedWindow, prior: float = 0.0) -> None:
        """Read a window. `prior` is the log of its weight against the context's others."""
        said = window.read()
        log_in_window = prior - float(np.logaddexp(0, said.no_answer))
        in_own = np.exp(said.start[window.own.start : window.own.stop], dtype=np.float64).sum()
        log_in_own = log_in_window + math.log(in_own + sys.float_info.min)
        if (log_in_own, prior) > (self._log_answerable, self._scale):
            self._log_answerable, self._scale = log_in_own, prior
        if self._top_k == 1:
            best = _candidates(window, said, self._longest, only_best=True)
            for start, end, log_probability in best.tolist():
                span = -(log_probability + log_in_window), int(start), int(end)
                self._best = min(self._best or span, span)
            return
        self._held.append(_candidates(window, said, self._longest, only_best=False))
        self._held[-1][:, 2] += log_in_window
        self._count += len(self._held[-1])
        if self._count > 2 * self._needed:
            self._held, self._count = [self._ranked()[: self._needed]], self._needed

    def bar(self) -> float:
        """Give the log-probability that a span must reach to be among those taken so far."""
        if self._best:
            return -self._best[0]
        spans = self._taken()
        return spans[-1].log_probability if len(spans) == self._top_k else -math.inf

    def found(self, windows: int) -> Found:
        """`windows` counts the context's, read or not."""
        spans = [Span(s.start, s.end, s.log_probability - self._scale) for s in self._taken()]
        return Found(spans, min(self._log_answerable - self._scale, 0.0), windows)

    def _ranked(self) -> NDArray[np.float64]:
        candidates = np.concatenate(self._held)
        return candidates[np.lexsort((candidates[:, 1], candidates[:, 0], -candidates[:, 2]))]

    def _taken(self) -> list[Span]:
        if self._best:
            edges = self._best[1:]
            return [Span(*(self._widen(*edges) if self._widen else edges), -self._best[0])]
        spans: list[Span] = []
        taken: list[tuple[int, int]] = []  # In the order of the text.

        def is_free(start: int, end: int) -> bool:
            at = bisect_left(taken, (end, end))
            return not at or taken[at - 1][1] <= start

        for row in self._ranked() if self._held else ():
            start, end = int(row[0]), int(row[1])
            if self._widen and is_free(start, end):
                start, end = self._widen(start, end)
            if is_free(start, end):
                taken.insert(bisect_left(taken, (end, end)), (start, end))
                spans.append(Span(start, end, float(row[2])))
                if len(spans) == self._top_k:
                    break
        return spans


def _candidates(
    window: AskedWindow, said: Probabilities, longest: int, *, only_best: bool
) -> NDArray[np.float64]:
    """List a window's spans that could be taken, or only its best: start, end, log-probability."""
    own, is_edge = window.own, window.offsets[:, 0] < window.offsets[:, 1]
    starts, ends = np.where(is_edge, (said.start, said.end), -np.inf)[:, own.start :]
    scores = starts[: len(own), None] + _reaches(ends, len(own), longest)
    if window.limits is not None:
        reach = window.limits[own.start : own.stop] - np.arange(own.start, own.stop)
        scores[np.arange(longest) >= reach[:, None]] = -np.inf
    if only_best:
        chosen = scores.argmax(keepdims=True).ravel()
    else:
        # A span with a better one at its start is never taken: that one is, or what rules it out.
        is_open = np.ones(scores.shape, bool)
        is_open[:, 1:] = scores[:, 1:] > np.maximum.accumulate(scores, axis=1)[:, :-1]
        chosen = np.flatnonzero(is_open)
    chosen = chosen[scores.ravel()[chosen] > -np.inf]
    first = own.start + chosen // longest
    edges = window.offsets[first, 0], window.offsets[first + chosen % longest, 1]
    return np.array([*edges, scores.ravel()[chosen]]).T


def _reaches(values: NDArray[np.float32], rows: int, length: int) -> NDArray[np.float64]:
    """View, without copying each: row `i` is `length` values from `i` on, and -inf past the end."""
    padded = np.concatenate([values, np.full(length, -np.inf)])
    return np.ndarray((rows, length), padded.dtype, padded, 0, (padded.itemsize,) * 2)
