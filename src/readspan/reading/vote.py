"""A majority vote between models, each of which answers as it would alone."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from readspan.reading.calibration import Abstention, Calibration
from readspan.reading.finder import Finder, Found, Span
from readspan.text.blocks import Context
from readspan.text.comparing import compared_words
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

    members: Sequence[tuple[Finder, Calibration]]

    @property
    def windowing(self) -> Windowing:
        return Windowing.shared_by([finder.windowing for finder, _ in self.members])

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        is_same = windowing == self.windowing  # Then each member keeps its own.
        members = [
            (
                finder.adjusted(
                    finder.windowing if is_same else windowing, whole_words=whole_words
                ),
                c,
            )
            for finder, c in self.members
        ]
        return replace(self, members=members)

    def find(self, question: str, context: Context, top_k: int) -> Found:
        """Rank spans by their votes. A span's probability is the mean of the members' scores."""
        tallies: dict[tuple[str, ...], _Tally] = defaultdict(_Tally)
        abstentions, answerable, windows = _Tally(), 0.0, 0
        runners_up: list[Span] = []
        for finder, calibration in self.members:
            found = finder.find(question, context, top_k)
            if not found.spans:
                return found
            (score, *scores), no_answer = calibration.apply(found)
            answerable, windows = answerable + 1 - no_answer, max(windows, found.windows)
            best, *others = found.spans
            tally = tallies[tuple(compared_words(context.text[best.start : best.end]))]
            tally.total_score += score
            if score >= tally.best_score:
                tally.best_score, tally.place = score, (best.start, best.end)
            if Abstention(calibration.threshold).gives(score, no_answer, found.beats_null):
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
        return Found(spans, self._log_mean(answerable), windows, has_won)

    def find_each(self, pairs: Sequence[tuple[str, Context]], top_k: int) -> Iterator[Found]:
        return (self.find(question, context, top_k) for question, context in pairs)

    def _log_mean(self, total: float) -> float:
        return math.log(total / len(self.members) + sys.float_info.min)
