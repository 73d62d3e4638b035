"""Read many documents' rows, on this machine's cores or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from readspan.documents.index.updating import passages_in_isolation
from readspan.documents.sources import Source
from readspan.errors import UnreadableError
from readspan.extraction.asking import OneDocument
from readspan.extraction.fields import Fields
from readspan.extraction.filling import find_unflagged, learned_fields
from readspan.extraction.findings import Finding
from readspan.extraction.sheet.merging import checksum, is_own_file
from readspan.files import printable
from readspan.parallel.cluster import map_on_cluster
from readspan.parallel.processes import MOST_SECONDS, Processes
from readspan.parallel.threads import map_as_finished
from readspan.reader_choice import ReaderChoice

OWN_SHEET = "skipped: it is a sheet that `extract` wrote"


@dataclass(frozen=True)
class Row:
    findings: dict[str, Finding] = field(default_factory=dict)  # Empty if the file is unreadable.
    reason: str = ""  # Why the file, or a part of it, was not read.
    checksum: str = ""


# A file's bytes, or the reason that it has none. A cluster's workers need not see the files.
_Loaded = tuple[Source, bytes | str]


def read_rows(
    sources: Sequence[Source],
    fields: Fields,
    reader: ReaderChoice,
    scheduler: str | None = None,
    on_pages: Callable[[int, int], None] = lambda done, planned: None,
) -> Iterator[tuple[Source, Row]]:
    """Yield rows as they finish. `on_pages` hears how many scanned pages are recognised."""
    if scheduler:
        work = partial(_row_on_worker, fields, reader)
        yield from map_on_cluster(scheduler, work, map(_load, sources))
        return
    with closing(Processes(_seconds_for(fields))) as processes:
        work = partial(_row, processes, fields, reader)
        yield from map_as_finished(work, map(_load, sources), lambda: on_pages(*processes.steps))


def _read_row(source: Source, data: bytes, fields: Fields, choice: ReaderChoice) -> Row:
    """Ask one document every field. This runs in a process of its own."""
    if is_own_file(Path(source.name), data):
        return Row(reason=OWN_SHEET)
    warning, passages = passages_in_isolation(data, source.kind, source.inner_name)
    reader = choice.load()
    learned = learned_fields(reader, fields)
    with closing(OneDocument(passages)) as document:
        document.ask(reader, (field for field in fields.values() if not field.columns))
        found = {n: find_unflagged(document, fields[n], reader, learned.get(n)) for n in fields}
    return Row(found, warning)


def _load(source: Source) -> _Loaded:
    try:
        return source, source.read()
    except UnreadableError as error:
        return source, str(error)


def _row(
    processes: Processes, fields: Fields, reader: ReaderChoice, loaded: _Loaded
) -> tuple[Source, Row]:
    source, data = loaded
    if isinstance(data, str):
        return source, Row(reason=data)
    try:
        row = processes.call(_read_row, source, data, fields, reader)
    except UnreadableError as error:
        row = Row(reason=printable(str(error)))
    return source, replace(row, checksum=checksum(data))


def _row_on_worker(fields: Fields, reader: ReaderChoice, loaded: _Loaded) -> tuple[Source, Row]:
    return _row(_worker_processes(_seconds_for(fields)), fields, reader, loaded)


@cache
def _worker_processes(seconds: float) -> Processes:
    return Processes(seconds)


def _seconds_for(fields: Fields) -> float:
    """Allow for parsing, and for a large model to read each question's passages."""
    return MOST_SECONDS + 60 * sum(len(field.ask) for field in fields.values())
