"""Turn a network's probabilities into scores that mean what they say, and those into a verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat, starmap
from operator import mul
from typing import Annotated

import msgspec

from readspan.errors import ReadspanError
from readspan.reading.finder import Found, Span

Finite = Annotated[float, msgspec.Meta(ge=-1e300, le=1e300)]
Evidence = tuple[Finite, Finite, Finite, Finite]


@dataclass(frozen=True)
class Calibration:
    """Three logistic models over `evidence`. The defaults take the network at its word."""

    answerable: Evidence = (0.0, 1.0, 0.0, 0.0)  # That the context has an answer.
    best_span: Evidence = (0.0, 0.0, 1.0, 0.0)  # That the best span is right, if it has.
    other_span: Evidence = (0.0, 0.0, 1.0, 0.0)  # That a lower span is.
    threshold: Finite | None = 0.0  # Fitted with them, for `Abstention`.

    def apply(self, found: Found) -> tuple[list[float], float]:
        """Give each span's score, never rising down the list, and the probability of no answer."""
        best, *others = (evidence(found, span) for span in found.spans)
        answerable = logistic(self.answerable, best)
        right = [logistic(self.best_span, best), *(logistic(self.other_span, o) for o in others)]
        return [answerable * each for each in accumulate(right, min)], 1 - answerable


@dataclass(frozen=True)
class Abstention:
    """The one owner of the choice between a span and "no answer".

    A user's `min_score` comes first, and then the model's own rule. With a `threshold`, a span is
    given when its score less the probability of no answer is at least that. Without one, the
    finder's verdict stands: its null token's, or its vote's.
    """

    threshold: float | None = 0.0
    min_score: float | None = None

    def __post_init__(self) -> None:
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise ReadspanError(f"The minimum score must be from 0 to 1, not {self.min_score}.")

    def gives(self, score: float, no_answer: float, beats_null: bool | None = None) -> bool:
        if self.min_score is not None:
            return score >= self.min_score
        if self.threshold is None and beats_null is not None:
            return beats_null
        return score - no_answer >= (self.threshold or 0.0)


def evidence(found: Found, span: Span) -> Evidence:
    """Give 1, the log-odds of an answer, those of this span among answers, and log(windows).

    The more windows are read, the likelier that one of them looks like an answer by chance.
    """
    return (
        1.0,
        log_odds(found.log_answerable),
        log_odds(span.log_probability - found.log_answerable),
        math.log(found.windows),
    )


def log_odds(log_probability: float) -> float:
    # Nearer to certainty than this, float32 rounding is all that is left.
    log_probability = min(log_probability, -1e-4)
    return log_probability - math.log(-math.expm1(log_probability))


def logistic(weights: Sequence[float], values: Sequence[float]) -> float:
    return _sigmoid(sum(starmap(mul, zip(weights, values, strict=True))))


def weighed(weights: Mapping[str, float], evidence: Mapping[str, float]) -> float:
    """Add up evidence by weights that have names. Evidence that is missing counts as 0."""
    return float(sum(map(mul, weights.values(), map(evidence.get, weights, repeat(0.0)))))


def chance(weights: Mapping[str, float], evidence: Mapping[str, float]) -> float:
    return _sigmoid(weighed(weights, evidence))


def _sigmoid(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 700.0)))
