"""Run a compact network in the fused kernel, whose source is in `kernel/`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import compress, starmap
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import safetensors.numpy

from readspan.errors import ReadspanError
from readspan.reading.backends import Backend, Probabilities
from readspan.reading.backends.words import (
    SHORT_CHARACTERS,
    EncodedWindow,
    Question,
    WordBackend,
)
from readspan.reading.finder import Found, Span
from readspan.text.blocks import Context
from readspan.text.comparing import STOP_WORDS
from readspan.text.lexicon import NEGATIONS, WORD, Lexicon
from readspan.text.stretches import LONGEST_PHRASE
from readspan.text.tokens import ABBREVIATIONS, kinds_of
from readspan.text.vectors import LEVELS, VectorTable
from readspan.text.versions.laid_out import LONGEST_LENT, Piece, PiecedLine, lines_above, lines_in
from readspan.text.windows import Windowing

try:
    from readspan import _kernel

    PATHS = _kernel.paths()
except ImportError:  # It was installed without a compiler.
    PATHS = ()

ONNX_RUNTIME = "onnxruntime"
_VARIABLE = "READSPAN_KERNEL"
# A call cannot be stopped, so a context with more characters is read a window at a time.
_MOST_AT_ONCE = 100_000
_SHORT_TEXTS, _LONG_TEXTS = 128, 2
_WHOLE = Windowing(4096, 1, 1)

Reply = TypeVar("Reply")
_Lines = tuple[PiecedLine, ...]
_word_lists: WeakKeyDictionary[Lexicon, object] = WeakKeyDictionary()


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
        try:
            arrays = safetensors.numpy.load(weights)
            tensors = {name: array.astype(np.float32).tobytes() for name, array in arrays.items()}
            shape = settings["width"], settings["heads"], settings["blocks"], settings["skim"]
            own = *shape, text_version > 1, int8
            self.loaded = _kernel.load(path, tensors, own, *_buffers(table))
        except (safetensors.SafetensorError, KeyError, TypeError, OverflowError) as error:
            raise ValueError(f"its weights or settings are not valid ({error})") from error

    def __call__(self, question: Question, window: EncodedWindow) -> Probabilities:
        records = question.words.tobytes(), window.words.tobytes()
        edges, no_answer = _accepted(_kernel.read(((self.loaded, 1),), *records))
        start, end = np.frombuffer(edges, np.float32).reshape(2, -1)
        return Probabilities(start, end, no_answer)


class KernelBackend(WordBackend):
    """For text version 2, where the kernel finds the tokens too."""

    _network: KernelNetwork

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._word_lists = _word_lists_of(self._lexicon)
        # A text keeps its windows once it has been read.
        self._short_text = lru_cache(_SHORT_TEXTS)(self._context_text)
        self._long_text = lru_cache(_LONG_TEXTS)(self._context_text)
        self._asked = lru_cache(_SHORT_TEXTS)(self._question_text)

    def find_at_once(
        self, pairs: Sequence[tuple[str, Context]], top_k: int, prior_weight: float
    ) -> Iterator[Found | None]:
        return self.find_with([(self, 1)], pairs, top_k, prior_weight)

    def can_join(self, other: Backend) -> bool:
        return isinstance(other, KernelBackend) and other._lexicon is self._lexicon

    def find_with(
        self,
        shares: Iterable[tuple[Any, float]],
        pairs: Sequence[tuple[str, Context]],
        top_k: int,
        prior_weight: float,
    ) -> Iterator[Found | None]:
        """Go from texts to spans in one call, by the mean of backends that this one can join."""
        networks = tuple((backend._network.loaded, share) for backend, share in shares)
        fits = [len(context.text) <= _MOST_AT_ONCE for _, context in pairs]
        texts = tuple(starmap(self._texts, compress(pairs, fits)))
        replies = map(_accepted, _kernel.find(networks, texts, top_k, prior_weight))
        return (_found(*next(replies)) if each else None for each in fits)

    def _texts(self, question: str, context: Context) -> tuple[object, object]:
        text_of = self._short_text if len(context.text) <= SHORT_CHARACTERS else self._long_text
        return self._asked(question), text_of(context)

    def _question_text(self, question: str) -> object:
        line = (Piece(0, len(question), 0),), 0, 0
        return self._text(question, (), (line,), _WHOLE, is_question=True)

    def _context_text(self, context: Context) -> object:
        lines = tuple(lines_above(context)), tuple(lines_in(context))
        return self._text(context.text, *lines, self.windowing, is_question=False)

    def _text(
        self, text: str, above: _Lines, lines: _Lines, cut: Windowing, *, is_question: bool
    ) -> object:
        words = self._word_lists, kinds_of, self._lexicon.record
        sizes = cut.size, cut.overlap, cut.longest_span, LONGEST_PHRASE, LONGEST_LENT
        return _kernel.text(*words, text, above, lines, sizes, is_question)

    def _encode_question(self, question: str) -> Question:
        records = b"".join(each[0] for each in _kernel.windows(self._asked(question)))
        return Question(self._lexicon, np.frombuffer(records, WORD))

    def _encode_whole(self, context: Context) -> list[EncodedWindow]:
        windows = []
        for records, offsets, limits, *own in _kernel.windows(self._context_text(context)):
            words, ends = np.frombuffer(records, WORD), np.frombuffer(limits, np.int32)
            places = np.frombuffer(offsets, np.int64).reshape(-1, 2)
            windows.append(EncodedWindow(self._lexicon, words, places, range(*own), ends))
        return windows


class KernelTerms:
    """Quick ways to the terms of documents/ranking/passage_lines.py, and to their likeness."""

    def __init__(self, path: str, lexicon: Lexicon) -> None:
        self.find = partial(_kernel.terms, _word_lists_of(lexicon))
        self.compare = partial(_kernel.compare, path, *_buffers(lexicon.table))


def _buffers(table: VectorTable) -> tuple[Any, Any, Any, int]:
    scales = b"" if table.scales is None else table.scales.astype(np.float32)
    return table.codes, scales, LEVELS, table.dimensions


def _word_lists_of(lexicon: Lexicon) -> object:
    """Give the kernel's copy of the lists that words' records are made from."""
    if (copy := _word_lists.get(lexicon)) is None:
        lists = lexicon.table.words, NEGATIONS, ABBREVIATIONS, STOP_WORDS
        lines = tuple("\n".join(each).encode(errors="surrogatepass") for each in lists)
        copy = _word_lists[lexicon] = _kernel.lexicon(lines, lexicon.table.scales is None)
    return copy


def _accepted(reply: str | Reply) -> Reply:
    if isinstance(reply, str):
        raise ReadspanError(f"This model cannot read the text: {reply}.")
    return reply


def _found(spans: list[tuple[int, int, float]], log_answerable: float, windows: int) -> Found:
    return Found(list(starmap(Span, spans)), log_answerable, windows)
