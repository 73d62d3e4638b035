"""Share work between the workers of a Dask cluster."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from readspan.errors import ReadspanError, require_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 300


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
