"""Correct the least sure cells from a sheet of true values, as in `review`, and score the rest."""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from measure import print_table

from readspan import Reader
from readspan.documents.index.updating import read_entries
from readspan.extraction.asking import OneDocument
from readspan.extraction.corrected import read_corrected
from readspan.extraction.fields import read_fields
from readspan.extraction.filling import find
from readspan.extraction.learning.validation import learn_fields
from readspan.extraction.sheet.typed_by_hand import split_values
from readspan.extraction.tallies import as_scores, count_cell

SHARES = "found", "precision", "cells_right", "errors_flagged", "flagged"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path, help="a CSV of true values, beside its fields.toml")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--documents", type=int, help="use only the first so many")
    parser.add_argument("--cells", type=int, default=100, help="to correct")
    parser.add_argument("--step", type=int, default=10, help="corrections between fits")
    arguments = parser.parse_args()
    reader, fields = (
        Reader.load(arguments.model),
        read_fields(arguments.sheet.with_name("fields.toml")),
    )
    rows = read_corrected(arguments.sheet, fields, print, print)[: arguments.documents]
    passages = {entry.path: entry.passages for entry in read_entries([row.source for row in rows])}
    documents = [OneDocument(passages[row.source.path]) for row in rows]
    untaught = {
        (name, at): find(document, fields[name], reader)
        for name in fields
        for at, document in enumerate(documents)
    }
    table, seconds = list[list[str]](), dict[str, list[float]]()

    def teach(name: str, checked: list[tuple[str, int]]) -> None:
        started = time.process_time()
        lessons = [(documents[at], rows[at].truths[name]) for own, at in checked if own == name]
        learned = learn_fields({name: lessons}, fields, reader)[0].get(name)
        for at, document in enumerate(documents):
            found[name, at] = find(document, fields[name], reader, learned)
        seconds.setdefault(name, []).append(time.process_time() - started)

    def score(label: str, checked: list[tuple[str, int]]) -> None:
        counts = {name: Counter[str]() for name in fields}
        for name, at in found.keys() - checked:
            cell, truths = found[name, at], rows[at].truths[name]
            values = split_values(fields[name], cell.text)
            counts[name] += count_cell(fields[name], values, truths, is_flagged=cell.is_flagged)
        scores = as_scores(counts)
        table.append([label, *(f"{scores[share] or 0:.0f}%" for share in SHARES)])

    found, checked = dict(untaught), list[tuple[str, int]]()
    score("before any correction", checked)
    while len(checked) < min(arguments.cells, len(found)):
        unchecked = (cell for cell in found if cell not in checked)
        new = sorted(unchecked, key=lambda cell: found[cell].score)[: arguments.step]
        checked += new
        for name in {name for name, _ in new}:
            teach(name, checked)
    score(f"after the {len(checked)} least sure cells", checked)
    checked = [(name, at) for name, at in found if at < arguments.cells // len(fields)]
    for name in fields:
        teach(name, checked)
    score(f"after the first {len(checked) // len(fields)} rows", checked)
    print_table(["unchecked cells", *SHARES], table)
    for name, (first, *later) in seconds.items():
        again = (
            f", later {statistics.median(later):.1f} s (at most {max(later):.1f})" if later else ""
        )
        print(f"Processor time to learn and refill {name}: first {first:.1f} s{again}")


if __name__ == "__main__":
    main()
