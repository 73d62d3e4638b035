"""How far a run has come, and the learning rate there."""

from dataclasses import dataclass

from readspan.training.recipe import Recipe


@dataclass
class Position:
    step: int = 0
    seconds: float = 0.0
    pool_progress: float = 0.0  # The progress when the current pool of batches was drawn.


@dataclass(frozen=True)
class Budget:
    """A run ends after `steps` or, without them, after `minutes` of training."""

    steps: int | None = None
    minutes: float | None = None

    def progress(self, position: Position) -> float:
        """Rise from 0 to 1."""
        if self.steps is not None:
            return min(position.step / self.steps, 1.0)
        assert self.minutes is not None
        return min(position.seconds / (60 * self.minutes), 1.0)


def learning_rate(recipe: Recipe, step: int, progress: float) -> float:
    """Warm up, hold, then fall linearly to zero at the budget's end."""
    warmed = min((step + 1) / max(recipe.warmup_steps, 1), 1.0)
    left = min((1 - progress) / recipe.decay_share, 1.0) if recipe.decay_share else 1.0
    return recipe.learning_rate * warmed * left
