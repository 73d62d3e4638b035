"""What `evaluate` and `train` do with `--fields`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from readspan.cli.console import progress_bar, warn
from readspan.datasets.loading import LoadOptions
from readspan.evaluation.corrected_sheets import score_sheet
from readspan.extraction.corrected import read_corrected
from readspan.extraction.fields import read_fields
from readspan.extraction.learning.validation import learn_fields
from readspan.extraction.tallies import format_sheet_scores
from readspan.models.opening import open_model
from readspan.models.storing import check_no_model, store_model
from readspan.outputs import claim_folder
from readspan.reader import Reader
from readspan.reader_choice import ReaderChoice


def evaluate_sheet(
    sheet: Path, fields_file: Path, reader: ReaderChoice, options: LoadOptions, *, as_json: bool
) -> None:
    fields, invalid = read_fields(fields_file), options.on_invalid(warn)
    scores = score_sheet(read_corrected(sheet, fields, invalid), fields, reader, invalid)
    print(json.dumps(scores, indent=2) if as_json else format_sheet_scores(scores))


def learn_from_sheets(
    sheets: Sequence[Path], fields_file: Path, start_from: str, out: Path, options: LoadOptions
) -> None:
    fields, invalid = read_fields(fields_file), options.on_invalid(warn)
    with claim_folder(out), progress_bar("Learning fields") as progress:
        check_no_model(out)
        rows = [row for sheet in sheets for row in read_corrected(sheet, fields, invalid)]
        opened = open_model(start_from)
        learned, scores = learn_fields(rows, fields, Reader.of(opened), invalid, progress)
        store_model(replace(opened.model, fields=opened.model.fields | learned), out)
    print(format_sheet_scores(scores))
    warn(f"The model is in {out}. Each row was held out for these scores.")
