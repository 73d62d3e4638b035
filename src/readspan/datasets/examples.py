"""A question about a context, with its reference answers."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from readspan.errors import ReadspanError


@dataclass(frozen=True)
class Reference:
    """A true answer. It has no `start` if its text is not in the context."""

    text: str
    start: int | None = None


@dataclass(frozen=True)
class Example:
    """`answers` is empty for an unanswerable question, and None for one without a label."""

    id: str
    question: str
    context: str
    answers: tuple[Reference, ...] | None
    article: str = ""  # Contexts of one article share facts.
    approximate: bool = False  # The answer's edges are less sure than usual.
    source: str = ""  # The file that it came from.

    @property
    def references(self) -> tuple[Reference, ...]:
        """The answers, for a job that cannot do without a label."""
        if self.answers is None:
            raise ReadspanError(f"Question {self.id} has no label.")
        return self.answers

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The characters of each answer that is in the context."""
        return [(r.start, r.start + len(r.text)) for r in self.references if r.start is not None]


def texts_of(examples: Sequence[Example]) -> list[str]:
    return [text for example in examples for text in (example.question, example.context)]


def split_articles(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Split into halves by every other article, or by contexts where there is only one."""
    keys = [example.article for example in examples]
    keys = keys if len(set(keys)) > 1 else [example.context for example in examples]
    first, pairs = set(sorted(set(keys))[::2]), list(zip(examples, keys, strict=True))
    return [e for e, key in pairs if key in first], [e for e, key in pairs if key not in first]


def hold_out(
    examples: Sequence[Example], share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """Split into training and dev examples that share no context, unless there is only one.

    Whole articles are held out where there are ten or more.
    """
    article_of = {example.context: example.article for example in examples}
    if len(set(article_of.values())) >= 10:
        keys = [article_of[example.context] for example in examples]
    else:
        keys = [e.context if len(article_of) > 1 else e.question for e in examples]
    sizes = Counter(keys)
    if len(sizes) < 2:
        raise ReadspanError("With only one question there is nothing to hold out. Label more.")
    wanted, count, held = share * len(examples), 0, set()
    for key in random.Random(seed).sample(list(sizes), len(sizes)):
        if count < wanted and count + sizes[key] <= min(1.5 * wanted, len(examples) - 1):
            held.add(key)
            count += sizes[key]
    held = held or {min(sizes, key=sizes.__getitem__)}
    pairs = list(zip(examples, keys, strict=True))
    return [e for e, key in pairs if key not in held], [e for e, key in pairs if key in held]
