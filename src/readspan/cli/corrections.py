"""What `evaluate` and `train` do with `--fields`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from readspan.cli.console import progress_bar, warn
from readspan.datasets.loading import LoadOptions
from readspan.errors import ReadspanError
from readspan.evaluation.corrected_sheets import score_sheet
from readspan.extraction.corrected import read_corrected
from readspan.extraction.fields import Fields, read_fields
from readspan.extraction.learning.validation import LEAST_ROWS, learn_from_rows
from readspan.extraction.tallies import format_sheet_scores
from readspan.models.opening import open_model
from readspan.models.storing import check_no_model, store_model
from readspan.outputs import claim_folder
from readspan.reader import Reader
from readspan.reader_choice import ReaderChoice


def evaluate_sheet(
    sheet: Path, fields_file: Path, reader: ReaderChoice, options: LoadOptions, *, as_json: bool
) -> None:
    fields, invalid = _taught_fields(fields_file), options.on_invalid(warn)
    rows = read_corrected(sheet, fields, invalid, warn)
    scores = score_sheet(rows, fields, reader, invalid)
    if partial := sum(len(row.truths) < len(fields) for row in rows):
        warn(
            f"In {partial:,} of {len(rows):,} rows only some cells count. If those were singled "
            "out as wrong, the scores are too low: put an x under `checked` in whole rows."
        )
    print(json.dumps(scores, indent=2) if as_json else format_sheet_scores(scores))


def learn_from_sheets(
    sheets: Sequence[Path], fields_file: Path, start_from: str, out: Path, options: LoadOptions
) -> None:
    fields, invalid = _taught_fields(fields_file), options.on_invalid(warn)
    with claim_folder(out), progress_bar("Learning fields") as progress:
        check_no_model(out)
        rows = [row for sheet in sheets for row in read_corrected(sheet, fields, invalid, warn)]
        opened = open_model(start_from)
        learned, scores = learn_from_rows(rows, fields, Reader.of(opened), invalid, progress)
        if left := ", ".join(repr(name) for name in fields if name not in learned):
            problem = f"Learning {left} takes {LEAST_ROWS} checked rows. About 25 work well."
            if not learned:
                raise ReadspanError(problem)
            warn(problem)
        store_model(replace(opened.model, fields=opened.model.fields | learned), out)
    print(format_sheet_scores(scores))
    warn(f"The model is in {out}. Each row was held out for these scores.")


def _taught_fields(path: Path) -> Fields:
    fields = read_fields(path)
    for name in (name for name in fields if fields[name].columns):
        warn(f"The field {name!r} has columns, so it is neither scored nor learned.")
    return {name: field for name, field in fields.items() if not field.columns}
