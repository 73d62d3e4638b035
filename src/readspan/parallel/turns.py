"""Let long work be stopped, or give way to short work, between its steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_between_steps: ContextVar[Callable[[], None] | None] = ContextVar("between_steps", default=None)


class StoppedError(Exception):
    """Nobody is waiting for this work any more."""


def checkpoint() -> None:
    """Called by long work between its steps. It may wait there, or raise `StoppedError`."""
    if call := _between_steps.get():
        call()


@contextmanager
def between_steps(call: Callable[[], None]) -> Iterator[None]:
    """Have this thread's work make this call at each of its checkpoints."""
    token = _between_steps.set(call)
    try:
        yield
    finally:
        _between_steps.reset(token)
