"""A reader's reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from readspan.reading.abstention import Abstention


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
    # These are no fields, so that schemas and `asdict` leave them out. `carrying` sets them.
    _withheld: ClassVar["Answer | None"] = None
    _beats_null: ClassVar[bool | None] = None

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def best_guess(self) -> "Answer | None":
        """The best span, even where the reader abstains; None for a context without words."""
        return self if self else self._withheld

    def as_record(self) -> dict[str, Any]:
        """Give the keys that `readspan ask --json` prints for a span."""
        return {"answer": self.text, "score": self.score, "start": self.start, "end": self.end}


Reply = TypeVar("Reply", bound=Answer)


def carrying(
    answer: Reply, *, withheld: Answer | None = None, beats_null: bool | None = None
) -> Reply:
    """Give a new "no answer" its best guess, or a new span its finder's verdict."""
    vars(answer).update(_withheld=withheld, _beats_null=beats_null)
    return answer


def reply_to(abstention: Abstention, spans: Sequence[Reply], kind: type[Reply]) -> Reply:
    """Give the first of the spans, or "no answer" with it as a guess."""
    if not spans:
        return kind("", 0, 0, 1.0, 1.0)
    best, no_answer = spans[0], spans[0].no_answer_probability
    if abstention.gives(best.score, no_answer, best._beats_null):
        return best
    return carrying(kind("", 0, 0, no_answer, no_answer), withheld=best)


def reply_record(answer: Answer, candidates: Sequence[Answer] | None) -> dict[str, Any]:
    """Give the object that `ask --json` prints and the server sends."""
    guess = answer.best_guess
    record = answer.as_record()
    record["no_answer_probability"] = answer.no_answer_probability
    record["best_guess"] = guess.as_record() if guess else None
    if candidates is not None:
        record["candidates"] = [span.as_record() for span in candidates]
    return record
