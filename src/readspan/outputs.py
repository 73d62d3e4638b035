"""Claim a command's outputs before its work: each can be written, and no other run has it."""

import errno
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from readspan.errors import ReadspanError


@contextmanager
def claim_files(
    paths: Iterable[Path | None],
    sources: Iterable[Path],
    own: Callable[[bytes], bool] | None = None,
) -> Iterator[None]:
    """Refuse an output that is a source, or that would replace a file of the user's.

    `own` tells an earlier output of the command by its bytes. Without it, the caller must check.
    """
    taken = {os.path.realpath(source) for source in sources}
    with ExitStack() as stack:
        for path in filter(None, paths):
            real = _followed(path)
            if path.is_dir():
                raise ReadspanError(f"{path} is a folder. Name a file to write.")
            if str(real) in taken:
                raise ReadspanError(f"{path} is named twice. Give each output a file of its own.")
            if path.exists() and not os.access(path, os.W_OK):
                raise ReadspanError(f"Cannot write {path}: it is read-only.")
            if own and path.is_file() and (data := path.read_bytes()) and not own(data):
                raise not_own(path)
            taken.add(str(real))
            if path.is_file() or not path.exists():  # A pipe or a device needs no lock.
                stack.enter_context(_locked(real.with_name(f".{real.name}.lock"), path))
        yield


@contextmanager
def claim_folder(folder: Path) -> Iterator[None]:
    with _locked(_followed(folder) / ".lock", folder):
        yield


def not_own(path: Path) -> ReadspanError:
    return ReadspanError(
        f"{path} exists, and is not an earlier output of this command. "
        "Name another file, or delete that one first."
    )


def is_predictions(data: bytes) -> bool:
    if data.startswith(b"Id,Predicted\r\n"):
        return True
    saved = _as_written(data, indent=2)
    kinds = set(map(type, saved.values())) if isinstance(saved, dict) else None
    return kinds in (set(), {str}, {float})


def is_converted(data: bytes) -> bool:
    if re.match(rb'{\n  "version": "v2.0",\n  "data": \[', data):
        return _as_written(data, indent=2) is not None
    rows = (_as_written(line, indent=None) for line in data.splitlines(keepends=True))
    names = ["id", "title", "context", "question", "answers"]
    return all(isinstance(row, dict) and list(row) == names for row in rows)


def is_vectors(data: bytes) -> bool:
    header = data[8 : 8 + int.from_bytes(data[:8], "little")][:1_000]
    return all(b'"%s":{"dtype"' % name in header for name in (b"format", b"words", b"codes"))


def is_report(data: bytes) -> bool:
    policy = b"content=\"default-src 'none'; style-src 'unsafe-inline'\""
    return data.startswith(b'<!doctype html>\n<html lang="en"><head>') and policy in data[:500]


def _as_written(data: bytes, indent: int | None) -> object:
    """Parse JSON only if it is, byte for byte, as readspan would have written it."""
    with suppress(ValueError, RecursionError):
        value = json.loads(data)
        if f"{json.dumps(value, indent=indent)}\n".encode() == data:
            return value
    return None


def _followed(path: Path) -> Path:
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise ReadspanError(f"Cannot write {path}: its links lead round in a loop.") from error
    return Path(os.path.realpath(path))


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
