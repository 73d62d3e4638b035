"""Recompute the tables and plots of the quick runs in `reference/`, and rebuild their ensembles."""

import argparse
import sys
from functools import partial
from pathlib import Path

from readspan.datasets.loading import Use, read_examples
from readspan.reproduction.results import write_results

REFERENCE = Path(__file__).parents[1] / "reference"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    dev, notify = read_examples(arguments.dev, Use.SCORING), partial(print, file=sys.stderr)
    print(write_results(REFERENCE, arguments.out, dev, [], notify, quick=True), end="")
