"""Narrow a question or a search to some dates and some files."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TypedDict

from readspan.documents.index.store import Index
from readspan.errors import ReadspanError
from readspan.values.meanings import readings


class Filters(TypedDict, total=False):
    since: str | datetime.date | None
    until: str | datetime.date | None
    only: str | Iterable[str] | None


class Narrowing:
    """A date may be a year, a month or a day, and all of it is included."""

    def __init__(
        self,
        since: str | datetime.date | None = None,
        until: str | datetime.date | None = None,
        only: str | Iterable[str] | None = None,
    ) -> None:
        self._since, self._until = _iso("since", since), _iso("until", until)
        if not _is_in_order(self._since, self._until):
            raise ReadspanError(f"since ({self._since}) is after until ({self._until}).")
        globs = [only] if isinstance(only, str) else only or ()
        self.globs = [re.sub(r"^\./|/$|\*\*/", "", _comparable(glob)) for glob in globs if glob]

    def admits(self, name: str, inner_name: str) -> bool:
        """A glob may match a file's name, its path, or a folder in the one that was asked."""
        name, inner = _comparable(name), _comparable(inner_name)
        parts = inner.split("/")
        runs = {"/".join(parts[a:b]) for b in range(len(parts) + 1) for a in range(b)}
        return not self.globs or any(
            glob in (*runs, name)
            or any(fnmatchcase(run, glob) for run in runs)
            or ("/" in glob and any(fnmatchcase(f"/{name}", f"*/{g}") for g in _as_folder(glob)))
            for glob in self.globs
        )

    def by_date(self, index: Index) -> tuple[Index, int]:
        """Give the passages of these dates, and count the files left out for having none."""
        if not (self._since or self._until):
            return index, 0
        dates = (
            date
            for date in index.dates()
            if _is_in_order(self._since, date) and _is_in_order(date, self._until)
        )
        return index.within(dates=dates), len(index.within(dates=[""]).paths())


def _as_folder(glob: str) -> tuple[str, str]:
    return glob.lstrip("/"), f"{glob.lstrip('/')}/*"


def _comparable(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/")


def _is_in_order(first: str, last: str) -> bool:
    """A year or a month is neither before nor after its own days."""
    return first[: len(last)] <= last[: len(first)]


def _iso(name: str, given: str | datetime.date | None) -> str:
    if isinstance(given, datetime.date):
        return given.isoformat()[:10]
    text = str(given or "").strip()
    if re.fullmatch(r"(?:[12]\d{3})?", text):
        return text
    meanings = [str(value.cell) for value in readings("date", text)]
    if len(meanings) == 1:
        return meanings[0]
    cause = f"may be {' or '.join(meanings)}" if meanings else "is not a date"
    raise ReadspanError(f"{name}: {text[:40]!r} {cause}. Write it as 2024, 2024-03 or 2024-03-15.")
