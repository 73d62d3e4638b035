"""Show a run as it goes: a progress bar, lines for a log file, and TensorBoard."""

import math
from datetime import timedelta
from pathlib import Path
from typing import TextIO

import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from torch import Tensor

from readspan.errors import ReadspanError
from readspan.training.events import EventFile
from readspan.training.schedule import Position

_STEPS_A_POINT = 50
_SECONDS_A_LINE = 60


def plain_console(file: TextIO | None = None) -> Console:
    """Write to standard error, or to `file`, and take nothing in a message for markup."""
    return Console(file=file, stderr=True, markup=False, highlight=False, soft_wrap=True)


class Monitor:
    """TensorBoard's steps count examples seen, so that runs of any batch size compare."""

    def __init__(self, logs: Path, console: Console, batch_size: int, start: Position) -> None:
        self._console, self._batch_size = console, batch_size
        # Points that a killed run wrote after its last checkpoint are dropped.
        self._events = EventFile(logs, start.step * batch_size + 1)
        self.bar = Progress(
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.description}"),
            console=console,
            refresh_per_second=2,
            disable=not console.is_terminal,
        )
        self._task = self.bar.add_task("", total=1.0)
        self._losses: list[dict[str, Tensor]] = []
        self._rate, self._loss = 0.0, math.nan
        self._next_line = 0.0

    def stepped(self, step: int, losses: dict[str, Tensor], rate: float) -> None:
        """Keep a step's losses where they are: reading one makes a GPU wait."""
        self._losses.append(losses)
        self._rate = rate
        if step % _STEPS_A_POINT == 0:
            self._write_point(step)
        elif math.isnan(self._loss):  # Until the first point, the first step's loss is shown.
            self._loss = self.check_finite()["total"]

    def check_finite(self) -> dict[str, float]:
        """Give the mean losses since the last point."""
        names = self._losses[0] if self._losses else {}
        means = {n: torch.stack([each[n] for each in self._losses]).mean().item() for n in names}
        if not all(map(math.isfinite, means.values())):
            raise ReadspanError("Training diverged. Start again with a lower learning_rate.")
        return means

    def show(self, position: Position, progress: float) -> None:
        if progress == 1:
            self._write_point(position.step)
        left = timedelta(seconds=round(position.seconds * (1 - progress) / progress))
        status = (
            f"step {position.step:,}, loss {self._loss:.2f}, "
            f"{position.step * self._batch_size / position.seconds:.0f} examples/s, {left} left"
        )
        self.bar.update(self._task, completed=progress, description=status)
        if not self._console.is_terminal and (position.seconds >= self._next_line or progress == 1):
            self._console.print(f"{progress:4.0%} {status}")
            self._next_line = position.seconds + _SECONDS_A_LINE

    def _write_point(self, step: int) -> None:
        if means := self.check_finite():
            scalars = {f"loss/{name}": mean for name, mean in means.items()}
            self._events.add(scalars | {"learning_rate": self._rate}, step * self._batch_size)
            self._loss, self._losses = means["total"], []

    def evaluated(self, position: Position, scores: dict[str, float]) -> dict[str, float]:
        """Show the scores, and give them as a point of the run's curve."""
        seen = position.step * self._batch_size
        self._events.add({f"dev/{name}": score for name, score in scores.items()}, seen)
        listed = ", ".join(f"{name} {score:.1f}" for name, score in scores.items())
        if scores:
            self._console.print(f"Step {position.step:,} on a sample of dev: {listed}")
        return {k: round(v, 3) for k, v in {"examples": seen, "loss": self._loss, **scores}.items()}
