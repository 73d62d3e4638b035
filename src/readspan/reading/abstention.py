"""The one owner of the choice between a span and "no answer"."""

from dataclasses import dataclass

from readspan.errors import ReadspanError


@dataclass(frozen=True)
class Abstention:
    """A user's `min_score` comes first, and then the model's own rule.

    With a `threshold`, a span is given when its score less the probability of no answer is at
    least that. Without one, the finder's verdict stands: its null token's, or its vote's.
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
