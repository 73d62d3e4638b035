"""Share a stream of questions between the cores, keeping their order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache, partial
from itertools import islice
from typing import TypeVar

from readspan.parallel.turns import StoppedError, between_steps

Item = TypeVar("Item")
Result = TypeVar("Result")

# A thread's share at a time: enough to make handing it over cheap, and little enough to stay lazy.
# Chunks grow from the first size to the second, so that a few items are shared out too.
_FIRST_CHUNK, _LARGEST_CHUNK = 4, 32
_CHUNK_CHARACTERS = 50_000
# A fifth of a question's time holds the interpreter's lock, so more threads would only wait.
_MOST_THREADS = 6
_SECONDS_A_TICK = 0.2


@cache
def count_cores() -> int:
    """Count those that this process may use, by its affinity and its container's limit."""
    import loky  # Takes 30 ms, which a question that needs no threads is spared.

    return int(loky.cpu_count())


def map_as_finished(
    work: Callable[[Item], Result], items: Iterable[Item], tick: Callable[[], None] = lambda: None
) -> Iterator[Result]:
    """Keep a thread busy for each core, and give each result as soon as it is there.

    While no result comes, `tick` is called a few times a second, in the caller's thread.
    """
    threads, waiting = count_cores(), iter(items)
    pool = ThreadPoolExecutor(threads, "readspan")
    try:
        # One more waits, so that no thread is idle while the caller deals with a result.
        pending = {pool.submit(work, item) for item in islice(waiting, threads + 1)}
        while pending:
            done, pending = wait(pending, _SECONDS_A_TICK, FIRST_COMPLETED)
            if not done:
                tick()
            pending |= {pool.submit(work, item) for item in islice(waiting, len(done))}
            yield from (future.result() for future in done)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def map_at_once(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For a few items that each take long, and let go of the interpreter's lock."""
    with ThreadPoolExecutor(min(count_cores(), _MOST_THREADS), "readspan") as pool:
        return list(pool.map(work, items))


def in_halves(
    work: Callable[[Sequence[Item]], Iterable[Result]], items: Sequence[Item]
) -> list[Result]:
    """Offer half of a few short items to a thread that is kept waiting. Starting one costs more."""
    first, second = items[: len(items) // 2], items[len(items) // 2 :]
    if not first or os.environ.get("OMP_NUM_THREADS") == "1":
        return list(work(items))
    try:
        offer = _helper(os.getpid()).submit(lambda: list(work(first)))
    except RuntimeError:  # The main thread has ended, or no thread can be started.
        return list(work(items))
    results = list(work(second))
    return [*(work(first) if offer.cancel() else offer.result()), *results]


@cache
def _helper(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it needs its own."""
    return ThreadPoolExecutor(1, "readspan")


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], characters: Callable[[Item], int]
) -> Iterator[Result]:
    """Like `map`, reading a few chunks ahead. An error comes after the results before it."""
    return map_chunks(partial(map, work), items, characters)


def map_chunks(
    work: Callable[[list[Item]], Iterable[Result]],
    items: Iterable[Item],
    characters: Callable[[Item], int],
) -> Iterator[Result]:
    """As `map_in_order`, for work that takes a chunk of items and yields each one's result."""
    threads, stopped = min(count_cores(), _MOST_THREADS), threading.Event()

    def check_wanted() -> None:
        if stopped.is_set():  # Python waits for its threads before it exits.
            raise StoppedError

    def work_through(
        chunk: list[Item], failure: Exception | None
    ) -> tuple[list[Result], Exception | None]:
        results = []
        try:
            with between_steps(check_wanted):
                for result in work(chunk):
                    results.append(result)
        except Exception as error:
            return results, error
        return results, failure

    pending: deque[Future[tuple[list[Result], Exception | None]]] = deque()

    def finish(down_to: int) -> Iterator[Result]:
        while len(pending) > down_to:
            results, error = pending.popleft().result()
            yield from results
            if error:
                raise error

    pool = ThreadPoolExecutor(threads, "readspan")
    try:
        for chunk, failure in _chunks(items, characters):
            pending.append(pool.submit(work_through, chunk, failure))
            yield from finish(down_to=2 * threads)
        yield from finish(down_to=0)
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _chunks(
    items: Iterable[Item], characters: Callable[[Item], int]
) -> Iterator[tuple[list[Item], Exception | None]]:
    """Yield chunks; the last comes with the error that ended `items`, if one did."""
    chunk: list[Item] = []
    size, room = 0, _FIRST_CHUNK
    try:
        for item in items:
            size += characters(item)
            chunk.append(item)
            if len(chunk) == room or size >= _CHUNK_CHARACTERS:
                yield chunk, None
                chunk, size, room = [], 0, min(room + 1, _LARGEST_CHUNK)
    except Exception as error:
        yield chunk, error
    else:
        yield chunk, None
