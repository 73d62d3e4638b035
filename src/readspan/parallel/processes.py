"""Run a function in another process, so that a parser that crashes or hangs loses one file.

These are plain subprocesses. Those of `multiprocessing` would run the caller's script again, and
one crash would fail every file in its pool.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import ParamSpec, TypeVar

from readspan.errors import UnreadableError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MOST_SECONDS = 300
MOST_MEMORY = 3_000_000_000
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import _serve; _serve()"


class Processes:
    """Starts a process for each thread that calls at once, and keeps it for later calls."""

    def __init__(self, seconds: float = MOST_SECONDS) -> None:
        self._seconds = seconds
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False

    def call(
        self,
        function: Callable[Arguments, Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Give the function's result or raise its error; a crash is an `UnreadableError`."""
        # A process can also be killed from outside, so the file gets a second chance in a new one.
        for process in self._attempts():
            assert process.stdin
            assert process.stdout
            timer = threading.Timer(self._seconds, process.kill)
            timer.daemon = True
            timer.start()
            try:
                pickle.dump((function, args, kwargs), process.stdin)
                process.stdin.flush()
                result, error = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._end(process)
                if timer.finished.wait(0.05):
                    raise UnreadableError(f"too slow: not read in {self._seconds:g} s") from None
                continue
            finally:
                timer.cancel()
            self._idle.put(process)
            if error:
                raise error
            return result  # type: ignore[no-any-return]
        raise UnreadableError("damaged or too large unpacked: it crashed its parser")

    def close(self) -> None:
        """End every process, and with it any call in hand."""
        self._is_closed = True
        for process in list(self._running):
            process.kill()
        with contextlib.suppress(Empty):
            while True:
                self._end(self._idle.get_nowait())

    def _attempts(self) -> Iterator["subprocess.Popen[bytes]"]:
        try:
            first = self._idle.get_nowait()
        except Empty:
            first = self._start()
        yield first
        yield self._start()

    def _start(self) -> "subprocess.Popen[bytes]":
        if self._is_closed:
            raise InterruptedError("Reading was stopped.")
        lifeline = [_lifeline()] if sys.platform == "linux" else []
        process = subprocess.Popen(
            [sys.executable, "-c", _START, "".join(map(str, lifeline)), *sys.path],
            pass_fds=lifeline,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OMP_NUM_THREADS": "1"},  # There is a process for each core.
            start_new_session=True,  # Ctrl-C is for the parent: here it would look like a crash.
        )
        self._running.add(process)
        return process

    def _end(self, process: "subprocess.Popen[bytes]") -> None:
        self._running.discard(process)
        with contextlib.suppress(OSError), process:
            process.kill()


@contextlib.contextmanager
def bounded_memory() -> Iterator[None]:
    """On Linux, let the whole process grow only so much. For the processes started here."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (used + MOST_MEMORY, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


@cache
def _lifeline() -> int:
    """Give the reading end of a pipe that this process holds open until it ends."""
    return os.pipe()[0]


def end_with_parent(lifeline: str = "") -> None:
    if lifeline and sys.platform == "linux":
        import fcntl

        # The pipe's closing raises SIGIO, which ends even a parser that is deep in compiled code.
        own = os.open(f"/proc/self/fd/{lifeline}", os.O_RDONLY | os.O_NONBLOCK)
        fcntl.fcntl(own, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(own, fcntl.F_SETFL, os.O_ASYNC)

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()


def _serve() -> None:
    """Answer calls until the parent closes the pipe, or dies."""
    end_with_parent(sys.argv[1])
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a parser prints must not pass for a reply.
    while True:
        function, args, kwargs = pickle.load(sys.stdin.buffer)
        try:
            replies.write(pickle.dumps((function(*args, **kwargs), None)))
        except Exception as error:
            replies.write(pickle.dumps((None, error)))
        replies.flush()
