"""A cascade: a quick finder answers when it is sure, or else chooses what a slow one reads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

from readspan.reading.calibration import Calibration, Finite, chance, log_odds
from readspan.reading.finder import Finder, Found, Span
from readspan.text.blocks import Context
from readspan.text.excerpts import completed
from readspan.text.windows import Windowing

# The slow finder reads around this many of the quick one's spans, down to this share of the best.
_SPANS, _LEAST_SHARE = 24, 3e-5
_LEAST_LOG = -12.0


@dataclass(frozen=True)
class Judge:
    """Weights by name, over `Opinions.evidence`."""

    answerable: dict[str, Finite]
    right: dict[str, Finite]  # That a span is, if the context has an answer.
    sure: Finite = 0.9  # The quick finder's reply stands if it scores this much.


@dataclass(frozen=True)
class Opinions:
    quick: Found
    slow: Found

    def evidence(self, span: Span) -> dict[str, float]:
        """Describe one of the slow finder's spans."""
        overlapping = (s for s in self.quick.spans if s.start < span.end and span.start < s.end)
        seconded = max((s.log_probability for s in overlapping), default=-math.inf)
        best = self.quick.spans[0]
        return {
            "bias": 1.0,
            "answerable": max(log_odds(self.slow.log_answerable), _LEAST_LOG),
            "span": max(log_odds(span.log_probability - self.slow.log_answerable), _LEAST_LOG),
            "is_runner_up": float(span != self.slow.spans[0]),
            "quick_answerable": max(log_odds(self.quick.log_answerable), _LEAST_LOG),
            "quick_span": math.exp(seconded - self.quick.log_answerable),
            "is_quick_s_best": float((span.start, span.end) == (best.start, best.end)),
        }


@dataclass(frozen=True)
class CascadeFinder:
    """Whichever finder answers, its probabilities are fitted ones, so one score covers both."""

    quick: Finder
    calibration: Calibration  # The quick finder's.
    slow: Finder
    judge: Judge

    @property
    def windowing(self) -> Windowing:
        return self.quick.windowing

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        slow = self.slow.windowing
        if windowing.longest_span != self.windowing.longest_span:
            slow = replace(slow, longest_span=min(windowing.longest_span, slow.overlap))
        return replace(
            self,
            quick=self.quick.adjusted(windowing, whole_words=whole_words),
            slow=self.slow.adjusted(slow, whole_words=whole_words),
        )

    def find(self, question: str, context: Context, top_k: int) -> Found:
        quick = self.first_opinion(question, context, top_k)
        if not quick.spans:
            return quick
        scores, no_answer = self.calibration.apply(quick)
        spans, answerable = quick.spans, 1 - no_answer
        if opinions := self.second_opinion(question, context, quick, top_k):
            evidence = list(map(opinions.evidence, opinions.slow.spans))
            answerable = chance(self.judge.answerable, evidence[0])
            own = [answerable * chance(self.judge.right, each) for each in evidence]
            # The excerpt may hold fewer spans than are wanted.
            rest = [at for at, span in enumerate(spans) if _is_apart(span, opinions.slow.spans)]
            spans = [*opinions.slow.spans, *(spans[at] for at in rest)]
            scores = [*own, *(scores[at] for at in rest)]
        logs = accumulate((math.log(max(score, 1e-300)) for score in scores), min)
        scored = [Span(s.start, s.end, log) for s, log in zip(spans, logs, strict=True)]
        beats_null = scores[0] >= 1 - answerable
        return Found(scored[:top_k], math.log(max(answerable, 1e-300)), quick.windows, beats_null)

    def first_opinion(self, question: str, context: Context, top_k: int) -> Found:
        return self.quick.find(question, context, max(2 * top_k, _SPANS))

    def second_opinion(
        self, question: str, context: Context, quick: Found, top_k: int
    ) -> Opinions | None:
        """Give None where the quick finder is sure."""
        if not quick.spans:
            return None
        quick = replace(quick, spans=quick.spans[:_SPANS])
        scores, no_answer = self.calibration.apply(quick)
        if max(scores[0], no_answer) >= self.judge.sure:
            return None
        least = quick.spans[0].log_probability + math.log(_LEAST_SHARE)
        places = [(span.start, span.end) for span in quick.spans if span.log_probability >= least]
        slow = self.slow.find(question, completed(question, context, places), top_k)
        return Opinions(quick, slow) if slow.spans else None


def _is_apart(span: Span, others: Sequence[Span]) -> bool:
    return all(other.end <= span.start or span.end <= other.start for other in others)
