"""Run a compact network in the fused kernel, whose source is in `kernel/`."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy

from readspan.errors import ReadspanError
from readspan.reading.backends import BestSpan, Probabilities
from readspan.reading.backends.words import EncodedWindow, Question
from readspan.text.vectors import LEVEL_PAIRS, VectorTable

try:
    from readspan import _kernel

    PATHS = _kernel.paths()
except ImportError:  # It was installed without a compiler.
    PATHS = ()

ONNX_RUNTIME = "onnxruntime"
_VARIABLE = "READSPAN_KERNEL"


def chosen_path() -> str:
    """Name the fastest way to run a compact network here, or the one that the user asks for."""
    possible = (*PATHS, ONNX_RUNTIME)
    path = os.environ.get(_VARIABLE) or possible[0]
    if path not in possible:
        raise ReadspanError(f"{_VARIABLE} is {path}. Here it can be {' or '.join(possible)}.")
    return path


class KernelNetwork:
    """Raises ValueError, with the cause, for weights that do not fit their settings."""

    def __init__(
        self,
        path: str,
        weights: bytes,
        settings: Mapping[str, Any],
        table: VectorTable,
        text_version: int,
        *,
        int8: bool = True,
    ) -> None:
        scales = b"" if table.scales is None else table.scales.astype(np.float32)
        try:
            arrays = safetensors.numpy.load(weights)
            tensors = {name: array.astype(np.float32).tobytes() for name, array in arrays.items()}
            shape = settings["width"], settings["heads"], settings["blocks"], settings["skim"]
            vectors = table.codes, scales, LEVEL_PAIRS, table.dimensions
            self._network = _kernel.load(path, tensors, (*shape, text_version > 1, int8), *vectors)
        except (safetensors.SafetensorError, KeyError, TypeError, OverflowError) as error:
            raise ValueError(f"its weights or settings are not valid ({error})") from error

    def __call__(self, question: Question, window: EncodedWindow) -> Probabilities:
        own, words = window.own, (question.words.view(np.uint8), window.words.view(np.uint8))
        try:
            written, no_answer, best = _kernel.read(
                self._network, *words, window.limits, own.start, own.stop
            )
        except ValueError as error:
            raise ReadspanError(f"This model cannot read the text: {error}.") from error
        edges = np.ndarray((2, len(window.words)), np.float32, written)
        return Probabilities(edges[0], edges[1], no_answer, best=BestSpan(*best))
