"""Examples as a network trains on them: one item for each window of each question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from readspan.datasets.examples import Example
from readspan.errors import ReadspanError
from readspan.text.lexicon import Lexicon, Words
from readspan.text.tokens import Tokens, question_tokens
from readspan.text.windows import Windowing, split_windows


@dataclass(frozen=True, slots=True)
class Item:
    question: Words
    context: Words
    span: tuple[int, int] | None  # The answer's first and last token.
    approximate: bool
    article: str
    lower_case_question: Words
    lower_case_context: Words


def make_items(examples: Sequence[Example], lexicon: Lexicon, windowing: Windowing) -> list[Item]:
    """Label each window: it holds the answer whole, or none of it. The rest teach nothing."""
    windows: dict[str, list[tuple[Tokens, Words, Words]]] = {}
    items = []
    for example in examples:
        if example.context not in windows:
            windows[example.context] = [
                (window.tokens, *_both_cases(window.tokens, lexicon))
                for window in split_windows(example.context, windowing)
            ]
        question, lower_question = _both_cases(question_tokens(example.question), lexicon)
        labelled = list(_label(example, [window[0] for window in windows[example.context]]))
        if example.references and not any(span for _, span in labelled):
            raise ReadspanError(
                f"{example.place}: no window holds the whole answer. Shorten the answer, "
                "or raise the recipe's window and overlap."
            )
        for index, span in labelled:
            _, context, lower_context = windows[example.context][index]
            approximate, article = example.approximate, example.article
            items.append(
                Item(question, context, span, approximate, article, lower_question, lower_context)
            )
    if not items:
        raise ReadspanError("There is nothing to train on: every context is empty.")
    return items


def _both_cases(tokens: Tokens, lexicon: Lexicon) -> tuple[Words, Words]:
    lowered = Tokens([word.lower() for word in tokens.words], tokens.offsets)
    return lexicon.encode(tokens), lexicon.encode(lowered)


def _label(
    example: Example, windows: Sequence[Tokens]
) -> Iterator[tuple[int, tuple[int, int] | None]]:
    if not example.references:
        yield from ((index, None) for index in range(len(windows)))
        return
    start, end = example.locate(example.references[0])
    for index, tokens in enumerate(windows):
        first = int(tokens.offsets[:, 1].searchsorted(start, "right"))
        last = int(tokens.offsets[:, 0].searchsorted(end, "left")) - 1
        begins_here = index == 0 or tokens.offsets[0, 0] <= start
        ends_here = index == len(windows) - 1 or end <= tokens.offsets[-1, 1]
        if first > last:
            yield index, None
        elif begins_here and ends_here:
            yield index, (first, last)
