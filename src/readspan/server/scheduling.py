"""Share the cores between requests: short ones pass long ones, and abandoned ones stop."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from readspan.parallel.threads import count_cores
from readspan.parallel.turns import StoppedError, between_steps

Result = TypeVar("Result")
Shared = TypeVar("Shared")

# A request that has had this much processor time is a long one, and takes turns of this length.
_TURN_SECONDS = 0.03


class _Lane:
    """Lets a few threads run at once, in the order in which they came."""

    def __init__(self, places: int) -> None:
        self._free, self._lock = places, threading.Lock()
        self._waiting: deque[threading.Event] = deque()

    def enter(self) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            self._waiting.append(turn := threading.Event())
        turn.wait()

    def leave(self) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.popleft().set()
            else:
                self._free += 1


class Scheduler:
    def __init__(self, most_requests: int) -> None:
        self._pool = ThreadPoolExecutor(most_requests, "readspan")
        self._in_order = ThreadPoolExecutor(1, "readspan")
        self._short, self._long = _Lane(count_cores() + 1), _Lane(count_cores())

    async def run(self, work: Callable[[], Result]) -> Result:
        return await self._submit(self._pool, lambda: work)

    async def run_on(self, get: Callable[[], Shared], work: Callable[[Shared], Result]) -> Result:
        """Work on something that serves one request at a time, and may be slow to get.

        These requests queue for one thread, and hold no place in a lane until they have it.
        """
        return await self._submit(self._in_order, lambda: partial(work, get()))

    async def _submit(self, pool: Executor, prepare: Callable[[], Callable[[], Result]]) -> Result:
        """Do the work that `prepare` gives. If cancelled, it stops at its next checkpoint."""
        abandoned = threading.Event()
        try:
            done = pool.submit(lambda: self._in_turns(prepare(), abandoned))
            return await asyncio.wrap_future(done)
        finally:
            abandoned.set()

    def _in_turns(self, work: Callable[[], Result], abandoned: threading.Event) -> Result:
        lane, since = self._short, time.thread_time()

        def give_way() -> None:
            nonlocal lane, since
            if time.thread_time() - since > _TURN_SECONDS and not abandoned.is_set():
                lane.leave()
                (lane := self._long).enter()
                since = time.thread_time()
            if abandoned.is_set():
                raise StoppedError

        lane.enter()
        try:
            with between_steps(give_way):
                give_way()
                return work()
        finally:
            lane.leave()
