"""The backend of Hugging Face's extractive models, which read pieces of words."""

import copy
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from readspan.errors import ReadspanError
from readspan.parallel.turns import checkpoint
from readspan.reading.backends import AskedWindow, Probabilities
from readspan.text.blocks import Context
from readspan.text.lexicon import Lexicon, matched_rarity
from readspan.text.tokens import Tokens, find_tokens, question_tokens
from readspan.text.windows import Windowing, overlapping

# What these models were trained with, in their own tokens, the question's included.
_WINDOW, _OVERLAP, _LONGEST_SPAN = 384, 128, 30
# A long context is tokenized a piece at a time. A cut before a space changes no token.
_PIECE = re.compile(r".{1,20000}\Z|.{1,19999}\S(?= )|.{1,20000}", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
# Longer than this, a run without spaces is no word, and an answer is not stretched to its ends.
_LONGEST_WORD = 100


class _Token(NamedTuple):
    id: int
    start: int
    end: int  # Equal to `start` for white space, at which no span starts or ends.


@dataclass(frozen=True)
class Transformer:
    # From a sequence's ids and kinds to its (2, length) logits of start and end.
    logits: Callable[[Sequence[int], Sequence[int]], NDArray[np.float32]]
    tokenizer: Any  # From `plain_tokenizer`.
    null: int | None  # The id of the token that stands for "no answer".
    capacity: int  # In tokens.
    is_question_first: bool = True


@dataclass(frozen=True)
class Frame:
    """A question with its special tokens. The context's go in at `at`."""

    ids: list[int]
    kinds: list[int]
    at: int
    context_kind: int

    @classmethod
    def of(cls, question: str, tokenizer: Any, *, is_question_first: bool = True) -> Self:
        pair = [as_tokenizable(question.strip()), "a"]
        encoding = tokenizer.encode(*(pair if is_question_first else pair[::-1]))
        side = int(is_question_first)
        places = [at for at, which in enumerate(encoding.sequence_ids) if which == side]
        ids, kinds = (
            values[: places[0]] + values[places[-1] + 1 :]
            for values in (encoding.ids, encoding.type_ids)
        )
        return cls(ids, kinds, places[0], encoding.type_ids[places[0]])

    def around(self, context: Sequence[int]) -> tuple[list[int], list[int]]:
        """Give the whole sequence's ids and kinds."""
        at, own = self.at, [self.context_kind] * len(context)
        return [*self.ids[:at], *context, *self.ids[at:]], self.kinds[:at] + own + self.kinds[at:]


def plain_tokenizer(tokenizer: Any) -> Any:
    """Copy a `tokenizers.Tokenizer`, so that it neither pads nor cuts."""
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # A user's "</s>" or "[SEP]" is only text.
    return tokenizer


def as_tokenizable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


class SubwordBackend:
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
        frame = Frame.of(
            question, self._tokenizer, is_question_first=self._network.is_question_first
        )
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

    def _tokens(self, context: str) -> Iterator[_Token]:
        for piece in _PIECE.finditer(context):
            text = as_tokenizable(piece[0])
            checkpoint()
            encoding = self._tokenizer.encode(text, add_special_tokens=False)
            edges = [trimmed(text, *offsets) for offsets in encoding.offsets]
            words: dict[int, tuple[int, int]] = {}
            for word, (start, end) in zip(encoding.word_ids, edges, strict=True):
                if start < end:
                    words[word] = words.get(word, (start, end))[0], end
            for id_, word, own in zip(encoding.ids, encoding.word_ids, edges, strict=True):
                start, end = words[word] if self._whole_words and own[0] < own[1] else own
                start, end = own if end - start > _LONGEST_WORD else (start, end)
                yield _Token(id_, piece.start() + start, piece.start() + end)

    def _probabilities(
        self, frame: Frame, tokens: list[_Token], is_word: NDArray[np.bool_]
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


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out white space, and keep combining marks with the letter that they belong to."""
    while start < end and (text[start].isspace() or _is_mark(text[start])):
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    while start < end < len(text) and _is_mark(text[end]):
        end += 1
    return start, end


def _is_mark(character: str) -> bool:
    return not character.isascii() and unicodedata.category(character).startswith("M")
