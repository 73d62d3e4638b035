"""A question about a context, with its reference answers."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from readspan.errors import ReadspanError


@dataclass(frozen=True)
class Reference:
    """An answer as its file gives it; `start` may be missing, or a little off."""

    text: str
    start: int | None = None


@dataclass(frozen=True)
class Example:
    """`answers` is empty for an unanswerable question, and None for one without a label."""

    id: str
    question: str
    context: str
    answers: tuple[Reference, ...] | None
    article: str = ""
    approximate: bool = False  # The answer's edges are less sure than usual.
    source: str = ""  # The file that it came from.

    @property
    def place(self) -> str:
        return f"{self.source}, question {self.id}" if self.source else f"Question {self.id}"

    @property
    def references(self) -> tuple[Reference, ...]:
        """The answers, for a job that cannot do without a label."""
        if self.answers is None:
            raise ReadspanError(
                f'{self.place} has no label. Give it "answers", as [] if it is unanswerable.'
            )
        return self.answers

    def locate(self, reference: Reference) -> tuple[int, int]:
        """Find the characters of the answer's occurrence that is nearest its stated start."""
        text, stated = reference.text.strip(), reference.start or 0
        if text and self.context.startswith(text, max(stated, 0)):
            return max(stated, 0), max(stated, 0) + len(text)
        pattern = r"\s+".join(map(re.escape, text.split()))
        spans = [match.span() for match in re.finditer(pattern, self.context)] if text else []
        if not spans:
            raise ReadspanError(
                f"{self.place}: the answer {text[:80]!r} is not in its context. Correct the label."
            )
        return min(spans, key=lambda span: abs(span[0] - stated))


def hold_out(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Split into training and dev examples, a tenth or so, that share no context.

    Whole articles are held out where there are ten or more, since their paragraphs share facts.
    """
    by_article = len({example.article for example in examples}) >= 10
    article_of = {example.context: example.article for example in examples}
    keys = [article_of[example.context] if by_article else example.context for example in examples]
    groups = sorted(set(keys))
    if len(groups) < 2:
        raise ReadspanError("With only one context there is nothing to hold out. Pass --dev.")
    held = set(random.Random(seed).sample(groups, max(len(groups) // 10, 1)))
    pairs = list(zip(examples, keys, strict=True))
    return [e for e, key in pairs if key not in held], [e for e, key in pairs if key in held]
