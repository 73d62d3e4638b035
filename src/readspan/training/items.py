"""Examples as a network trains on them: a window of context at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from readspan.datasets.examples import Example
from readspan.datasets.loading import LONGEST_ANSWER
from readspan.errors import ReadspanError
from readspan.text.blocks import Context
from readspan.text.lexicon import Lexicon, Words, matched_rarity
from readspan.text.tokens import Tokens, find_tokens, question_tokens
from readspan.text.versions import TEXT_VERSIONS
from readspan.text.windows import Windowing
from readspan.training.lessons import Lesson

# Of a very long context, only this many windows are set against the answer's.
_MOST_RIVALS = 64


@dataclass(frozen=True, slots=True)
class BothCases:
    """A window or a question, encoded as it is written and in lower case."""

    tokens: Tokens
    words: Words
    lower_case: Words


@dataclass(frozen=True, slots=True)
class Item:
    question: Words
    context: Words
    lower_case_question: Words
    lower_case_context: Words
    rivals: tuple[BothCases, ...]  # Windows without the answer, those most like it first.
    span: tuple[int, int] | None = None  # The answer's first and last token.
    approximate: bool = False
    article: str = ""
    in_document: bool = False  # Its context is a passage, under its titles.
    is_natural: bool = False  # Its question was not written to mislead, even if it has no answer.


@dataclass(frozen=True)
class ItemMaker:
    lexicon: Lexicon
    windowing: Windowing
    text_version: int = 1

    def windows(self, context: Context) -> list[BothCases]:
        split = TEXT_VERSIONS[self.text_version].split_windows(context, self.windowing)
        return [self.encode(window.tokens) for window in split]

    def item(self, question: str, window: BothCases, rivals: Sequence[BothCases] = ()) -> Item:
        """Make an item that has no label yet."""
        asked, kept = self.encode(question_tokens(question)), tuple(rivals[:_MOST_RIVALS])
        return Item(asked.words, window.words, asked.lower_case, window.lower_case, kept)

    def items(self, examples: Sequence[Example]) -> list[Item]:
        """Give each question the window that holds its answer, or that seems most likely to.

        Nearly every window of a long context has no answer. As items they would drown the rest.
        """
        windows = cache(lambda text: self.windows(Context(text)))
        return [self._of(e, windows(e.context)) for e in examples if windows(e.context)]

    def folder_items(
        self, lessons: Iterable[Lesson], invalid: Callable[[str], None]
    ) -> Iterator[Item]:
        windows = cache(self.windows)
        for lesson in lessons:
            rivals = [window for context in lesson.rivals for window in windows(context)[:1]]
            own = windows(lesson.context)
            found = _holding(*lesson.span, own) if lesson.span else (own[0], None) if own else None
            if found:
                item = self.item(lesson.question, found[0], rivals)
                yield replace(item, span=found[1], article=lesson.article, in_document=True)
            elif lesson.span:
                invalid(f"{lesson.place}: no window holds the whole answer.")

    def _of(self, example: Example, windows: list[BothCases]) -> Item:
        span, rivals = None, list(windows)
        if example.references:
            start, end = example.spans[0]
            if not (found := _holding(start, end, windows)):
                raise ReadspanError(
                    f"{example.source}, question {example.id}: no window holds the whole answer. "
                    "Shorten the answer, or pass --set span_from_labels=true."
                )
            window, span = found
            # A window with part of the answer, or with its words again, may be right too.
            rivals = [
                rival
                for rival in windows
                for first, last in [(rival.tokens.offsets[0, 0], rival.tokens.offsets[-1, 1])]
                if (last <= start or end <= first)
                and not any(r.text in example.context[first:last] for r in example.references)
            ]
        if len(rivals) > 1:
            asked = self.lexicon.encode(question_tokens(example.question))
            rivals.sort(key=lambda rival: -matched_rarity(asked, rival.words))
        if not example.references:
            window = rivals.pop(0)
        item = self.item(example.question, window, rivals)
        return replace(item, span=span, approximate=example.approximate, article=example.article)

    def encode(self, tokens: Tokens) -> BothCases:
        lowered = replace(tokens, words=[word.lower() for word in tokens.words])
        return BothCases(tokens, self.lexicon.encode(tokens), self.lexicon.encode(lowered))


def widened(windowing: Windowing, examples: Sequence[Example], least: int) -> Windowing:
    """Make room for spans of `least` tokens, and for the longest of the examples' answers."""
    texts = (e.context[start:end] for e in examples for start, end in e.spans[:1])
    longest = max(least, windowing.longest_span, *(len(list(find_tokens(text))) for text in texts))
    longest = min(longest, LONGEST_ANSWER)
    if longest <= windowing.overlap:
        return replace(windowing, longest_span=longest)
    return Windowing(max(windowing.size, 2 * longest), longest, longest)


def _holding(
    start: int, end: int, windows: Sequence[BothCases]
) -> tuple[BothCases, tuple[int, int]] | None:
    """Find the window that has these characters whole and furthest from its edges."""
    found = []
    for index, window in enumerate(windows):
        real = np.flatnonzero(window.tokens.offsets[:, 0] < window.tokens.offsets[:, 1])
        offsets = window.tokens.offsets[real]
        first = int(offsets[:, 1].searchsorted(start, "right"))
        last = int(offsets[:, 0].searchsorted(end, "left")) - 1
        begins_here = index == 0 or offsets[0, 0] <= start
        ends_here = index == len(windows) - 1 or end <= offsets[-1, 1]
        if first <= last and begins_here and ends_here:
            span = int(real[first]), int(real[last])
            found.append((min(first, len(offsets) - last), window, span))
    return max(found, key=lambda each: each[0])[1:] if found else None
