"""Fit a bundled model's scores on dev, and its ranker on the questions that training held out."""

import argparse
from dataclasses import replace
from pathlib import Path

from readspan.datasets.labelled_data import read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.fitting.refitting import refitted
from readspan.models.manifest import Model
from readspan.models.storing import store_model, with_full_paths
from readspan.reading.calibration import Calibration
from readspan.training.recipe import load_recipe

RECIPE = Path(__file__).parent / "recipes" / "documents.toml"


def on_quick(model: Model, quick: Model) -> Model:
    """Put a cascade's transformer behind other networks."""
    assert model.cascade
    own = replace(model.cascade, quick_calibration=quick.calibration, quick_ranker=quick.ranker)
    return replace(quick, cascade=own, calibration=Calibration())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("labels", type=Path, nargs="+", help="dev, and the folders' questions")
    parser.add_argument("--quick", help="for a cascade, the model that is to read first")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    model = with_full_paths(Model.open(arguments.model))
    if arguments.quick:
        model = on_quick(model, with_full_paths(Model.open(arguments.quick)))
    data = read_labelled(arguments.labels, Use.SCORING, LoadOptions(), None, print)
    held = [each.split(load_recipe(str(RECIPE)).held_out)[1] for each in data.sets]
    store_model(refitted(model, replace(data, sets=held), print), arguments.out)
