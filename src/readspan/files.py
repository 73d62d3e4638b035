"""Read and write files so that a failure names the file and leaves the earlier one whole."""

import gzip
import json
import math
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from readspan.errors import ReadspanError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# A spreadsheet would run a CSV cell that starts like this.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def without_formula(cell: str) -> str:
    return "'" + cell if FORMULA.match(cell) else cell


def decode_text(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, keeping line ends and dropping a byte order mark."""
    import charset_normalizer  # Slow to import, and most questions come with their text.

    valid = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Not its best guess, which can be Windows-1252 for UTF-8 that mixes scripts.
    found = min(valid, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if found is None or "\0" in str(found):
        raise ReadspanError(f"{name} is not plain text in UTF-8, UTF-16 or Windows-1252.")
    return str(found)


def printable(text: str) -> str:
    """Escape the bytes of a file's name that are not UTF-8, which nothing could store or show."""
    return text.encode(errors="backslashreplace").decode()


def read_text(path: Path) -> str:
    """Read a text file, gzipped if its name ends in `.gz`."""
    data = path.read_bytes()
    try:
        data = gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ReadspanError(f"{path} is not a whole gzip file: {error}.") from error
    return decode_text(data, str(path))


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReadspanError(f"{path} is not valid JSON: {error}.") from error


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, (json.dumps(value, indent=2) + "\n").encode())


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Replace `path` in one step, so that a killed process leaves the old file or the new.

    `outputs` keeps two runs from doing so at once.
    """
    if path.exists() and not path.is_file():  # A pipe or a device is written to, not replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
