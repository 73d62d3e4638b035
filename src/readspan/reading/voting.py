"""A majority vote between models, each of which answers as it would alone."""

import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from readspan.reading.backend import Backend, WindowedBackend
from readspan.reading.calibration import Calibration
from readspan.reading.decoding import Decoded, Span, decode
from readspan.scoring.metrics import compared_words
from readspan.text.windows import Windowing


@dataclass
class _Tally:
    """What the members say of one reply."""

    votes: int = 0
    confidence: float = 0.0  # The highest score from a member that votes for it.
    best_score: float = 0.0  # The highest from any member.
    total_score: float = 0.0
    place: tuple[int, int] = (0, 0)

    @property
    def standing(self) -> tuple[int, float, float]:
        return self.votes, self.confidence, self.total_score

    def add_vote(self, score: float) -> None:
        self.votes += 1
        self.confidence = max(self.confidence, score)


@dataclass(frozen=True)
class Vote:
    """A tie goes to the most confident member. Answers are the same if exact match says so."""

    members: Sequence[tuple[WindowedBackend, Calibration]]

    @property
    def windowing(self) -> Windowing:
        return Windowing.shared_by([backend.windowing for backend, _ in self.members])

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        if windowing == self.windowing:
            return self
        members = [(b.adjusted(windowing, whole_words=whole_words), c) for b, c in self.members]
        return replace(self, members=members)

    def decode(self, question: str, context: str, top_k: int) -> Decoded:
        """Rank spans by their votes. A span's probability is the mean of the members' scores."""
        tallies: dict[tuple[str, ...], _Tally] = defaultdict(_Tally)
        abstentions, answerable, windows = _Tally(), 0.0, 0
        runners_up: list[Span] = []
        for backend, calibration in self.members:
            decoded = find_spans(backend, question, context, top_k)
            if not decoded.spans:
                return decoded
            (score, *scores), no_answer = calibration.apply(decoded)
            answerable, windows = answerable + 1 - no_answer, max(windows, decoded.windows)
            best, *others = decoded.spans
            tally = tallies[tuple(compared_words(context[best.start : best.end]))]
            tally.total_score += score
            if score >= tally.best_score:
                tally.best_score, tally.place = score, (best.start, best.end)
            if calibration.is_answered(decoded):
                tally.add_vote(score)
            else:
                abstentions.add_vote(no_answer)
            runners_up += [
                Span(span.start, span.end, self._log_mean(other))
                for span, other in zip(others, scores, strict=True)
            ]
        ranked = sorted(tallies.values(), key=lambda tally: tally.standing, reverse=True)
        runners_up.sort(key=lambda span: -span.log_probability)
        spans: list[Span] = []
        for span in [*(Span(*t.place, self._log_mean(t.total_score)) for t in ranked), *runners_up]:
            if len(spans) < top_k and all(
                s.end <= span.start or span.end <= s.start for s in spans
            ):
                spans.append(span)
        has_won = ranked[0].standing > abstentions.standing
        return Decoded(spans, self._log_mean(answerable), windows, has_won)

    def _log_mean(self, total: float) -> float:
        return math.log(total / len(self.members) + sys.float_info.min)


def find_spans(source: Backend | Vote, question: str, context: str, top_k: int) -> Decoded:
    if isinstance(source, Vote):
        return source.decode(question, context, top_k)
    return decode(source.read(question, context), source.longest_span, top_k)
