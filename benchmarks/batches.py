"""Measure how many examples a second one core makes into batches."""

import argparse
import time
from pathlib import Path

from measure import print_table, use_two_cores

from readspan.datasets.loading import Use, read_examples
from readspan.models.opening import bundled_lexicon
from readspan.training.architectures import reads_features
from readspan.training.batches import BatchStream
from readspan.training.collation import Padding
from readspan.training.items import ItemMaker
from readspan.training.recipe import load_recipe

STEPS = 512


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="SQuAD 2.0's training set")
    examples = read_examples(parser.parse_args().train, Use.TRAINING)
    use_two_cores()
    lexicon, rows = bundled_lexicon(), []
    items = ItemMaker(lexicon, load_recipe("qanet").windowing).items(examples)
    for name, quick in (("qanet", False), ("bidaf-char", False), ("qanet", True)):
        recipe = load_recipe(name, quick=quick)
        padding = Padding(has_features=reads_features(recipe.architecture, recipe.network))
        stream, began = BatchStream(items, lexicon, recipe), time.perf_counter()
        for step in range(STEPS):
            padding.arrays(stream.items_of(step, 0.0))
        rate = STEPS * recipe.batch_size / (time.perf_counter() - began)
        rows.append([name + " --quick" * quick, f"{rate:,.0f}"])
    print_table(["recipe", "examples a second"], rows)


if __name__ == "__main__":
    main()
