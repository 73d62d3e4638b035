"""The training loop."""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from rich.console import Console

from readspan.training.batches import POOL_BATCHES, Batch
from readspan.training.checkpoint import CHECKPOINT, load_checkpoint, save_checkpoint
from readspan.training.job import Job
from readspan.training.learner import Learner
from readspan.training.monitor import Monitor
from readspan.training.schedule import Budget, Position, learning_rate

# Evaluation takes at most this share of a budget in minutes.
_EVALUATING = 0.1


@dataclass(frozen=True)
class Course:
    """A run's batches and its budget."""

    run: dict[str, Any]  # All that decides the weights, so that only the same command resumes it.
    budget: Budget
    questions: int
    batch_at: Callable[[Position], Batch]
    # Scores the averaged network on as many questions as it can in this many seconds.
    evaluate: Callable[[float], dict[str, float]] | None = None


def learn(job: Job, course: Course, learner: Learner, console: Console) -> dict[str, Any]:
    """Spend the budget, or what a checkpoint left of it. Give the record that the model keeps."""
    group, hardware, checkpoint = learner.group, learner.hardware, job.out / CHECKPOINT
    position = Position()
    if checkpoint.exists():
        position = load_checkpoint(checkpoint, course.run, learner)
        console.print(f"Resuming from step {position.step:,}.")
    machine = f"{group.size} × " * (group.size > 1) + hardware.describe()
    console.print(
        f"Training {sum(p.numel() for p in learner.network.parameters()):,} parameters on "
        f"{course.questions:,} questions ({machine})."
    )
    logs, batch_size = job.out / "logs", learner.recipe.batch_size
    monitor = Monitor(logs, console, batch_size, position) if group.is_first else None
    with monitor.bar if monitor else nullcontext():
        origin, saved_at = time.perf_counter() - position.seconds, position.seconds
        while (before := course.budget.progress(position)) < 1:
            losses, rate = _step(learner, course, position)
            if monitor:
                monitor.stepped(position.step, losses, rate)
                position.seconds = time.perf_counter() - origin
                _evaluate_if_due(learner, course, position, before, monitor)
            position.seconds = group.broadcast(time.perf_counter() - origin)
            after = course.budget.progress(position)
            if monitor:
                monitor.show(position, after)
                if after == 1 or position.seconds - saved_at >= learner.recipe.checkpoint_seconds:
                    monitor.check_finite()
                    save_checkpoint(checkpoint, course.run, learner, position)
                    saved_at = position.seconds
    return {
        "data": ", ".join(dict.fromkeys(path.name for path in job.train)),
        "questions": course.questions,
        "steps": position.step,
        "minutes": round(position.seconds / 60, 3),
        "hardware": machine,
        "peak_megabytes": hardware.peak_megabytes(),
        "run": course.run,
        "curve": position.curve,
    }


def _step(
    learner: Learner, course: Course, position: Position
) -> tuple[dict[str, torch.Tensor], float]:
    recipe, group, progress = learner.recipe, learner.group, course.budget.progress(position)
    if position.step % POOL_BATCHES == 0:
        position.pool_progress = progress
    # Dropout depends on the step alone, so a checkpoint needs no generator's state.
    torch.manual_seed(recipe.seed * 1_000_003 + position.step * group.size + group.rank)
    rate = learning_rate(recipe, position.step, progress)
    losses = learner.step(course.batch_at(position), rate, position.step)
    position.step += 1
    return losses, rate


def _evaluate_if_due(
    learner: Learner, course: Course, position: Position, before: float, monitor: Monitor
) -> None:
    """In a budget of minutes, leave out an evaluation that would take more than its share."""
    count, after = learner.recipe.evaluations, course.budget.progress(position)
    allowed = math.inf
    if minutes := course.budget.minutes:
        cost, whole = position.evaluating / max(len(position.curve), 1), 60 * minutes
        allowed = _EVALUATING * whole * after - position.evaluating
        if position.curve and allowed < cost:
            return
        # Each begins early enough to end on time.
        before, after = (min(progress + cost / whole, 1) for progress in (before, after))
    if course.evaluate and int(after * count) > int(before * count):
        began = time.perf_counter()
        learner.averaged.eval()
        position.curve.append(monitor.evaluated(position, course.evaluate(allowed)))
        learner.network.train()
        position.evaluating += time.perf_counter() - began
