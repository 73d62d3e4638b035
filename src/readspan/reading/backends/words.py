"""The backend of readspan's own networks, which read words and their vectors."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from readspan.parallel.turns import checkpoint
from readspan.reading.backends import AskedWindow, Backend, Probabilities
from readspan.text.blocks import Context
from readspan.text.features import ContextSide, Side
from readspan.text.lexicon import Lexicon, Words, matched_closely, matched_rarity
from readspan.text.stretches import span_limits
from readspan.text.tokens import question_tokens
from readspan.text.versions import TEXT_VERSIONS
from readspan.text.windows import Windowing

# Questions come several to a text. So the features of the last few short contexts are kept, and
# the tokens of the last two long ones.
SHORT_CHARACTERS, _SHORT_CONTEXTS = 10_000, 32
LONG_CHARACTERS, _LONG_CONTEXTS = 500_000, 2


@dataclass
class Question:
    lexicon: Lexicon
    words: Words

    @cached_property
    def side(self) -> Side:
        return Side.of(self.words, self.lexicon.table)


@dataclass
class EncodedWindow:
    lexicon: Lexicon
    words: Words
    offsets: NDArray[np.int64]
    own: range
    limits: NDArray[np.int32]  # As `AskedWindow` has them, and 0 for a token that is no edge.

    @cached_property
    def side(self) -> ContextSide:
        return ContextSide.of(self.words, self.lexicon.table)


WordNetwork: TypeAlias = Callable[[Question, EncodedWindow], Probabilities]


@dataclass(frozen=True)
class FromArrays:
    """A network that is given its features, where the kernel works them out itself."""

    call: Callable[[Mapping[str, NDArray[np.generic]]], Probabilities]
    text_version: int = 1

    def __call__(self, question: Question, window: EncodedWindow) -> Probabilities:
        version = TEXT_VERSIONS[self.text_version]
        return self.call(version.network_inputs(question.side, window.side))


class WordBackend(Backend):
    """The network sees one window at a time, with no padding.

    On a CPU that is as fast as a batch, and an answer cannot depend on the questions asked beside
    it. `cut_as` is the text version whose windows it reads: a newer one's, in a mixed ensemble.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        windowing: Windowing,
        network: WordNetwork,
        text_version: int = 1,
        cut_as: int | None = None,
    ) -> None:
        self._lexicon, self.windowing, self._network = lexicon, windowing, network
        self._version, self._cut_as = text_version, cut_as or text_version
        self._short = lru_cache(_SHORT_CONTEXTS)(self._encode_whole)
        self._long = lru_cache(_LONG_CONTEXTS)(self._encode_whole)
        self._question = lru_cache(1)(self._encode_question)  # It is asked of many passages.

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        if windowing == self.windowing:
            return self
        return type(self)(self._lexicon, windowing, self._network, self._version, self._cut_as)

    def windows(self, question: str, context: Context) -> Iterator[AskedWindow]:
        asked = self._question(question)
        match = matched_closely if self._cut_as > 1 else matched_rarity
        for window in self._encoded(context):
            read = partial(self._network, asked, window)
            matched = partial(match, asked.words, window.words)
            yield AskedWindow(read, matched, window.offsets, window.own, window.limits)

    def _encode_question(self, question: str) -> Question:
        return Question(self._lexicon, self._lexicon.encode(question_tokens(question)))

    def _encoded(self, context: Context) -> Iterable[EncodedWindow]:
        if len(context.text) <= SHORT_CHARACTERS:
            return self._short(context)
        if len(context.text) <= LONG_CHARACTERS:
            return map(replace, self._long(context))  # Copies, so that no features are kept.
        return self._encode(context)

    def _encode_whole(self, context: Context) -> list[EncodedWindow]:
        return list(self._encode(context))

    def _encode(self, context: Context) -> Iterator[EncodedWindow]:
        for window in TEXT_VERSIONS[self._cut_as].split_windows(context, self.windowing):
            checkpoint()
            tokens = window.tokens
            limits = np.arange(len(tokens), dtype=np.int32) + self.windowing.longest_span
            if self._cut_as > 1:
                np.minimum(limits, span_limits(tokens.marks), out=limits)
            limits *= tokens.offsets[:, 0] < tokens.offsets[:, 1]
            if self._version == 1:
                tokens = replace(tokens, marks=np.zeros_like(tokens.marks))
            words = self._lexicon.encode(tokens)
            yield EncodedWindow(self._lexicon, words, tokens.offsets, window.own, limits)
