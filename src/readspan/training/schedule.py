"""How far a run has come, and the learning rate there."""

import math
from dataclasses import dataclass, field

from readspan.errors import ReadspanError
from readspan.training.recipe import Recipe


@dataclass
class Position:
    step: int = 0
    seconds: float = 0.0
    pool_progress: float = 0.0  # The progress when the current pool of batches was drawn.
    evaluating: float = 0.0  # The part of `seconds` that was spent scoring dev.
    # At each evaluation so far: the examples seen, the loss, and the scores.
    curve: list[dict[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Budget:
    """A run ends after `steps` or, without them, after `minutes` on the clock."""

    steps: int | None = None
    minutes: float | None = None

    @classmethod
    def of(cls, steps: int | None, minutes: float | None) -> "Budget | None":
        if steps is not None and minutes is not None:
            raise ReadspanError("Give --steps or --minutes, not both.")
        if minutes is not None and not 0 < minutes < math.inf:
            raise ReadspanError(f"--minutes must be above 0, not {minutes}.")
        return cls(steps, minutes) if steps or minutes else None

    def progress(self, position: Position) -> float:
        """Rise from 0 to 1."""
        if self.steps is not None:
            return min(position.step / self.steps, 1.0)
        assert self.minutes is not None
        return min(position.seconds / (60 * self.minutes), 1.0)


def learning_rate(recipe: Recipe, step: int, progress: float) -> float:
    """Warm up, hold, then fall linearly to zero over the last `decay_share` of the budget."""
    scale = math.log if recipe.warmup == "log" else float
    warmed = scale(step + 1) / scale(recipe.warmup_steps) if step + 1 < recipe.warmup_steps else 1
    left = min((1 - progress) / recipe.decay_share, 1.0) if recipe.decay_share else 1.0
    return recipe.learning_rate * warmed * left
