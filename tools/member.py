"""Copy the last network of an ensemble to a folder of its own, to be trained further."""

import argparse
from dataclasses import replace
from pathlib import Path

from readspan.models.manifest import Model
from readspan.models.storing import store_model

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ensemble", type=Model.open)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    last = replace(arguments.ensemble.networks[-1], share=1.0)
    store_model(replace(arguments.ensemble, networks=[last]), arguments.out)
