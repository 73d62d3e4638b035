"""Train several recipes, each in a process of its own, a few at a time."""

import multiprocessing
import signal
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from readspan.errors import ReadspanError
from readspan.parallel.processes import end_with_parent
from readspan.parallel.threads import count_cores
from readspan.training.job import Job

LOG = "train.log"


def train_all(jobs: Mapping[str, Job], at_once: int, notify: Callable[[str], None]) -> None:
    """Finish every run. The first failure stops the others, whose checkpoints stay."""
    context, waiting = multiprocessing.get_context("spawn"), list(jobs.items())
    running: dict[Connection, tuple[str, BaseProcess]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                name, job = waiting.pop(0)
                threads = job.recipe.threads or max(count_cores() // at_once, 1)
                job = replace(job, recipe=replace(job.recipe, threads=threads))
                notify(
                    f"{name}: its progress is in {job.out / LOG}." if at_once > 1 else f"{name}:"
                )
                receiver, sender = context.Pipe(duplex=False)
                process = context.Process(target=_train, args=(job, at_once > 1, sender))
                process.start()
                sender.close()
                running[receiver] = name, process
            ready = wait(list(running))
            for receiver in [each for each in running if each in ready]:
                _collect(receiver, *running.pop(receiver))
    finally:
        for _, other in running.values():
            other.terminate()
            other.join()


def _collect(receiver: Connection, name: str, process: BaseProcess) -> None:
    try:
        failure = receiver.recv()
    except EOFError:
        process.join()
        raise ReadspanError(
            f"The run of {name} ended with status {process.exitcode}. If memory ran out, lower "
            "--jobs. The same command resumes it."
        ) from None
    process.join()
    if failure:
        raise failure


def _train(job: Job, to_file: bool, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends this.
    end_with_parent()  # Otherwise it would go on training after its command was killed.

    from readspan.training.monitor import plain_console
    from readspan.training.run import train

    try:
        job.out.mkdir(parents=True, exist_ok=True)
        with (job.out / LOG).open("a", encoding="utf-8") if to_file else nullcontext() as log:
            train(job, plain_console(log))
        sender.send(None)
    except (ReadspanError, OSError) as error:
        sender.send(error)
