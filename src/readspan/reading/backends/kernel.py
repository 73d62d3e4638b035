"""Run a compact network in the fused kernel, whose source is in `kernel/`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import safetensors.numpy

from readspan.errors import ReadspanError
from readspan.reading.backends import Decoded, Probabilities
from readspan.reading.backends.words import (
    SHORT_CHARACTERS,
    EncodedWindow,
    Question,
    WordBackend,
)
from readspan.reading.finder import Found, Span
from readspan.text.blocks import Context
from readspan.text.lexicon import WORD
from readspan.text.stretches import LONGEST_PHRASE
from readspan.text.tokens import kinds_of
from readspan.text.vectors import LEVELS, VectorTable
from readspan.text.versions.laid_out import LONGEST_LENT, lines_above, lines_in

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
            vectors = table.codes, scales, LEVELS, table.dimensions
            self._network = _kernel.load(path, tensors, (*shape, text_version > 1, int8), *vectors)
        except (safetensors.SafetensorError, KeyError, TypeError, OverflowError) as error:
            raise ValueError(f"its weights or settings are not valid ({error})") from error

    def __call__(self, question: Question, window: EncodedWindow) -> Probabilities:
        written, no_answer, log_own, spans = next(self.read([(question, window)], top_k=1))
        start, end = np.frombuffer(written, np.float32).reshape(2, -1)
        return Probabilities(start, end, no_answer, None, Decoded(log_own, spans))

    def read(self, asked: Iterable[tuple[Question, EncodedWindow]], top_k: int) -> Iterator[Any]:
        """Read them all in one call. A window that cannot be read raises in its turn."""
        requests = [(q.words, w.words, w.limits, w.own.start, w.own.stop) for q, w in asked]
        for reply in _kernel.read(self._network, tuple(requests), top_k):
            if isinstance(reply, str):
                raise ReadspanError(f"This model cannot read the text: {reply}.")
            yield reply


class KernelBackend(WordBackend):
    """For text version 2, where the kernel finds the tokens too."""

    _SHORT_CONTEXTS = 128  # They have no features to keep.
    _network: KernelNetwork

    def find_at_once(
        self, pairs: Sequence[tuple[str, Context]], top_k: int
    ) -> Iterator[Found | None]:
        """Read every context that is one window, in one call."""
        each = [(q, self._short(c) if len(c.text) <= SHORT_CHARACTERS else []) for q, c in pairs]
        asked = [(self._question(q), windows[0]) for q, windows in each if len(windows) == 1]
        replies = self._network.read(asked, top_k)
        for _, windows in each:
            yield _found(windows[0], *next(replies)[1:]) if len(windows) == 1 else None

    def _encode_question(self, question: str) -> Question:
        records = _kernel.encode_question(kinds_of, self._lexicon.record, question)
        return Question(self._lexicon, np.frombuffer(records, WORD))

    def _encode_whole(self, context: Context) -> list[EncodedWindow]:
        lexicon, cut, windows = self._lexicon, self.windowing, []
        lines = tuple(lines_above(context)), tuple(lines_in(context))
        sizes = cut.size, cut.overlap, cut.longest_span, LONGEST_PHRASE, LONGEST_LENT
        encoded = _kernel.encode_context(kinds_of, lexicon.record, context.text, *lines, sizes)
        for records, offsets, limits, *own in encoded:
            words, ends = np.frombuffer(records, WORD), np.frombuffer(limits, np.int32)
            places = np.ndarray((len(words), 2), np.int64, offsets)
            windows.append(EncodedWindow(lexicon, words, places, range(*own), ends))
        return windows


def _found(
    window: EncodedWindow, no_answer: float, log_own: float, spans: list[tuple[int, int, float]]
) -> Found:
    place, log_answerable = window.offsets.item, -float(np.logaddexp(0, no_answer))
    found = [Span(place(a, 0), place(b, 1), log + log_answerable) for a, b, log in spans]
    return Found(found, min(log_answerable + log_own, 0.0), 1)
