"""An endless, repeatable stream of batches of like length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from readspan.text.lexicon import Lexicon
from readspan.training.augmentation.variation import Augmenter
from readspan.training.items import Item
from readspan.training.recipe import Recipe

# Items are drawn this many batches at a time, and sorted by length within that pool.
POOL_BATCHES = 128
# Batches of like context length trade items in groups of this many, by question length.
_GROUP_BATCHES = 4


@dataclass(frozen=True)
class Batch:
    inputs: Any  # What the network takes.
    spans: Tensor  # (batch, 2) first and last token; 0 without an answer
    span_weights: Tensor  # (batch,) 0 without an answer
    no_answer: Tensor  # (batch,) 1 without an answer
    # Soft labels, in place of `spans`: (batch, 2, context) probabilities of the start and the end.
    edges: Tensor | None = None


class BatchStream:
    """The items of step `n` depend only on `n`, the recipe and the progress at its pool's start."""

    def __init__(self, items: Sequence[Item], lexicon: Lexicon, recipe: Recipe) -> None:
        self._items, self._recipe = items, recipe
        self._augmenter = Augmenter(items, lexicon, recipe)
        self._pool: tuple[int, list[list[Item]]] | None = None

    def items_of(self, step: int, pool_progress: float) -> list[Item]:
        number, position = divmod(step, POOL_BATCHES)
        if self._pool is None or self._pool[0] != number:
            self._pool = number, self._draw_pool(number, pool_progress)
        return self._pool[1][position]

    def _draw_pool(self, number: int, progress: float) -> list[list[Item]]:
        items, recipe, size = self._items, self._recipe, self._recipe.batch_size
        first, count = number * POOL_BATCHES * size, POOL_BATCHES * size
        epochs = range(first // len(items), (first + count - 1) // len(items) + 1)
        order = np.concatenate(
            [np.random.default_rng([recipe.seed, 0, e]).permutation(len(items)) for e in epochs]
        )[first % len(items) :][:count]
        rng = np.random.default_rng([recipe.seed, 1, number])
        pool = [self._augmenter.vary(items[at], progress, rng) for at in order]
        pool.sort(key=lambda item: len(item.context))
        batches = []
        for at in range(0, count, _GROUP_BATCHES * size):
            group = sorted(pool[at : at + _GROUP_BATCHES * size], key=lambda i: len(i.question))
            batches += [group[start : start + size] for start in range(0, len(group), size)]
        return [batches[index] for index in rng.permutation(len(batches))]
