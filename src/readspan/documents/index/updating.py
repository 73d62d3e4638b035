"""Bring an index up to date with the files."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain

from readspan.documents.index.store import Entry, Index
from readspan.documents.passages import Passage, split_passages
from readspan.documents.sources import Source
from readspan.errors import UnreadableError
from readspan.files import printable
from readspan.formats.document import Document
from readspan.formats.ocr import NEEDS_EXTRA, can_recognise
from readspan.formats.parsing import EMPTY, parse
from readspan.parallel.processes import Processes, bounded_memory, may_pass
from readspan.parallel.threads import map_as_finished
from readspan.text.layout import find_blocks
from readspan.text.limits import check_pair

# Work is saved this often, and held in memory no longer.
_SECONDS_A_BATCH = 1.0
_SURROGATE = re.compile("[\ud800-\udfff]")


def update_index(
    index: Index, sources: Sequence[Source], progress: Callable[[int, int], None] | None
) -> None:
    """Read the files that are new or changed, and forget those that are gone.

    `progress` is given the work done and the total. A file counts one, as does a scanned page.
    """
    known = index.files()
    unscanned = {path for path, (_, problem, _) in known.items() if NEEDS_EXTRA in problem}
    stale = unscanned if unscanned and can_recognise() else set()
    stamps = {path: stamp for path, (stamp, _, _) in known.items() if path not in stale}
    changed = [source for source in sources if stamps.get(source.path) != source.index_stamp]
    if gone := known.keys() - {source.path for source in sources}:
        index.change([], gone)
    batch, saved_at = [], time.monotonic()
    for done, entry in enumerate(read_entries(changed, progress), 1):
        batch.append(entry)
        if done == len(changed) or time.monotonic() - saved_at > _SECONDS_A_BATCH:
            index.change(batch)
            batch, saved_at = [], time.monotonic()


def index_texts(index: Index, texts: Mapping[str | int, str]) -> dict[str, str | int]:
    """Add texts by their names or places, and give each of those by its path in the index."""
    names, entries = {f"{at:09}": name for at, name in enumerate(texts)}, []
    for path, name in names.items():
        check_pair("?", text := texts[name])
        text = _SURROGATE.sub("\ufffd", text)  # SQLite cannot store half of a character.
        document = Document(text, list(find_blocks(text)))
        passages = split_passages(document, printable(name) if isinstance(name, str) else "")
        entries.append(Entry(path, "", "" if passages else EMPTY, passages))
    index.change(entries)
    return names


def passages_of(data: bytes, kind: str, name: str) -> tuple[str, list[Passage]]:
    """Give a file's warning and its passages."""
    document = parse(data, kind)
    return document.warning, split_passages(document, name)


def passages_in_isolation(data: bytes, kind: str, name: str) -> tuple[str, list[Passage]]:
    with bounded_memory():
        return passages_of(data, kind, name)


def read_entries(
    sources: Sequence[Source], progress: Callable[[int, int], None] | None = None
) -> Iterator[Entry]:
    """`progress` is called in this thread: after each file, and now and then during a long one."""
    processes, done = Processes(), 0

    def report() -> None:
        pages_done, pages = processes.steps
        if progress:
            progress(done + pages_done, len(sources) + pages)

    def tick() -> None:
        if processes.steps[1]:
            report()

    # Plain text has no parser to crash, and is read sooner than it could be handed over.
    entries: Iterable[Entry] = (_entry(s, None) for s in sources if s.kind in ("plain", ""))
    if parsed := [source for source in sources if source.kind not in ("plain", "")]:
        entries = chain(entries, map_as_finished(lambda s: _entry(s, processes), parsed, tick))
    with closing(processes):
        for entry in entries:
            yield entry
            done += 1
            report()


def _entry(source: Source, processes: Processes | None) -> Entry:
    """An entry without a stamp is read again the next time."""
    try:
        file = source.read(), source.kind, source.inner_name
        read = processes.call(passages_in_isolation, *file) if processes else passages_of(*file)
    except UnreadableError as error:
        if isinstance(error.__cause__, OSError):  # It could not be opened.
            return Entry(source.path, "", str(error), [])
        read = str(error), []
    return Entry(source.path, "" if may_pass(read[0]) else source.index_stamp, *read)
