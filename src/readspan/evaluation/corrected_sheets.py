"""Score what `extract` would write against a corrected sheet."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from readspan.extraction.corrected import CheckedRow
from readspan.extraction.fields import Fields
from readspan.extraction.filling import flagged, learned_fields
from readspan.extraction.rows import read_rows
from readspan.extraction.sheet.typed_by_hand import split_values
from readspan.extraction.tallies import as_scores, count_cell
from readspan.reader_choice import ReaderChoice


def score_sheet(
    rows: Sequence[CheckedRow], fields: Fields, reader: ReaderChoice, invalid: Callable[[str], None]
) -> dict[str, Any]:
    read = dict(read_rows(list(dict.fromkeys(row.source for row in rows)), fields, reader))
    learned = learned_fields(reader.load(), fields)
    counts = {name: Counter[str]() for name in fields}
    for checked in rows:
        if not (row := read[checked.source]).findings:
            invalid(f"{checked.place}: its file cannot be read: {row.reason}.")
            continue
        for name, truths in checked.truths.items():
            finding = flagged(row.findings[name], fields[name], learned.get(name))
            found = split_values(fields[name], finding.text)
            counts[name] += count_cell(fields[name], found, truths, is_flagged=finding.is_flagged)
    return as_scores(counts)
