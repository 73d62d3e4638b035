"""Share work between the workers of a Dask cluster."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from readspan.errors import ReadspanError, require_extra
from readspan.reading.answer import Answer
from readspan.reading.choice import ReaderChoice

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 300
_PAIRS_A_TASK = 64


def map_on_cluster(
    address: str, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Give results as they finish. Dask runs a lost worker's tasks again on the others."""
    require_extra("cluster", "--scheduler", "distributed")
    import distributed

    dask: Any = distributed
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Each failure is raised as well.
    try:
        client = dask.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReadspanError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    waiting = iter(items)
    try:
        with client, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
            running = dask.as_completed(loop=client.loop)
            while True:
                # Enough in hand to keep every thread busy, however many workers there are by now.
                room = 3 * max(sum(client.nthreads().values()), 1) - running.count()
                # Bound to the function, since Dask would search an argument for tasks of its own.
                for item in islice(waiting, max(room, 0)):
                    running.add(client.submit(partial(work, item), pure=False))
                if running.is_empty():
                    return
                for future in running.next_batch():
                    yield future.result()
    except (OSError, dask.KilledWorker, dask.CancelledError) as error:
        raise ReadspanError(f"The cluster at {address} failed: {error}") from error


def answer_on_cluster(
    address: str, choice: ReaderChoice, pairs: Sequence[tuple[str, str]]
) -> Iterator[Answer]:
    """Like `Reader.answer_many`."""
    tasks = ((at, pairs[at : at + _PAIRS_A_TASK]) for at in range(0, len(pairs), _PAIRS_A_TASK))
    early: dict[int, list[Answer]] = {}
    due = 0
    for at, answers in map_on_cluster(address, partial(_answer, choice), tasks):
        early[at] = answers
        while due in early:
            yield from early.pop(due)
            due += _PAIRS_A_TASK


def _answer(
    choice: ReaderChoice, task: tuple[int, Sequence[tuple[str, str]]]
) -> tuple[int, list[Answer]]:
    reader = choice.load()
    return task[0], [reader.answer(*pair) for pair in task[1]]
