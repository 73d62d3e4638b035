"""Progress and warnings, on standard error."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

Result = TypeVar("Result")

# Work that is over sooner than this shows no bar.
_SECONDS_UNSHOWN = 0.3
_SECONDS_A_LINE = 10


def one_line(text: str) -> str:
    """Put a user's text on one line, with nothing in it that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", re.sub(r"\s+", " ", text))


def warn(message: str) -> None:
    print(one_line(message), file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function of the work done and the total. A log file gets a line now and then."""
    shown_at = time.monotonic()
    advance: Callable[[int, int], None] | None = None

    def show(done: int, total: int) -> None:
        nonlocal shown_at, advance
        if not sys.stderr.isatty():
            if time.monotonic() - shown_at > _SECONDS_A_LINE:
                warn(f"{label}: {done:,} of {total:,}")
                shown_at = time.monotonic()
        elif advance or time.monotonic() - shown_at > _SECONDS_UNSHOWN:
            advance = advance or _start_bar(label, stack)
            advance(done, total)

    with ExitStack() as stack:
        yield show


def _start_bar(label: str, stack: ExitStack) -> Callable[[int, int], None]:
    # Imported here to keep it out of the start-up time of `ask`.
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
    task = bar.add_task(label)
    return lambda done, total: bar.update(task, completed=done, total=total)


def with_progress(label: str, results: Iterable[Result], total: int) -> list[Result]:
    """Collect the results of lazy work under a progress bar."""
    collected = []
    with progress_bar(label) as progress:
        for result in results:
            collected.append(result)
            progress(len(collected), total)
    return collected
