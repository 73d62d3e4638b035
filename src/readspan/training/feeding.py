"""Make the next few batches in other processes while the network learns from this one."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager

from readspan.parallel.processes import end_with_parent
from readspan.training.batches import POOL_BATCHES
from readspan.training.collation import Arrays
from readspan.training.schedule import Budget, Position

# From a step, and the progress at its pool's start.
Make = Callable[[int, float], Arrays]

_AHEAD = 3  # Batches for each worker.
_inherited: list[Make] = []


@contextmanager
def feeding(make: Make, budget: Budget, workers: int) -> Iterator[Callable[[Position], Arrays]]:
    """In a budget of steps, the batches are the same with any number of workers."""
    if not workers or "fork" not in multiprocessing.get_all_start_methods():
        yield lambda position: make(position.step, position.pool_progress)
        return
    waiting: dict[int, Future[Arrays]] = {}
    progress_of: dict[int, float] = {}

    def arrays_at(position: Position) -> Arrays:
        progress_of.setdefault(position.step // POOL_BATCHES, position.pool_progress)
        for step in range(position.step, position.step + _AHEAD * workers):
            if step not in waiting:
                expected = budget.progress(Position(step, position.seconds))
                progress = progress_of.setdefault(step // POOL_BATCHES, expected)
                waiting[step] = pool.submit(_make, step, progress)
        return waiting.pop(position.step).result()

    # Forked, so that they share the items rather than each receiving a copy.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (make,))
    try:
        yield arrays_at
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(make: Make) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends this.
    end_with_parent()
    _inherited.append(make)


def _make(step: int, pool_progress: float) -> Arrays:
    return _inherited[0](step, pool_progress)
