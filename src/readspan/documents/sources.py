"""Find the files under the paths that a user names."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from readspan.errors import UnreadableError
from readspan.files import printable
from readspan.formats.plain import TOO_LONG
from readspan.text.limits import MOST_TEXT_BYTES

MOST_BYTES = 500_000_000
MOST_HTML_BYTES = 100_000_000

# Each kind is the name of a module in `formats`.
_KINDS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".pptx": "slides",
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    **dict.fromkeys((".csv", ".tsv"), "delimited"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".eml", ".mbox"), "mail"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), "picture"),
    **dict.fromkeys((".txt", ".text", ".rst", ".log", ""), "plain"),
}
# Some of these decode as text, but their markup would be read as words.
_NEVER_TEXT = frozenset(
    (".doc", ".odt", ".rtf", ".xls", ".ods", ".ppt", ".odp", ".msg", ".epub", ".zip", ".gz", ".ps")
)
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
    kind = kind_of(name, is_named=name == root)
    # The time of change catches a copy that kept its time of modification.
    stamp = f"{kind} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    problem = problem_of(name, kind, status.st_size)
    if not stat.S_ISREG(status.st_mode):
        problem = "unsupported: a pipe or a device, not a file"
    return Source(name, path, stamp, kind, problem, inner_name)


def kind_of(name: str, *, is_named: bool) -> str:
    """A file of an unknown kind is taken for text if the user named it, and not only its folder."""
    suffix = Path(name).suffix.lower()
    may_be_text = is_named and suffix not in _NEVER_TEXT
    return _KINDS.get(suffix, "plain" if may_be_text else "")


def problem_of(name: str, kind: str, size: int) -> str:
    suffix = Path(name).suffix.lower()
    if not kind:
        return f"unsupported: {suffix} is not PDF, DOCX, PPTX, XLSX, CSV, HTML, mail or text"
    if kind in ("plain", "markdown", "delimited") and size > MOST_TEXT_BYTES:
        return TOO_LONG
    if size > (most := MOST_HTML_BYTES if kind == "html" else MOST_BYTES):
        return f"too large: the limit is {most // 10**6} MB. Split it"
    return ""


def _cannot_open(error: OSError) -> str:
    return f"cannot be opened: {error.strerror}"
