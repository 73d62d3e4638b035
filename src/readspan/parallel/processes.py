"""Run a function in another process, so that a parser that crashes or hangs loses one file.

These are plain subprocesses. Those of `multiprocessing` would run the caller's script again, and
one crash would fail every file in its pool.
"""

import contextlib
import gc
import math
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
from typing import Any, BinaryIO, ParamSpec, TypeVar

from readspan.errors import UnreadableError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MOST_SECONDS = 300
MOST_MEMORY = 3_000_000_000
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import _serve; _serve()"
OUT_OF_MEMORY = "too large unpacked: reading it ran out of memory"
# With this environment variable set, a parser writes nothing of a file to the user's cache.
KEEP_NOTHING = "READSPAN_KEEP_NOTHING"
_MAY_PASS = "Another try may succeed"
# What a process sends to its parent begins with one of these.
_RESULT, _ERROR, _STEPS = range(3)
_replies: BinaryIO | None = None  # Only the processes that are started here have this.


def passing_error(reason: str) -> UnreadableError:
    """Make the error for a failure that a file's bytes do not decide, and so is never cached."""
    return UnreadableError(f"{reason}. {_MAY_PASS}")


def may_pass(problem: str) -> bool:
    """Whether a file's reason or warning tells of such a failure."""
    return _MAY_PASS in problem


def report_steps(*, done: int = 0, planned: int = 0) -> None:
    """Tell the parent, if there is one, of steps in a long call. Its time limit starts again."""
    _send(_STEPS, (done, planned))


class Processes:
    """Starts a process for each thread that calls at once, and keeps it for later calls.

    `seconds` is the limit for a call, or for each step of a call that reports steps. Those are
    scanned pages, and `steps` counts the done and the planned of all calls so far.
    """

    def __init__(
        self,
        seconds: float = MOST_SECONDS,
        most_steps: float = math.inf,
        *,
        keeps_nothing: bool = False,
    ) -> None:
        self._seconds, self._most_steps = seconds, most_steps
        # There is a process for each core, so each keeps to one thread where it can.
        self._variables = {"OMP_NUM_THREADS": "1"} | ({KEEP_NOTHING: "1"} if keeps_nothing else {})
        self.steps, self._counting = (0, 0), threading.Lock()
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
            try:
                kind, reply = self._exchange(process, (function, args, kwargs))
            except BaseException as error:
                self._end(process)
                if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                    continue
                raise
            self._idle.put(process)
            if kind == _ERROR:
                raise reply
            return reply  # type: ignore[no-any-return]
        raise passing_error("damaged or too large unpacked: it crashed its parser")

    def close(self) -> None:
        """End every process, and with it any call in hand."""
        self._is_closed = True
        for process in list(self._running):
            process.kill()
        with contextlib.suppress(Empty):
            while True:
                self._end(self._idle.get_nowait())

    def _exchange(self, process: "subprocess.Popen[bytes]", call: object) -> tuple[int, Any]:
        assert process.stdin
        assert process.stdout
        left = 0
        try:
            with self._time_limit(process):
                pickle.dump(call, process.stdin)
                process.stdin.flush()
                kind, reply = pickle.load(process.stdout)
            while kind == _STEPS:
                left += reply[1] - reply[0]
                if self._count(*reply) > self._most_steps:
                    raise UnreadableError(
                        f"too long: the limit here is {self._most_steps} scanned pages"
                    )
                with self._time_limit(process):
                    kind, reply = pickle.load(process.stdout)
            return kind, reply
        finally:
            self._count(0, -left)

    def _count(self, done: int, planned: int) -> int:
        with self._counting:
            self.steps = self.steps[0] + done, self.steps[1] + planned
            return self.steps[1]

    @contextlib.contextmanager
    def _time_limit(self, process: "subprocess.Popen[bytes]") -> Iterator[None]:
        timer = threading.Timer(self._seconds, process.kill)
        timer.daemon = True
        timer.start()
        try:
            yield
        except Exception:
            if timer.finished.wait(0.05):
                raise passing_error(f"too slow: not read in {self._seconds:g} s") from None
            raise
        finally:
            timer.cancel()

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
            env=os.environ | self._variables,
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
    global _replies
    end_with_parent(sys.argv[1])
    gc.set_threshold(20_000)  # A document makes many objects, and hardly any cycles.
    _replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a parser prints must not pass for a reply.
    while True:
        function, args, kwargs = pickle.load(sys.stdin.buffer)
        try:
            _send(_RESULT, function(*args, **kwargs))
        except MemoryError:
            _send(_ERROR, passing_error(OUT_OF_MEMORY))
        except Exception as error:
            _send(_ERROR, error)


def _send(kind: int, reply: object) -> None:
    if _replies:
        _replies.write(pickle.dumps((kind, reply)))
        _replies.flush()
