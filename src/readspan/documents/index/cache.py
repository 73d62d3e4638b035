"""Where indexes are kept: in the user's cache folder, one for each set of paths."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from readspan.documents.index.store import INDEX_FORMAT

_SECONDS_KEPT = 30 * 24 * 3600


def index_file(paths: Sequence[Path]) -> Path | None:
    """Name the index of these paths, or give None where the cache cannot be written."""
    try:
        return _index_file(paths)
    except (OSError, RuntimeError):  # The latter for a user without a home folder.
        return None


def _index_file(paths: Sequence[Path]) -> Path:
    """Also delete the indexes that have not been used for a month."""
    folder = user_cache_path("readspan", appauthor=False) / "indexes"
    # An index holds the documents' text, so it is for its owner alone.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    roots = b"\0".join(sorted({os.fsencode(os.path.realpath(path)) for path in paths}))
    file = folder / f"{INDEX_FORMAT}-{hashlib.sha256(roots).hexdigest()[:32]}.sqlite"
    with suppress(FileNotFoundError):
        os.utime(file)
    for other in folder.glob("*.sqlite"):
        with suppress(FileNotFoundError):  # Another run may be tidying too.
            if other.stat().st_mtime < time.time() - _SECONDS_KEPT:
                delete_index(other)
    return file


def delete_index(file: Path) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # The whole cache may have gone.
    for part in (file.with_name(f"{file.name}-journal"), file):
        part.unlink(missing_ok=True)
