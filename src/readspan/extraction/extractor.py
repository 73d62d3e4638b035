"""A whole extraction: from paths and a fields file to the sheet."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from readspan.documents.sources import Source, find_sources
from readspan.errors import ReadspanError
from readspan.extraction.fields import Fields, read_fields
from readspan.extraction.filling import flagged, learned_fields
from readspan.extraction.progress import open_progress
from readspan.extraction.rows import OWN_SHEET, Row, read_rows
from readspan.extraction.sheet.merging import Sheet
from readspan.files import printable
from readspan.outputs import claim_files
from readspan.reader_choice import ReaderChoice

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Extraction:
    paths: Sequence[Path]
    fields: Path
    out: Path
    reader: ReaderChoice
    review_below: float | None
    scheduler: str | None = None


def extract(job: Extraction, progress: Callable[[int, int], None], warn: Warn) -> Counter[str]:
    """Read the documents that are not done yet, and merge all into the sheet. Count statuses."""
    fields = read_fields(job.fields)
    with claim_files([job.out], [job.fields]):
        Sheet.open(job.out, fields)  # Refuse before the work, not after it.
        model = [folder for folder in [Path(job.reader.model)] if folder.is_absolute()]
        sources = find_sources(job.paths, without=[job.out, job.fields, *model])
        if not sources:
            raise ReadspanError(f"There are no documents in {', '.join(map(str, job.paths))}.")
        with open_progress(job.out, job.fields, fields, job.reader) as saved:
            rows = {source: row for source in sources if (row := saved.row(source))}
            if saved.by_earlier_model:
                warn(
                    f"The bundled model {job.reader.model} has changed since this run began, and "
                    f"{saved.by_earlier_model:,} rows are the earlier one's. "
                    "To read them again, run it once more."
                )
            if rows:
                warn(f"Resuming: {len(rows):,} of {len(sources):,} documents are done.")
            pages = 0, 0

            def report(done: int, planned: int) -> None:
                nonlocal pages
                if pages != (done, planned):
                    pages = done, planned
                    progress(len(rows) + done, len(sources) + planned)

            left = [source for source in sources if source not in rows]
            for source, row in read_rows(left, fields, job.reader, job.scheduler, report):
                saved.save(source, row)
                rows[source] = row
                progress(len(rows) + pages[0], len(sources) + pages[1])
            return _merge(job, fields, {source: rows[source] for source in sources}, warn)


def _merge(job: Extraction, fields: Fields, rows: Mapping[Source, Row], warn: Warn) -> Counter[str]:
    for source in (source for source in rows if rows[source].reason):
        warn(f"{printable(source.name)}: {rows[source].reason}.")
    sheet = Sheet.open(job.out, fields)  # Again, since someone may have saved it meanwhile.
    lines = sheet.rows_for({s: row.checksum for s, row in rows.items() if row.reason != OWN_SHEET})
    learned, kept = learned_fields(job.reader.load(), fields), Counter[str]()
    for source, line in lines.items():
        line.report(rows[source].reason, bool(rows[source].findings))
        for name, field in fields.items():
            found = rows[source].findings.get(name)
            kept["unsure"] += line.fill(
                name, found and flagged(found, field, learned.get(name), job.review_below)
            )
            kept.update(settled=line.is_settled(name), stale=line.is_stale(name))
    sheet.save()
    remarks = {
        "settled": "Cells that were corrected or checked, and are kept",
        "stale": "Of those, flagged because their documents have changed since",
        "unsure": "Cells that may have been edited since an earlier release wrote them, and are "
        "kept and flagged (delete a row to have it filled afresh)",
    }
    for key in filter(kept.get, remarks):
        warn(f"{remarks[key]}: {kept[key]:,}.")
    return Counter(line.status for line in lines.values())
