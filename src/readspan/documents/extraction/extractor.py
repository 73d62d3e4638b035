"""A whole extraction: from paths and a fields file to the table."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from readspan.documents.extraction.fields import read_fields
from readspan.documents.extraction.output import check_output, write_table
from readspan.documents.extraction.progress import open_progress
from readspan.documents.extraction.rows import (
    Fields,
    Row,
    columns,
    finished_row,
    read_row,
    unreadable_row,
)
from readspan.documents.sources import Source, find_sources
from readspan.errors import ReadspanError, UnreadableError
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
    review_below: float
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
    described = (json.dumps([fields, model, job.reader.min_score]) for model in job.reader.lineage)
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
        for done, (source, row) in enumerate(_read(left, fields, job), earlier + 1):
            saved.save(source, row)
            progress(done, len(sources))

        def rows() -> Iterator[Row]:
            for source in sources:
                name = printable(source.name)
                row = finished_row(saved.row(source) or {}, name, fields, job.review_below)
                statuses[str(row["status"])] += 1
                if row["reason"]:
                    warn(f"{name}: {row['reason']}.")
                yield row

        write_table(job.out, columns(fields), rows())
    return statuses


# A file's bytes, or the reason that it has none. A cluster's workers need not see the files.
_Loaded = tuple[Source, bytes | str]


def _read(
    sources: Sequence[Source], fields: Fields, job: Extraction
) -> Iterator[tuple[Source, Row]]:
    if job.scheduler:
        work = partial(_row_on_worker, fields, job.reader)
        yield from map_on_cluster(job.scheduler, work, map(_load, sources))
        return
    with closing(Processes(_seconds_for(fields))) as processes:
        work = partial(_row, processes, fields, job.reader)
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
    return MOST_SECONDS + 60 * sum(map(len, fields.values()))
