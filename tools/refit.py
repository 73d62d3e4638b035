"""Fit a bundled model's scores on dev, and its ranker on the questions that training held out."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from readspan.datasets.labelled_data import LabelledData, read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.evaluation.labelled_folder import Situation
from readspan.fitting.refitting import refitted
from readspan.fitting.situations import among_siblings, situations_of
from readspan.models.manifest import Model, Ranker
from readspan.models.storing import store_model, with_full_paths
from readspan.reading.calibration import Calibration
from readspan.reading.cascade import Judge
from readspan.training.recipe import load_recipe

HELD_OUT = load_recipe(str(Path(__file__).parent / "recipes" / "documents.toml")).held_out


def situations_for(data: LabelledData, *, is_slow: bool) -> Iterator[Situation]:
    yield from situations_of(
        (each.split(HELD_OUT)[1] for each in data.sets), print, 0.3 if is_slow else 0.5
    )
    # benchmarks/quality.py asks another fifth.
    answerable = [example for example in data.examples if example.references]
    yield from among_siblings(data.examples, answerable[2 :: 15 if is_slow else 5])


def on_quick(model: Model, quick: Model) -> Model:
    """Put a cascade's transformer behind other networks."""
    assert model.cascade
    own = replace(model.cascade, quick_calibration=quick.calibration, quick_ranker=quick.ranker)
    # This share of the adapter has much of its gain on documents, and little of its cost on SQuAD.
    own = replace(own, context_share=0.4, judge=Judge(own.judge.answerable, own.judge.right))
    return replace(quick, cascade=own, calibration=Calibration())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("dev", type=Path)
    parser.add_argument("questions", type=Path, nargs="+", help="each beside its docs folder")
    parser.add_argument("--matcher", type=Path, required=True, help="from train_matcher.py")
    parser.add_argument("--quick", help="for a cascade, the model that is to read first")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    model = with_full_paths(Model.open(arguments.model))
    if arguments.quick:
        model = on_quick(model, with_full_paths(Model.open(arguments.quick)))
    model = replace(model, ranker=Ranker({}, {}, {}, 0.0, arguments.matcher.read_text()))
    labels = [arguments.dev, *arguments.questions]
    data = read_labelled(labels, Use.SCORING, LoadOptions(), None, print)
    store_model(
        refitted(model, data, print, situations_for(data, is_slow=bool(model.cascade))),
        arguments.out,
    )


if __name__ == "__main__":
    main()
