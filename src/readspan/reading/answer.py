"""A reader's reply."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Answer:
    """A span of the context, with `context[start:end] == text`, or "no answer".

    "No answer" is falsy: its text is "", and its start and end are 0.

    `score` is the probability that this reply is right: that a span shares at least half its words
    (token F1) with a true answer, or for "no answer" that the context has none.
    `no_answer_probability` is the latter whichever way the reader decided.
    """

    text: str
    start: int
    end: int
    score: float
    no_answer_probability: float
    _withheld: "Answer | None" = field(default=None, repr=False, kw_only=True)

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def best_guess(self) -> "Answer | None":
        """The best span, even where the reader abstains; None for a context without words."""
        return self if self else self._withheld
