"""Turn a context's windows into ranked character spans and one probability of no answer."""

import math
import sys
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from readspan.reading.backend import WindowReading


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    log_probability: float  # That its window has the answer, and that this is it.


@dataclass(frozen=True)
class Decoded:
    spans: list[Span]  # Best first, none overlapping; empty only for a context without tokens.
    log_answerable: float  # That an answer starts in the likeliest window's own tokens.
    windows: int
    is_likelier: bool  # The best span beats "no answer", before any calibration.


def decode(readings: Iterable[WindowReading], longest_span: int, top_k: int = 1) -> Decoded:
    """Take the likeliest span, then the likeliest that overlaps none taken, up to `top_k`.

    Windows compete by their priors, which are scaled so that the likeliest window's probabilities
    stay its own. Of equally likely spans, the first to start and then the first to end wins. Memory
    does not grow with the number of windows.
    """
    # A taken span rules out fewer than 2·longest² others, so no lower candidate is ever reached.
    needed = 1 + (top_k - 1) * 2 * longest_span**2
    held: list[NDArray[np.float64]] = []
    count, windows, log_answerable, scale = 0, 0, -math.inf, 0.0
    for reading in readings:
        windows += 1
        own_starts = reading.probabilities.start[reading.own.start : reading.own.stop]
        log_in_window = reading.prior + _log_sigmoid(-reading.probabilities.no_answer)
        if (log_in_own := log_in_window + _log_total(own_starts)) > log_answerable:
            log_answerable, scale = log_in_own, reading.prior
        held.append(_candidates(reading, log_in_window, longest_span, needed))
        count += len(held[-1])
        if count > 2 * needed:
            held, count = [_ranked(held)[:needed]], needed
    spans = _without_overlaps(_ranked(held), top_k, scale) if held else []
    log_answerable = min(log_answerable - scale, 0.0)
    is_likelier = bool(spans) and math.exp(spans[0].log_probability) >= -math.expm1(log_answerable)
    return Decoded(spans, log_answerable, windows, is_likelier)


def _candidates(
    reading: WindowReading, log_in_window: float, longest_span: int, needed: int
) -> NDArray[np.float64]:
    """List a window's spans that could be taken, or only its best: start, end, log-probability."""
    own, probabilities = reading.own, reading.probabilities
    starts = probabilities.start[own.start : own.stop]
    ends = _reaches(probabilities.end[own.start :], len(own), longest_span)
    scores = (starts[:, None] + ends).ravel()
    if needed == 1:
        chosen: Any = scores.argmax()
    else:
        # A span with a better one inside it is never taken: that one is, or what rules it out.
        rivals = np.maximum.accumulate(_reaches(starts, len(own), longest_span), axis=1)
        is_open = starts[:, None] >= rivals
        is_open[:, 1:] &= ends[:, 1:] > np.maximum.accumulate(ends, axis=1)[:, :-1]
        chosen = np.flatnonzero(is_open.ravel() & (scores > -np.inf))
    first = own.start + chosen // longest_span
    edges = reading.offsets[first, 0], reading.offsets[first + chosen % longest_span, 1]
    return np.array([*edges, scores[chosen] + log_in_window]).reshape(3, -1).T


def _reaches(values: NDArray[np.float32], rows: int, length: int) -> NDArray[np.float64]:
    """View, without copying each: row `i` is `length` values from `i` on, and -inf past the end."""
    padded = np.concatenate([values, np.full(length, -np.inf)])
    return np.ndarray((rows, length), padded.dtype, padded, 0, (padded.itemsize,) * 2)


def _ranked(held: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    candidates = np.concatenate(held)
    # Stable, and candidates arrive in the order of the text, which settles ties.
    return candidates[np.argsort(-candidates[:, 2], kind="stable")]


def _without_overlaps(ranked: NDArray[np.float64], top_k: int, scale: float) -> list[Span]:
    spans: list[Span] = []
    taken: list[tuple[float, float]] = []  # In the order of the text.
    for row in ranked:
        start, end, log_probability = row.tolist()
        at = bisect_left(taken, (end, end))
        if at and taken[at - 1][1] > start:
            continue
        taken.insert(at, (start, end))
        spans.append(Span(int(start), int(end), log_probability - scale))
        if len(spans) == top_k:
            break
    return spans


def _log_sigmoid(log_odds: float) -> float:
    return min(log_odds, 0.0) - math.log1p(math.exp(-abs(log_odds)))


def _log_total(log_probabilities: NDArray[np.float32]) -> float:
    return math.log(np.exp(log_probabilities, dtype=np.float64).sum() + sys.float_info.min)
