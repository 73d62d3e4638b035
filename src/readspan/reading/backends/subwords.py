"""The backend of Hugging Face's extractive models, which read pieces of words."""

import copy
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from readspan.errors import ReadspanError
from readspan.parallel.turns import checkpoint
from readspan.reading.backends import AskedWindow, Backend, Probabilities
from readspan.text.blocks import Context
from readspan.text.lexicon import Lexicon, matched_rarity
from readspan.text.tokens import Tokens, find_tokens, question_tokens
from readspan.text.windows import Windowing, overlapping
from readspan.text.word_pieces import Frame, Subword, SubwordTokenizer

# What these models were trained with, in their own tokens, the question's included.
_WINDOW, _OVERLAP, _LONGEST_SPAN = 384, 128, 30
# A long context is tokenized a piece at a time. A cut before a space changes no token.
_PIECE = re.compile(r".{1,20000}\Z|.{1,19999}\S(?= )|.{1,20000}", re.DOTALL)


@dataclass(frozen=True)
class Transformer:
    # From a sequence's ids and kinds to its (2, length) logits of start and end.
    logits: Callable[[Sequence[int], Sequence[int]], NDArray[np.float32]]
    tokenizer: SubwordTokenizer
    null: int | None  # The id of the token that stands for "no answer".
    capacity: int  # In tokens.
    is_question_first: bool = True


class SubwordBackend(Backend):
    def __init__(self, network: Transformer, lexicon: Callable[[], Lexicon]) -> None:
        self._network, self._lexicon = network, lexicon
        self._tokenizer, self._capacity = network.tokenizer, network.capacity
        self._whole_words = True
        size = min(_WINDOW, self._capacity)
        overlap = min(_OVERLAP, size // 2)
        self.windowing = Windowing(size, overlap, min(_LONGEST_SPAN, overlap))

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        other = copy.copy(self)
        other.windowing, other._whole_words = windowing, whole_words
        return other

    def windows(self, question: str, context: Context) -> Iterator[AskedWindow]:
        text = context.text
        if next(find_tokens(text), None) is None:
            return
        frame = self._tokenizer.frame(question, is_question_first=self._network.is_question_first)
        for tokens, own in overlapping(self._tokens(text), self._beside(len(frame.ids))):
            offsets = np.array([token[1:] for token in tokens], np.int64)
            is_word = offsets[:, 0] < offsets[:, 1]
            if is_word[own.start : own.stop].any():
                read = partial(self._probabilities, frame, tokens, is_word)
                words = text[tokens[0].start : tokens[-1].end]
                yield AskedWindow(
                    read, partial(self._matched_rarity, question, words), offsets, own
                )

    def _matched_rarity(self, question: str, window: str) -> float:
        if next(find_tokens(window), None) is None:
            return 0.0
        encode = self._lexicon().encode
        return matched_rarity(encode(question_tokens(question)), encode(Tokens.in_text(window)))

    def _beside(self, question: int) -> Windowing:
        """Give the context what the question leaves, with a larger window if that is too little."""
        size, overlap, longest = astuple(self.windowing)
        room = min(max(size - question, overlap + overlap // 3 + 1), self._capacity - question)
        if room <= longest:
            raise ReadspanError(
                f"The question takes {question} of this model's {self._capacity} tokens, "
                "which leaves too few for an answer. Shorten it."
            )
        return Windowing.moving_on(room, overlap, longest)

    def _tokens(self, context: str) -> Iterator[Subword]:
        for piece in _PIECE.finditer(context):
            checkpoint()
            for id_, start, end in self._tokenizer.tokens(piece[0], whole_words=self._whole_words):
                yield Subword(id_, piece.start() + start, piece.start() + end)

    def _probabilities(
        self, frame: Frame, tokens: list[Subword], is_word: NDArray[np.bool_]
    ) -> Probabilities:
        at, length, null_id = frame.at, len(tokens), self._network.null
        ids, kinds = frame.around([token.id for token in tokens])
        logits = self._network.logits(ids, kinds)
        edges = np.where(is_word, logits[:, at : at + length], -np.inf).astype(np.float32)
        totals = np.logaddexp.reduce(edges, axis=1, keepdims=True)
        # With these odds, a span beats "no answer" just when its logits beat the null token's.
        null = logits[:, ids.index(null_id) if null_id in ids else 0]
        start, end = edges - totals
        return Probabilities(start, end, float(null.sum() - totals.sum()))
