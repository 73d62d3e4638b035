"""Read the files that come with a request, in other processes and into memory alone."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, TypeVar

from readspan.documents.index.store import Entry
from readspan.documents.index.updating import passages_in_isolation
from readspan.errors import UnreadableError
from readspan.files import printable
from readspan.formats.kinds import kind_of, problem_of
from readspan.parallel.processes import Processes
from readspan.parallel.threads import count_cores
from readspan.server.page_view import view
from readspan.server.schemas import Upload, UploadedPage
from readspan.text.limits import LONGEST_CONTEXT

Result = TypeVar("Result")
_MOST_SECONDS, _MOST_SCANNED_PAGES = 30, 15


class Uploads:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(count_cores())

    async def run(self, work: Callable[[Processes], Result]) -> Result:
        """Give the work processes of its own. If this is cancelled, they are ended."""
        async with self._places:
            with closing(Processes(_MOST_SECONDS, _MOST_SCANNED_PAGES, keeps_nothing=True)) as own:
                return await asyncio.to_thread(work, own)


def uploaded_page(wanted: UploadedPage, processes: Processes) -> dict[str, Any]:
    file = wanted.file
    return processes.call(view, file.content, _kind(file), wanted.page, wanted.at, wanted.find)


def uploaded_entries(files: Sequence[Upload], processes: Processes) -> list[Entry]:
    entries: dict[str, Entry] = {}
    room, deadline = LONGEST_CONTEXT, time.monotonic() + _MOST_SECONDS
    for number, file in enumerate(files, 1):
        own = printable(file.name)
        name = f"{own} ({number})" if own in entries else own
        try:
            if problem := problem_of(own, kind := _kind(file), len(file.content)):
                raise UnreadableError(problem)
            if time.monotonic() > deadline:
                raise UnreadableError(f"not read: the files before it took {_MOST_SECONDS} s")
            warning, passages = processes.call(passages_in_isolation, file.content, kind, own)
            if (length := sum(len(passage.text) for passage in passages)) > room:
                raise UnreadableError(
                    f"too long: the limit is {LONGEST_CONTEXT:,} characters in all"
                )
            entries[name], room = Entry(name, "", warning, passages), room - length
        except UnreadableError as error:
            # A file of an unknown kind was only tried as text, and its kind is the real cause.
            is_unknown = not kind_of(own, is_named=False) and "UTF-8" in str(error)
            cause = problem_of(own, "", 0) if is_unknown else str(error)
            entries[name] = Entry(name, "", cause, [])
    return list(entries.values())


def _kind(file: Upload) -> str:
    return kind_of(file.name, is_named=True, opening=file.content)
