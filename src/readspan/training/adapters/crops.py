"""Batches for an adapter: each passage is cut down around its answer, since tokens cost time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from readspan.networks.adapted import AdaptedTransformer, SubwordInputs
from readspan.text.blocks import Context
from readspan.text.comparing import content_stems
from readspan.text.rendering import Rendering
from readspan.text.tokens import sentence_ends
from readspan.text.word_pieces import SubwordTokenizer
from readspan.training.batches import Batch, pool_order
from readspan.training.hardware import Hardware
from readspan.training.lessons import Lesson
from readspan.training.recipe import Recipe

_POOL_BATCHES = 32
# In tokens: the most of a passage's titles, and what a crop keeps on either side of a long answer.
_LONGEST_TITLES, _MARGIN = 32, 12


@dataclass(frozen=True)
class Crop:
    ids: list[int]
    kinds: list[int]
    is_edge: list[bool]
    span: tuple[int, int] | None
    is_soft: bool


class CropStream:
    """The crops of step `n` depend only on `n` and the recipe."""

    def __init__(
        self, lessons: Sequence[Lesson], tokenizer: SubwordTokenizer, recipe: Recipe
    ) -> None:
        self._lessons, self._tokenizer, self._recipe = lessons, tokenizer, recipe
        self._pool = lru_cache(1)(self._draw_pool)

    def crops_of(self, step: int) -> list[Crop]:
        return self._pool(step // _POOL_BATCHES)[step % _POOL_BATCHES]

    def _draw_pool(self, number: int) -> list[list[Crop]]:
        size = self._recipe.batch_size
        order, rng = pool_order(len(self._lessons), self._recipe.seed, number, _POOL_BATCHES * size)
        pool = [self._crop(self._lessons[at], rng) for at in order]
        pool.sort(key=lambda crop: len(crop.ids))
        return [pool[at * size : (at + 1) * size] for at in rng.permutation(_POOL_BATCHES)]

    def _crop(self, lesson: Lesson, rng: np.random.Generator) -> Crop:
        question, context, span = lesson.question, lesson.context, lesson.span
        if lesson.rivals and rng.random() < self._recipe.other_windows:
            rank = int(min(len(lesson.rivals) + 1, 6) ** rng.random()) - 1
            context, span = lesson.rivals[rank], None
        if rng.random() < self._recipe.lower_case_questions:
            question = question.lower().rstrip("? ")
        focus = span or _likeliest_sentence(question, context)
        rendering = Rendering.of(context)
        tokens = self._tokenizer.tokens(rendering.text)
        edges = np.array([token[1:] for token in tokens], np.int64)
        offsets, _ = rendering.in_context(edges.reshape(-1, 2))
        is_edge = offsets[:, 0] < offsets[:, 1]
        inside = np.flatnonzero(is_edge & (offsets[:, 0] < focus[1]) & (focus[0] < offsets[:, 1]))
        titles = int(is_edge.argmax()) if context.titles else 0
        first, last = (int(inside[0]), int(inside[-1])) if len(inside) else (titles, titles)
        frame = self._tokenizer.frame(question)
        kept = self._kept(titles, first, last, len(edges), rng)
        ids, kinds = frame.around([tokens[at].id for at in kept])
        marks = [True] + [False] * (len(ids) - 1)
        marks[frame.at : frame.at + len(kept)] = is_edge[kept].tolist()
        if not (span and len(inside) and last in kept):
            return Crop(ids, kinds, marks, None, lesson.is_soft)
        span = frame.at + kept.index(first), frame.at + kept.index(last)
        return Crop(ids, kinds, marks, span, lesson.is_soft)

    def _kept(
        self, titles: int, first: int, last: int, count: int, rng: np.random.Generator
    ) -> list[int]:
        """Choose the titles, and a run of tokens that has those from `first` to `last`."""
        most = self._recipe.window
        length = min(max(self._recipe.crop_tokens, last - first + 2 * _MARGIN), most)
        # What bears on an answer mostly stands before it.
        before = int(max(length - (last + 1 - first), 0) * rng.uniform(0.4, 0.9))
        start = max(min(first - before, count - length), titles)
        above = [*range(min(titles, _LONGEST_TITLES) - 1), titles - 1] if titles else []
        return [*above, *range(start, min(start + length, count))]


def collate_crops(crops: Sequence[Crop], network: AdaptedTransformer, hardware: Hardware) -> Batch:
    device = hardware.device
    length = -(-max(len(crop.ids) for crop in crops) // 8) * 8

    def padded(rows: list[list[Any]], filling: Any) -> torch.Tensor:
        return torch.tensor([row + [filling] * (length - len(row)) for row in rows], device=device)

    inputs = SubwordInputs(
        padded([crop.ids for crop in crops], 0),
        padded([crop.kinds for crop in crops], 0),
        padded([[True] * len(crop.ids) for crop in crops], False),
        padded([crop.is_edge for crop in crops], False),
    )
    has_span = torch.tensor([float(bool(crop.span)) for crop in crops], device=device)
    spans = torch.tensor([crop.span or (1, 1) for crop in crops], device=device) - 1
    edges = torch.nn.functional.one_hot(spans, length - 1).float()
    if soft := [at for at, crop in enumerate(crops) if crop.is_soft]:
        with torch.no_grad(), hardware.autocast():
            base = network(SubwordInputs(*(each[soft] for each in inputs)), is_base=True)
        edges[soft] = torch.stack([base.start, base.end], 1).exp()
        has_span[soft] = (-base.null).sigmoid().mean(1)
    return Batch(inputs, spans, has_span, 1 - has_span, edges)


def _likeliest_sentence(question: str, context: Context) -> tuple[int, int]:
    """Give the characters of the sentence or line that has most of the question."""
    text, asked = context.text, content_stems(question)
    cuts = {0, len(text), *sentence_ends(text, 0, len(text))}
    edges = sorted(cuts | {block.start for block in context.blocks or ()})
    spans = [(a, b) for a, b in pairwise(edges) if text[a:b].strip()]
    return max(spans, key=lambda span: len(asked & content_stems(text[slice(*span)])))
