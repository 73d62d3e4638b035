"""An epoch's items: those of every training file, each as often as the recipe says."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from itertools import groupby
from pathlib import Path
from typing import Any

from readspan.datasets.examples import Example
from readspan.datasets.labelled_data import LabelledData
from readspan.errors import ReadspanError
from readspan.text.comparing import is_pronoun
from readspan.training.document_items import document_items
from readspan.training.items import Item, ItemMaker
from readspan.training.job import with_stock
from readspan.training.lessons import lessons_of
from readspan.training.recipe import Recipe


def mixed_items(
    labels: LabelledData, maker: ItemMaker, recipe: Recipe, invalid: Callable[[str], None]
) -> list[Item]:
    items: list[Item] = []
    for source, examples in examples_by_file(labels, recipe):
        is_natural = fnmatch(source.name, recipe.natural_questions)
        own = [replace(item, is_natural=is_natural) for item in maker.items(examples)]
        items += repeated(own, source, recipe)
    for each in labels.sets:
        items += repeated(
            list(document_items(lessons_of(each, invalid), maker, invalid)), each.source, recipe
        )
    if not items:
        raise ReadspanError("There is nothing to train on: every context is empty.")
    return items


def examples_by_file(labels: LabelledData, recipe: Recipe) -> Iterator[tuple[Path, list[Example]]]:
    examples = with_stock(labels.examples, recipe.stock_texts, len(labels))
    for source, group in groupby(examples, lambda example: example.source):
        yield Path(source), [e for e in group if recipe.pronoun_answers or not _is_pronoun(e)]


def _is_pronoun(example: Example) -> bool:
    return any(is_pronoun(each.text) for each in example.references)


def repeated(items: Sequence[Any], source: Path, recipe: Recipe) -> list[Any]:
    repeats = next((n for name, n in recipe.repeats.items() if fnmatch(source.name, name)), 1)
    part, whole = math.modf(repeats)
    return [*items] * int(whole) + random.Random(recipe.seed).sample(
        items, round(part * len(items))
    )
