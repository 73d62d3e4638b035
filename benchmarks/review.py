"""Review a folder as a person would: follow "Next", and correct each cell from the truth."""

import argparse
import csv
import shutil
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from measure import print_table, use_two_cores

from readspan import Reader
from readspan.extraction.sheet.typed_by_hand import split_values
from readspan.extraction.tallies import as_scores, count_cell
from readspan.review.background import Review, open_review
from readspan.review.overview import cells_of, most_worth_checking

SHARES = "found", "precision", "flagged", "errors_flagged"
LEAST_SURE = 0.35
# By a file's path and a field's name: the cell as it should be.
Truths = dict[str, dict[str, str]]


def wait_for(review: Review) -> None:
    while review.filler.work_left():
        if review.troubles:
            raise SystemExit(str(review.troubles))
        time.sleep(0.05)


def scores(review: Review, truths: Truths) -> list[str]:
    """Score the unchecked cells, and set the page's estimate beside the share that are right."""
    counts, estimate, errors = Counter[str](), 0.0, list[int]()
    for cell in most_worth_checking(cells_of(review.session)):
        field = review.session.fields[cell.name]
        texts = cell.finding.text, truths[cell.file.source.path][cell.name]
        found, true = (split_values(field, text) for text in texts)
        counts += count_cell(field, found, true, is_flagged=cell.finding.is_flagged)
        estimate += cell.finding.score
        errors.append(counts["errors"])
    shares = as_scores({"all": counts})
    early = errors[int(LEAST_SURE * len(errors)) - 1] / max(errors[-1], 1)
    right = early, 1 - counts["errors"] / counts["cells"], estimate / counts["cells"]
    return [*(f"{shares[share] or 0:.0f}%" for share in SHARES), *(f"{r:.0%}" for r in right)]


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path, help="a CSV of true values, beside its fields.toml")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--cells", type=int, default=100, help="to check")
    arguments = parser.parse_args()
    use_two_cores()
    with arguments.sheet.open(newline="", encoding="utf-8-sig") as file:
        folder = arguments.sheet.resolve().parent
        truths = {str((folder / row["file"]).resolve()): row for row in csv.DictReader(file)}
    fields = Path(shutil.copy(arguments.sheet.with_name("fields.toml"), scratch))
    reader, costs = Reader.load(arguments.model), []
    with open_review([*map(Path, truths)], scratch / "sheet.xlsx", fields, reader) as review:
        wait_for(review)
        rows = [[0, *scores(review, truths)]]
        for checked in range(1, arguments.cells + 1):
            cell = most_worth_checking(cells_of(review.session))[0]
            path, began = cell.file.source.path, (time.perf_counter(), time.process_time())
            review.session.settle(path, cell.name, truths[path][cell.name])
            wait_for(review)
            costs.append((time.perf_counter() - began[0], time.process_time() - began[1]))
            if checked % 25 == 0 or checked == arguments.cells:
                rows.append([checked, *scores(review, truths)])
    print_table(
        [
            "cells checked",
            *SHARES,
            f"errors in the least sure {LEAST_SURE:.0%}",
            "cells right",
            "estimate",
        ],
        rows,
    )
    print_table(
        ["from a correction to updated cells", "median", "longest"],
        [
            [name, f"{statistics.median(seconds):.1f} s", f"{max(seconds):.1f} s"]
            for name, seconds in zip(("clock", "processor"), zip(*costs, strict=True), strict=True)
        ],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
