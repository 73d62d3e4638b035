"""An endless, repeatable stream of batches of like length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng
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
        self._pool = lru_cache(1)(self._draw_pool)

    def items_of(self, step: int, pool_progress: float) -> list[Item]:
        return self._pool(step // POOL_BATCHES, pool_progress)[step % POOL_BATCHES]

    def _draw_pool(self, number: int, progress: float) -> list[list[Item]]:
        size = self._recipe.batch_size
        order, rng = pool_order(len(self._items), self._recipe.seed, number, POOL_BATCHES * size)
        pool = [self._augmenter.vary(self._items[at], progress, rng) for at in order]
        pool.sort(key=lambda item: len(item.context))
        batches = []
        for at in range(0, len(pool), _GROUP_BATCHES * size):
            group = sorted(pool[at : at + _GROUP_BATCHES * size], key=lambda i: len(i.question))
            batches += [group[start : start + size] for start in range(0, len(group), size)]
        return [batches[index] for index in rng.permutation(len(batches))]


def pool_order(items: int, seed: int, number: int, size: int) -> tuple[list[int], Generator]:
    """Give a pool's indices, from one shuffled epoch after another, and the rng that varies it."""
    first = number * size
    epochs = range(first // items, (first + size - 1) // items + 1)
    order = np.concatenate([default_rng([seed, 0, epoch]).permutation(items) for epoch in epochs])
    return order[first % items :][:size].tolist(), default_rng([seed, 1, number])
