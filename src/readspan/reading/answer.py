"""A reader's reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self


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
    # No field, so that schemas and `asdict` leave it out.
    _guess: ClassVar["Answer | None"] = None

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def best_guess(self) -> "Answer | None":
        """The best span, even where the reader abstains; None for a context without words."""
        return self if self else self._guess

    def withheld(self) -> Self:
        """Give "no answer", with this span as its best guess."""
        reply = type(self)("", 0, 0, self.no_answer_probability, self.no_answer_probability)
        vars(reply)["_guess"] = self
        return reply

    def as_record(self) -> dict[str, Any]:
        """Give the keys that `readspan ask --json` prints for a span."""
        return {"answer": self.text, "score": self.score, "start": self.start, "end": self.end}


class Outvoted(Answer):
    """A span that lost to its model's null token, or in its model's vote."""


def reply_record(answer: Answer, candidates: Sequence[Answer] | None) -> dict[str, Any]:
    """Give the object that `ask --json` prints and the server sends."""
    guess = answer.best_guess
    record = answer.as_record()
    record["no_answer_probability"] = answer.no_answer_probability
    record["best_guess"] = guess.as_record() if guess else None
    if candidates is not None:
        record["candidates"] = [span.as_record() for span in candidates]
    return record
