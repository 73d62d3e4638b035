"""A whole extraction: from paths and a fields file to the table."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from readspan.documents.sources import Source, find_sources
from readspan.errors import ReadspanError, UnreadableError
from readspan.extraction.fields import Fields, columns, read_fields
from readspan.extraction.output import Table, check_output, write_table
from readspan.extraction.progress import open_progress
from readspan.extraction.rows import (
    OWN_TABLE,
    Row,
    finished_row,
    read_row,
    review_bars,
    unreadable_row,
)
from readspan.files import printable
from readspan.outputs import claim_files
from readspan.parallel.cluster import map_on_cluster
from readspan.parallel.processes import MOST_SECONDS, Processes
from readspan.parallel.threads import map_as_finished
from readspan.reader_choice import ReaderChoice


@dataclass(frozen=True)
class Extraction:
    paths: Sequence[Path]
    fields: Path
    out: Path
    reader: ReaderChoice
    review_below: float | None
    scheduler: str | None = None


def extract(
    job: Extraction, progress: Callable[[int, int], None], warn: Callable[[str], None]
) -> Counter[str]:
    """Write the table, reading only what an earlier run of this job left. Count each status."""
    fields = read_fields(job.fields)
    sources = find_sources(job.paths, without=[job.out, job.fields])
    check_output(job.out, len(sources))
    if not sources:
        raise ReadspanError(f"There are no documents in {', '.join(map(str, job.paths))}.")
    asked = {name: field.as_key() for name, field in fields.items()}
    described = (json.dumps([asked, model, job.reader.min_score]) for model in job.reader.lineage)
    keys = [hashlib.sha256(each.encode()).hexdigest() for each in described]
    statuses: Counter[str] = Counter()
    with claim_files([job.out], [job.fields]), open_progress(job.out, keys[0]) as saved:
        if adopted := saved.adopt(keys[1:]):
            warn(
                f"The bundled model {job.reader.model} has changed since this run began, and "
                f"{adopted:,} rows are the earlier one's. To read them again, run it once more."
            )
        left = [source for source in sources if saved.row(source) is None]
        if earlier := len(sources) - len(left):
            warn(f"Resuming: {earlier:,} of {len(sources):,} documents are done.")
        read = read_rows(left, fields, job.reader, job.scheduler)
        for done, (source, row) in enumerate(read, earlier + 1):
            saved.save(source, row)
            progress(done, len(sources))

        def rows() -> Iterator[Row]:
            bars = review_bars(job.reader.load(), fields, job.review_below)
            for source in sources:
                name = printable(source.name)
                row = finished_row(saved.row(source) or {}, name, fields, bars)
                if row["status"] == OWN_TABLE:
                    continue
                statuses[str(row["status"])] += 1
                if row["reason"]:
                    warn(f"{name}: {row['reason']}.")
                yield row

        dates = [f"{name}_value" for name, field in fields.items() if field.type == "date"]
        write_table(Table(job.out, columns(fields), dates), rows())
    return statuses


# A file's bytes, or the reason that it has none. A cluster's workers need not see the files.
_Loaded = tuple[Source, bytes | str]


def read_rows(
    sources: Sequence[Source], fields: Fields, reader: ReaderChoice, scheduler: str | None = None
) -> Iterator[tuple[Source, Row]]:
    if scheduler:
        work = partial(_row_on_worker, fields, reader)
        yield from map_on_cluster(scheduler, work, map(_load, sources))
        return
    with closing(Processes(_seconds_for(fields))) as processes:
        work = partial(_row, processes, fields, reader)
        yield from map_as_finished(work, map(_load, sources))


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
        return source, unreadable_row(data, fields)
    try:
        return source, processes.call(
            read_row, data, source.kind, source.inner_name, fields, reader
        )
    except UnreadableError as error:
        return source, unreadable_row(printable(str(error)), fields)


def _row_on_worker(fields: Fields, reader: ReaderChoice, loaded: _Loaded) -> tuple[Source, Row]:
    return _row(_worker_processes(_seconds_for(fields)), fields, reader, loaded)


@cache
def _worker_processes(seconds: float) -> Processes:
    return Processes(seconds)


def _seconds_for(fields: Fields) -> float:
    """Allow for parsing, and for a large model to read each question's passages."""
    return MOST_SECONDS + 60 * sum(len(field.ask) for field in fields.values())
