"""From items to a batch: padded arrays, which any process can make, and then tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from readspan.networks.interface import Inputs
from readspan.text.features import ContextSide, Side
from readspan.text.lexicon import Words
from readspan.text.vectors import LEVELS, VectorTable
from readspan.text.versions import TEXT_VERSIONS
from readspan.training.batches import Batch
from readspan.training.items import Item

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Padding:
    """Pads items into arrays. They hold rows of the vector table, which `Collator` looks up."""

    text_version: int = 1
    approximate_weight: float = 1.0
    # Without them, the inputs have only vectors, characters and masks: all that the report uses.
    has_features: bool = True
    is_coarse: bool = False  # Few enough shapes to compile each.

    def arrays(self, items: Sequence[Item]) -> Arrays:
        # Few distinct shapes in any case, because torch builds a CPU kernel for each that it meets.
        least = (32, 64) if self.is_coarse else (4, 8)
        questions = _round_up(max(len(item.question) for item in items), least[0], share=3)
        contexts = _round_up(max(len(item.context) for item in items), least[1], share=8)
        padded: Arrays = {}
        for row, item in enumerate(items):
            asked = questions, slice(questions - len(item.question), questions)
            read = contexts, slice(len(item.context))
            sides = {"question": [asked], "context": [read], "same": [asked, read]}
            for name, array in self._own(item.question, item.context).items():
                axes = sides[name.partition("_")[0]]
                if name not in padded:
                    shape = (len(items), *(axis[0] for axis in axes), *array.shape[len(axes) :])
                    padded[name] = np.zeros(shape, array.dtype)
                padded[name][row][tuple(axis[1] for axis in axes)] = array
        weights = [(self.approximate_weight if i.approximate else 1) * bool(i.span) for i in items]
        return padded | {
            "spans": np.array([item.span or (0, 0) for item in items], np.int64),
            "span_weights": np.array(weights, np.float32),
            "no_answer": np.array([item.span is None for item in items], np.float32),
        }

    def _own(self, question: Words, context: Words) -> Arrays:
        arrays: Arrays = {}
        if self.has_features:
            sides = Side.of(question, None), ContextSide.of(context, None)
            arrays = TEXT_VERSIONS[self.text_version].network_inputs(*sides)
        for side, words in (("question", question), ("context", context)):
            arrays[f"{side}_vectors"] = words["row"]
            arrays[f"{side}_characters"] = words["characters"]
            arrays[f"{side}_mask"] = np.ones(len(words), bool)
        return arrays


@dataclass(frozen=True)
class Collator:
    """Keeps the vector table on the device, and looks rows up there."""

    table: VectorTable
    device: torch.device
    padding: Padding = Padding()

    def __call__(self, items: Sequence[Item]) -> Batch:
        return self.batch(self.padding.arrays(items))

    def batch(self, arrays: Arrays) -> Batch:
        tensors = {name: self._moved(array) for name, array in arrays.items()}
        labels = [tensors.pop(name) for name in ("spans", "span_weights", "no_answer")]
        for name in ("question_vectors", "context_vectors"):
            tensors[name] = self._vectors(tensors[name])
        unread = dict.fromkeys(Inputs._fields[:9], torch.empty(0))
        return Batch(Inputs(**(unread | tensors)), *labels)

    def _moved(self, array: np.ndarray) -> Tensor:
        tensor = torch.from_numpy(array)
        is_gpu = self.device.type == "cuda"
        return tensor.pin_memory().to(self.device, non_blocking=True) if is_gpu else tensor

    def _vectors(self, rows: Tensor) -> Tensor:
        if self.device.type == "cpu":
            return torch.from_numpy(self.table.lookup(rows.numpy()))
        return decoded(rows, *self._on_device)

    @cached_property
    def _on_device(self) -> tuple[Tensor, Tensor | None, Tensor]:
        return table_on(self.table, self.device)


def table_on(table: VectorTable, device: torch.device) -> tuple[Tensor, Tensor | None, Tensor]:
    scales = None if table.scales is None else torch.tensor(table.scales, device=device)
    return torch.tensor(table.codes, device=device), scales, torch.tensor(LEVELS, device=device)


def decoded(rows: Tensor, codes: Tensor, scales: Tensor | None, levels: Tensor) -> Tensor:
    """Look rows up and dequantise them on the device, as `VectorTable.lookup` does in NumPy."""
    if scales is None:
        return codes[rows].float()
    pairs = codes[rows].long()
    values = levels[torch.stack([pairs >> 4, pairs & 15], dim=-1).flatten(-2)]
    return values * scales[rows].float().unsqueeze(-1)


def _round_up(length: int, least: int, share: int) -> int:
    """Round to a multiple of a power of two: at least `least`, else at most `length / share`."""
    multiple = max(least, 1 << max((length // share).bit_length() - 1, 0))
    return -(-length // multiple) * multiple
