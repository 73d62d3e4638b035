"""Turn a network's probabilities into ones that mean what they say, and decide when to abstain."""

import math
from dataclasses import dataclass
from itertools import accumulate

from readspan.reading.decoding import Decoded, Span

Evidence = tuple[float, float, float, float]


@dataclass(frozen=True)
class Calibration:
    """Three logistic models over `evidence`. The defaults take the network at its word."""

    answerable: Evidence = (0.0, 1.0, 0.0, 0.0)  # That the context has an answer.
    best_span: Evidence = (0.0, 0.0, 1.0, 0.0)  # That the best span is right, if it has.
    other_span: Evidence = (0.0, 0.0, 1.0, 0.0)  # That a lower span is.
    # Answer when the best span's score, less the probability of no answer, is at least this.
    # With None, calibration sets only the scores: a null token, or a vote, decides.
    threshold: float | None = 0.0

    def apply(self, decoded: Decoded) -> tuple[list[float], float]:
        """Give each span's score, never rising down the list, and the probability of no answer."""
        best, *others = (evidence(decoded, span) for span in decoded.spans)
        answerable = _logistic(self.answerable, best)
        right = [_logistic(self.best_span, best), *(_logistic(self.other_span, o) for o in others)]
        return [answerable * chance for chance in accumulate(right, min)], 1 - answerable

    def prefers_span(self, score: float, no_answer: float) -> bool:
        return score - no_answer >= (self.threshold or 0.0)

    def is_answered(self, decoded: Decoded) -> bool:
        if self.threshold is None:
            return decoded.is_likelier
        scores, no_answer = self.apply(decoded)
        return self.prefers_span(scores[0], no_answer)


def evidence(decoded: Decoded, span: Span) -> Evidence:
    """Give 1, the log-odds of an answer, those of this span among answers, and log(windows).

    The more windows are read, the likelier that one of them looks like an answer by chance.
    """
    return (
        1.0,
        _log_odds(decoded.log_answerable),
        _log_odds(span.log_probability - decoded.log_answerable),
        math.log(decoded.windows),
    )


def _log_odds(log_probability: float) -> float:
    # Nearer to certainty than this, float32 rounding is all that is left.
    log_probability = min(log_probability, -1e-4)
    return log_probability - math.log(-math.expm1(log_probability))


def _logistic(weights: Evidence, values: Evidence) -> float:
    total = sum(weight * value for weight, value in zip(weights, values, strict=True))
    return 1 / (1 + math.exp(min(-total, 700.0)))
