"""An epoch's items: those of every training file, each as often as the recipe says."""

import math
import random
from collections.abc import Callable, Iterable
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import TypeVar

from readspan.datasets.examples import Example
from readspan.datasets.labelled_data import LabelledData
from readspan.datasets.unanswerable import stock_examples
from readspan.errors import ReadspanError
from readspan.text.comparing import is_pronoun
from readspan.training.items import Item, ItemMaker
from readspan.training.lessons import Lesson, lessons_of
from readspan.training.recipe import Recipe

Taught = TypeVar("Taught")


def mixed_items(
    labels: LabelledData, maker: ItemMaker, recipe: Recipe, invalid: Callable[[str], None]
) -> list[Item]:
    def of_examples(source: Path, examples: list[Example]) -> list[Item]:
        is_natural = fnmatch(source.name, recipe.natural_questions)
        return [replace(item, is_natural=is_natural) for item in maker.items(examples)]

    return mixed(labels, recipe, of_examples, partial(maker.folder_items, invalid=invalid), invalid)


def mixed(
    labels: LabelledData,
    recipe: Recipe,
    of_examples: Callable[[Path, list[Example]], list[Taught]],
    of_lessons: Callable[[Iterable[Lesson]], Iterable[Taught]],
    invalid: Callable[[str], None],
) -> list[Taught]:
    """Convert each file's questions, on contexts or on a folder, and repeat them."""
    # Whatever the labels are about, stock texts are something else to ask their questions of.
    stock = stock_examples(for_training=True) if recipe.stock_texts else []
    added = islice(cycle(stock), math.ceil(recipe.stock_texts * len(labels)))
    epoch: list[Taught] = []
    for source, group in groupby([*labels.examples, *added], lambda e: Path(e.source)):
        examples = [e for e in group if recipe.pronoun_answers or not _is_pronoun(e)]
        epoch += _repeated(of_examples(source, examples), source, recipe)
    for each in labels.sets:
        epoch += _repeated(list(of_lessons(lessons_of(each, invalid))), each.source, recipe)
    if not epoch:
        raise ReadspanError("There is nothing to train on: every context is empty or left out.")
    return epoch


def _is_pronoun(example: Example) -> bool:
    return any(is_pronoun(each.text) for each in example.references)


def _repeated(items: list[Taught], source: Path, recipe: Recipe) -> list[Taught]:
    repeats = next((n for name, n in recipe.repeats.items() if fnmatch(source.name, name)), 1)
    part, whole = math.modf(repeats)
    return items * int(whole) + random.Random(recipe.seed).sample(items, round(part * len(items)))
