"""An epoch's items: those of every training file, each as often as the recipe says."""

import math
import random
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from itertools import groupby
from pathlib import Path

from readspan.datasets.labelled_data import LabelledData
from readspan.errors import ReadspanError
from readspan.training.document_items import document_items
from readspan.training.items import Item, ItemMaker
from readspan.training.job import with_stock
from readspan.training.recipe import Recipe


def mixed_items(
    labels: LabelledData, maker: ItemMaker, recipe: Recipe, invalid: Callable[[str], None]
) -> list[Item]:
    items: list[Item] = []
    examples = with_stock(labels.examples, recipe.stock_texts, len(labels))
    for source, group in groupby(examples, lambda example: example.source):
        items += _repeated(maker.items(list(group)), Path(source), recipe)
    for each in labels.sets:
        items += _repeated(list(document_items(each, maker, invalid)), each.source, recipe)
    if not items:
        raise ReadspanError("There is nothing to train on: every context is empty.")
    return items


def _repeated(items: Sequence[Item], source: Path, recipe: Recipe) -> list[Item]:
    repeats = next((n for name, n in recipe.repeats.items() if fnmatch(source.name, name)), 1)
    part, whole = math.modf(repeats)
    return [*items] * int(whole) + random.Random(recipe.seed).sample(
        items, round(part * len(items))
    )
