"""Claim a command's outputs before its work: each can be written, and no other run has it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from readspan.errors import ReadspanError


@contextmanager
def claim_files(paths: Iterable[Path | None], sources: Iterable[Path]) -> Iterator[None]:
    """Also refuse outputs that would be lost, or would destroy a source."""
    taken = {source.resolve() for source in sources}
    with ExitStack() as stack:
        for path in filter(None, paths):
            real = path.resolve()
            if path.is_dir():
                raise ReadspanError(f"{path} is a folder. Name a file to write.")
            if real in taken:
                raise ReadspanError(f"{path} is named twice. Give each output a file of its own.")
            if path.exists() and not os.access(path, os.W_OK):
                raise ReadspanError(f"Cannot write {path}: it is read-only.")
            taken.add(real)
            if path.is_file() or not path.exists():  # A pipe or a device needs no lock.
                stack.enter_context(_locked(real.with_name(f".{real.name}.lock"), path))
        yield


@contextmanager
def claim_folder(folder: Path) -> Iterator[None]:
    with _locked(folder / ".lock", folder):
        yield


@contextmanager
def _locked(lock_file: Path, output: Path) -> Iterator[None]:
    """The system lets go of a killed run's lock. Folders made for nothing are taken away again."""
    import filelock  # Slow to import, and `ask` writes nothing.

    made = [folder for folder in lock_file.parents if not folder.exists()]
    lock = filelock.FileLock(lock_file, timeout=0)
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise ReadspanError(f"Another run is writing {output}. Wait for it to end.") from None
    except OSError as error:
        raise ReadspanError(f"Cannot write {output}: {error.strerror}.") from error
    try:
        yield
    finally:
        with suppress(OSError):
            lock_file.unlink()
        lock.release()
        with suppress(OSError):
            for folder in made:
                folder.rmdir()
