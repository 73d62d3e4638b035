"""The training loop."""

import time
from collections.abc import Callable

import torch

from readspan.training.batches import POOL_BATCHES, Batch
from readspan.training.learner import Learner
from readspan.training.monitor import Monitor
from readspan.training.recipe import Recipe
from readspan.training.schedule import Budget, Position, learning_rate


def spend_budget(
    learner: Learner,
    recipe: Recipe,
    budget: Budget,
    position: Position,
    *,
    batch_at: Callable[[Position], Batch],
    evaluate: Callable[[], dict[str, float]],
    save: Callable[[], None],
    monitor: Monitor | None,
) -> None:
    """Advance `position` to the budget's end. The process with the monitor evaluates and saves."""
    origin, saved_at = time.perf_counter() - position.seconds, position.seconds
    group = learner.group
    while (before := budget.progress(position)) < 1:
        if position.step % POOL_BATCHES == 0:
            position.pool_progress = before
        # Dropout depends on the step alone, so a checkpoint needs no generator's state.
        torch.manual_seed(recipe.seed * 1_000_003 + position.step * group.size + group.rank)
        rate = learning_rate(recipe, position.step, before)
        losses = learner.step(batch_at(position), rate, position.step)
        position.step += 1
        position.seconds = group.as_the_first_has_it(time.perf_counter() - origin)
        if monitor is None:
            continue
        after = budget.progress(position)
        monitor.stepped(position, after, losses, rate)
        if int(after * recipe.evaluations) > int(before * recipe.evaluations):
            paused = time.perf_counter()
            learner.averaged.eval()
            position.curve.append(monitor.evaluated(position, evaluate()))
            learner.network.train()
            origin += time.perf_counter() - paused
        if after == 1 or position.seconds - saved_at >= recipe.checkpoint_seconds:
            save()
            saved_at = position.seconds
