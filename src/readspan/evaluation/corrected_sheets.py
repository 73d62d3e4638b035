"""Score what `extract` would write against a corrected sheet."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from readspan.extraction.corrected import CheckedRow, split_values
from readspan.extraction.extractor import read_rows
from readspan.extraction.fields import Fields
from readspan.extraction.rows import UNREADABLE, finished_row, review_bars
from readspan.extraction.tallies import as_scores, count_cell
from readspan.reader_choice import ReaderChoice


def score_sheet(
    rows: Sequence[CheckedRow], fields: Fields, reader: ReaderChoice, invalid: Callable[[str], None]
) -> dict[str, Any]:
    read = dict(read_rows(list(dict.fromkeys(row.source for row in rows)), fields, reader))
    bars = review_bars(reader.load(), fields, None)
    counts = {name: Counter[str]() for name in fields}
    for checked in rows:
        row = finished_row(read[checked.source], "", fields, bars)
        if row["status"] == UNREADABLE:
            invalid(f"{checked.place}: its file cannot be read: {row['reason']}.")
            continue
        for name, field in fields.items():
            found, is_flagged = split_values(field, str(row[name])), bool(row[f"{name}_review"])
            counts[name] += count_cell(field, found, checked.truths[name], is_flagged=is_flagged)
    return as_scores(counts)
