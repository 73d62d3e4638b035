"""Find the files under the paths that a user names."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from readspan.errors import UnreadableError
from readspan.files import printable
from readspan.formats.kinds import OPENING_BYTES, may_be_mail
from readspan.formats.kinds import kind_of as kind_of
from readspan.formats.kinds import problem_of as problem_of

# Hidden files, Word's lock files, and what Windows and macOS leave in folders.
_CLUTTER = (".", "~$", "Thumbs.db", "desktop.ini", "__MACOSX")
_LEADS_OUT = "skipped: a link that leads out of the folder. To have it read, name it too"


@dataclass(frozen=True, slots=True)
class Source:
    name: str  # Its path, starting as the user wrote it.
    path: str  # Absolute, with links followed, unless it is a link that was skipped.
    stamp: str  # Differs once the file has changed.
    kind: str
    problem: str = ""  # Why it cannot be read, if that is plain without opening it.
    inner_name: str = ""  # Its path from the folder that was named, which may say what it is about.

    @property
    def index_stamp(self) -> str:
        """A passage holds its file's name, so it is out of date under another."""
        return f"{self.stamp} {self.inner_name}"

    def read(self) -> bytes:
        if self.problem:
            raise UnreadableError(self.problem)
        try:
            return Path(self.path).read_bytes()
        except OSError as error:
            raise UnreadableError(_cannot_open(error)) from error


def find_sources(paths: Sequence[Path], without: Iterable[Path] = ()) -> list[Source]:
    """List files in the order of `paths` and then by name, each once however it is linked.

    A link that is named is followed. One inside a folder is followed only to what `paths` hold.
    """
    seen = {os.path.realpath(path) for path in without}
    for path in paths:
        path.stat()  # A mistyped path is an error, not one more unreadable file.
    named = {path.resolve() for path in paths}
    return [source for path in paths for source in _walk(str(path), named, seen)]


def _walk(root: str, named: set[Path], seen: set[str]) -> Iterator[Source]:
    # Links come last, so that a file is known by its own name where it can be.
    stack, links = [(root, os.path.realpath(root))], list[tuple[str, str]]()
    while stack or links:
        name, path = (stack or links).pop()
        if path in seen:
            continue
        seen.add(path)
        try:
            status = Path(path).stat()
            if not stat.S_ISDIR(status.st_mode):
                yield _source(name, path, status, root)
                continue
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
        except OSError as error:
            yield Source(name, path, str(error.errno), "", _cannot_open(error))
            continue
        for entry in (entry for entry in entries if not entry.name.startswith(_CLUTTER)):
            inner = str(Path(name, entry.name))
            may_lead_on = entry.is_symlink() or entry.is_dir()  # Windows's junctions are folders.
            target = os.path.realpath(entry.path) if may_lead_on else entry.path
            if target == entry.path:
                stack.append((inner, target))
            elif named & {Path(target), *Path(target).parents}:
                links.append((inner, target))
            elif target not in seen:
                yield Source(inner, entry.path, "link", "", _LEADS_OUT)


def _source(name: str, path: str, status: os.stat_result, root: str) -> Source:
    inner_name = printable(Path(name).name if name == root else os.path.relpath(name, root))
    opening = b""
    if stat.S_ISREG(status.st_mode) and may_be_mail(name, is_named=name == root):
        with suppress(OSError), Path(path).open("rb") as file:  # `read` gives the reason.
            opening = file.read(OPENING_BYTES)
    kind = kind_of(name, is_named=name == root, opening=opening)
    # The time of change catches a copy that kept its time of modification.
    stamp = f"{kind} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    problem = problem_of(name, kind, status.st_size)
    if not stat.S_ISREG(status.st_mode):
        problem = "unsupported: a pipe or a device, not a file"
    return Source(name, path, stamp, kind, problem, inner_name)


def _cannot_open(error: OSError) -> str:
    return f"cannot be opened: {error.strerror}"
