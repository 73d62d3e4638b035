"""Answer the browser's requests for pages of documents. Other processes parse and draw them."""

import asyncio
import hashlib
import os
from collections.abc import Iterable
from typing import Any

from starlette.exceptions import HTTPException

from readspan.documents.sources import Source
from readspan.parallel.processes import Processes
from readspan.parallel.threads import count_cores
from readspan.server.page_view import view
from readspan.server.schemas import ServedPage


def id_of(source: Source) -> str:
    """Name a file to the browser, which can then ask for it and for no other path."""
    return hashlib.sha256(os.fsencode(source.path)).hexdigest()[:16]


class Viewer:
    """Draws files that are on disk, in processes that remember the last few."""

    def __init__(self) -> None:
        self._processes, self._places = Processes(), asyncio.Semaphore(count_cores())

    async def page_of(self, sources: Iterable[Source], wanted: ServedPage) -> dict[str, Any]:
        source = next((each for each in sources if id_of(each) == wanted.id), None)
        if source is None:
            raise HTTPException(404, "That document is no longer there.")
        async with self._places:
            data = await asyncio.to_thread(source.read)
            place = wanted.page, wanted.at, wanted.find
            return await asyncio.to_thread(
                lambda: self._processes.call(view, data, source.kind, *place)
            )
