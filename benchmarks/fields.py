"""Learn from a sheet's first rows, as `train` does, and score the other rows before and after."""

import argparse
from collections import Counter
from pathlib import Path

from measure import print_table

from readspan import Reader
from readspan.documents.index.updating import read_entries
from readspan.extraction.asking import OneDocument
from readspan.extraction.corrected import read_corrected
from readspan.extraction.fields import read_fields
from readspan.extraction.filling import find
from readspan.extraction.learning.validation import learn_field
from readspan.extraction.sheet.typed_by_hand import split_values
from readspan.extraction.tallies import as_scores, count_cell

SHARES = "found", "precision", "flagged", "errors_flagged"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path, help="a CSV of true values, beside its fields.toml")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--rows", type=int, default=25, help="to learn from")
    arguments = parser.parse_args()
    reader = Reader.load(arguments.model)
    fields = read_fields(arguments.sheet.with_name("fields.toml"))
    rows = read_corrected(arguments.sheet, fields, print, print)
    passages = {entry.path: entry.passages for entry in read_entries([row.source for row in rows])}
    documents = [OneDocument(passages[row.source.path]) for row in rows]
    counts = {"before": Counter[str](), "after": Counter[str]()}
    for name, field in fields.items():
        lessons = [(each, row.truths[name]) for each, row in zip(documents, rows, strict=True)]
        result = learn_field(lessons[: arguments.rows], field, reader)
        for when, learned in (("before", None), ("after", result[0] if result else None)):
            for document, truths in lessons[arguments.rows :]:
                cell = find(document, field, reader, learned)
                found = split_values(field, cell.text)
                counts[when] += count_cell(field, found, truths, is_flagged=cell.is_flagged)
    scores = as_scores(counts)["fields"]
    table = [[when, *(f"{scores[when][share] or 0:.0f}%" for share in SHARES)] for when in counts]
    print_table(["learning", *SHARES], table)


if __name__ == "__main__":
    main()
