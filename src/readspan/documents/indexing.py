"""Bring an index up to date with the files."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from readspan.documents.document import UnreadableError
from readspan.documents.index import Entry, Index
from readspan.documents.isolation import Processes, bounded_memory
from readspan.documents.parsing import parse
from readspan.documents.passages import Passage, split_passages
from readspan.documents.sources import Source
from readspan.reading.parallel import map_as_finished

# Work is saved this often, and held in memory no longer.
_SECONDS_A_BATCH = 1.0


def update_index(
    index: Index, sources: Sequence[Source], progress: Callable[[int, int], None] | None
) -> None:
    """Read the files that are new or changed, and forget those that are gone."""
    known = index.files()
    changed = [s for s in sources if s.path not in known or known[s.path][0] != s.stamp]
    if gone := known.keys() - {source.path for source in sources}:
        index.change([], gone)
    batch, saved_at = [], time.monotonic()
    for done, entry in enumerate(_entries(changed), 1):
        batch.append(entry)
        if done == len(changed) or time.monotonic() - saved_at > _SECONDS_A_BATCH:
            index.change(batch)
            batch, saved_at = [], time.monotonic()
        if progress:
            progress(done, len(changed))


def passages_of(data: bytes, kind: str) -> tuple[str, list[Passage]]:
    """Give a file's warning and its passages."""
    document = parse(data, kind)
    return document.warning, split_passages(document)


def passages_in_isolation(data: bytes, kind: str) -> tuple[str, list[Passage]]:
    with bounded_memory():
        return passages_of(data, kind)


def _entries(sources: Sequence[Source]) -> Iterator[Entry]:
    processes = Processes()

    def entry(source: Source) -> Entry:
        try:
            if source.kind == "plain":
                return Entry(source.path, source.stamp, *passages_of(source.read(), source.kind))
            read = processes.call(passages_in_isolation, source.read(), source.kind)
            return Entry(source.path, source.stamp, *read)
        except UnreadableError as error:
            # A file that could not be opened this time is tried again the next.
            stamp = "" if isinstance(error.__cause__, OSError) else source.stamp
            return Entry(source.path, stamp, str(error), [])

    with closing(processes):
        # Plain text has no parser to crash, and is read sooner than it could be handed over.
        yield from (entry(source) for source in sources if source.kind in ("plain", ""))
        yield from map_as_finished(entry, (s for s in sources if s.kind not in ("plain", "")))
