"""Examples as a network trains on them: a window of context at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from readspan.datasets.examples import Example
from readspan.datasets.loading import LONGEST_ANSWER
from readspan.errors import ReadspanError
from readspan.text.lexicon import STARTS_SENTENCE, STEM, Lexicon, Words
from readspan.text.tokens import Tokens, find_tokens, question_tokens
from readspan.text.windows import Windowing, split_windows

# Of a very long context, only this many windows are set against the answer's.
_MOST_RIVALS = 64


@dataclass(frozen=True, slots=True)
class EncodedWindow:
    tokens: Tokens
    words: Words
    lower_case: Words


@dataclass(frozen=True, slots=True)
class Item:
    question: Words
    context: Words
    span: tuple[int, int] | None  # The answer's first and last token.
    approximate: bool
    article: str
    lower_case_question: Words
    lower_case_context: Words
    rivals: tuple[EncodedWindow, ...]  # Windows without the answer, those most like it first.


def make_items(examples: Sequence[Example], lexicon: Lexicon, windowing: Windowing) -> list[Item]:
    """Make an item of each question, with the window that holds its answer or seems most likely to.

    Nearly every window of a long context has no answer. As items they would drown the rest.
    """
    encoded: dict[str, list[EncodedWindow]] = {}
    items = []
    for example in examples:
        if example.context not in encoded:
            split = split_windows(example.context, windowing)
            encoded[example.context] = [_encode(window.tokens, lexicon) for window in split]
        if windows := encoded[example.context]:
            items.append(
                _item(example, _encode(question_tokens(example.question), lexicon), windows)
            )
    if not items:
        raise ReadspanError("There is nothing to train on: every context is empty.")
    return items


def widened(windowing: Windowing, examples: Sequence[Example], least: int) -> Windowing:
    """Make room for spans of `least` tokens, and for the longest of the examples' answers."""
    texts = (e.context[start:end] for e in examples for start, end in e.spans[:1])
    longest = max(least, windowing.longest_span, *(len(list(find_tokens(text))) for text in texts))
    longest = min(longest, LONGEST_ANSWER)
    if longest <= windowing.overlap:
        return replace(windowing, longest_span=longest)
    return Windowing(max(windowing.size, 2 * longest), longest, longest)


def likeness(question: Words, context: Words) -> float:
    """Add up the rarity of the question's words that the context has."""
    is_found = (question["forms"][:, STEM, None] == context["forms"][:, STEM]).any(axis=1)
    return float(np.dot(is_found, question["rarity"]))


def flagged_runs(words: Words, flag: int) -> list[slice]:
    """Find the runs of tokens with this flag, apart from a sentence's first token."""
    flagged = np.zeros(len(words) + 2, bool)
    flagged[1:-1] = words["flags"][:, flag] > words["flags"][:, STARTS_SENTENCE]
    edges = np.flatnonzero(flagged[1:] != flagged[:-1]).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _encode(tokens: Tokens, lexicon: Lexicon) -> EncodedWindow:
    lowered = Tokens([word.lower() for word in tokens.words], tokens.offsets)
    return EncodedWindow(tokens, lexicon.encode(tokens), lexicon.encode(lowered))


def _item(example: Example, asked: EncodedWindow, windows: list[EncodedWindow]) -> Item:
    span, rivals = None, list(windows)
    if example.references:
        window, span = _holding(example, windows)
        start, end = example.spans[0]
        # A window with part of the answer, or with its words again, may be right too.
        rivals = [
            rival
            for rival in windows
            for first, last in [(rival.tokens.offsets[0, 0], rival.tokens.offsets[-1, 1])]
            if (last <= start or end <= first)
            and not any(r.text in example.context[first:last] for r in example.references)
        ]
    if len(rivals) > 1:
        rivals.sort(key=lambda rival: -likeness(asked.words, rival.words))
    if not example.references:
        window = rivals.pop(0)
    return Item(
        asked.words,
        window.words,
        span,
        example.approximate,
        example.article,
        asked.lower_case,
        window.lower_case,
        tuple(rivals[:_MOST_RIVALS]),
    )


def _holding(
    example: Example, windows: Sequence[EncodedWindow]
) -> tuple[EncodedWindow, tuple[int, int]]:
    """Find the window that has the whole answer furthest from its edges."""
    start, end = example.spans[0]
    found = []
    for index, window in enumerate(windows):
        offsets = window.tokens.offsets
        first = int(offsets[:, 1].searchsorted(start, "right"))
        last = int(offsets[:, 0].searchsorted(end, "left")) - 1
        begins_here = index == 0 or offsets[0, 0] <= start
        ends_here = index == len(windows) - 1 or end <= offsets[-1, 1]
        if first <= last and begins_here and ends_here:
            found.append((min(first, len(offsets) - last), window, (first, last)))
    if not found:
        raise ReadspanError(
            f"{example.source}, question {example.id}: no window holds the whole answer. "
            "Shorten the answer, or pass --set span_from_labels=true."
        )
    return max(found, key=lambda each: each[0])[1:]
