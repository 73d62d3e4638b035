"""The OCR result of a page, cached under the checksum of its file."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from readspan.files import write_atomically
from readspan.parallel.processes import KEEP_NOTHING

# Part of each file's name. Raise it with any change to these classes or to what is recognised.
SCAN_FORMAT = 1
_SECONDS_KEPT = 365 * 24 * 3600

Pixels = NDArray[np.uint8]  # (height, width, RGB)


class ScannedWord(NamedTuple):
    text: str
    left: float
    right: float
    sureness: float  # The probability of its least likely character.


class ScannedLine(NamedTuple):
    words: list[ScannedWord]
    baseline: float
    size: float
    weight: float  # The thickness of its strokes, as a share of its size.


@dataclass(frozen=True)
class Scan:
    """Places are in pixels right and down from the picture's middle, once its text is level."""

    width: int
    height: int
    angle: float  # Of the text in the picture, in radians clockwise.
    lines: list[ScannedLine]


def kept_scan(key: str, page: int) -> Scan | None:
    # A cache that is absent or damaged only costs time. RuntimeError means no home folder.
    with suppress(OSError, RuntimeError, ValueError, msgspec.DecodeError):
        scan = msgspec.json.decode((file := _file(key, page)).read_bytes(), type=Scan)
        with suppress(OSError):
            os.utime(file)
        return scan
    return None


def keep_scan(key: str, page: int, scan: Scan) -> None:
    if KEEP_NOTHING not in os.environ:
        with suppress(OSError, RuntimeError):
            file = _file(key, page)
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds private text.
            write_atomically(file, msgspec.json.encode(scan))
            _forget_unused(file.parent)


def _file(key: str, page: int) -> Path:
    folder = user_cache_path("readspan", appauthor=False) / "scans"
    return folder / f"{SCAN_FORMAT}-{key}-{page}.json"


@cache  # Once in a process is enough.
def _forget_unused(folder: Path) -> None:
    for file in folder.iterdir():
        if file.stat().st_mtime < time.time() - _SECONDS_KEPT:
            file.unlink(missing_ok=True)
