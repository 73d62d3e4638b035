"""Learn from the first rows of a corrected sheet, and score the others before and after."""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import print_table, process_cost, use_two_cores

READSPAN = sys.executable, "-m", "readspan"
SHARES = "found", "precision", "cells_right", "errors_flagged", "flagged"


def split(sheet: Path, learned: int, scratch: Path) -> None:
    with sheet.open(newline="", encoding="utf-8-sig") as file:
        rows = [
            row | {"file": sheet.parent.resolve() / row["file"]} for row in csv.DictReader(file)
        ]
    for name, part in (("learn.csv", rows[:learned]), ("score.csv", rows[learned:])):
        with (scratch / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(rows[0]), *(row.values() for row in part)])


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path, help="a CSV of true values, beside its fields.toml")
    parser.add_argument("--rows", type=int, default=25, help="to learn from")
    parser.add_argument("--models", nargs="+", default=["fast", "best"], help="before learning")
    arguments = parser.parse_args()
    use_two_cores()
    split(arguments.sheet, arguments.rows, scratch)
    fields = "--fields", arguments.sheet.with_name("fields.toml")
    learn = "train", "fine-tune", "--train", scratch / "learn.csv", "--skip-invalid"
    seconds, _ = process_cost(*READSPAN, *learn, *fields, "--out", scratch / "learned")
    print(f"Learning took {seconds:.0f} s")
    rows = []
    for model in (*arguments.models, scratch / "learned"):
        evaluate = "evaluate", scratch / "score.csv", *fields, "--model", model, "--json"
        scores = json.loads(subprocess.check_output([*READSPAN, *evaluate]))
        rows.append([Path(model).name, *(f"{scores[share] or 0:.0f}%" for share in SHARES)])
    print_table(["model", *SHARES], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
