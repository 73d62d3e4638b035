"""The object that answers."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, SupportsIndex

from readspan.models.manifest import LearnedField, Ranker
from readspan.models.opening import OpenModel, Screener, default_ranker, open_model
from readspan.parallel.threads import map_chunks
from readspan.reading.answer import Answer, Outvoted
from readspan.reading.calibration import Abstention, Calibration
from readspan.reading.finder import Finder, Found
from readspan.text.blocks import Context
from readspan.text.limits import check_pair, check_top_k


class Reader:
    """Finds the words of a context that answer a question. Get one from `Reader.load`.

    One reader can serve many threads at once, and can be pickled. `is_calibrated` is False for a
    Hugging Face model as it comes: its scores rank answers, but are not the chance of being right.
    """

    def __init__(
        self, finder: Finder, calibration: Calibration | None, min_score: float | None = None
    ) -> None:
        self.finder, self.calibration = finder, calibration or Calibration()
        self.abstention = Abstention(self.calibration.threshold, min_score)
        self.is_calibrated = calibration is not None
        self.opened: OpenModel | None = None

    @classmethod
    def of(cls, opened: OpenModel, min_score: float | None = None) -> "Reader":
        reader = cls(opened.finder, opened.calibration, min_score)
        reader.opened = opened
        return reader

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if self.opened is None:
            return super().__reduce_ex__(protocol)
        return type(self).of, (self.opened, self.abstention.min_score)

    @cached_property
    def ranker(self) -> Ranker:
        return (self.opened and self.opened.model.ranker) or default_ranker()

    @cached_property
    def screener(self) -> Screener | None:
        return self.opened.screener if self.opened else None

    @property
    def learned_fields(self) -> dict[str, LearnedField]:
        return self.opened.model.fields if self.opened else {}

    @classmethod
    def load(
        cls, model: str | os.PathLike[str] = "fast", *, min_score: float | None = None
    ) -> "Reader":
        """Open "fast", "accurate", "best", a model folder, or a Hugging Face name or folder.

        With `min_score` the reader answers when the best span scores at least that, so 0 always
        answers. Without it the model's own rule decides, fitted for the best F1 on its dev set.
        """
        return cls.of(open_model(model), min_score)

    def answer(self, question: str, context: str) -> Answer:
        """Give the best span of the context, or a falsy "no answer" that keeps it as a guess."""
        return self.decide(self.answers(question, context, top_k=1))

    def decide(self, spans: Sequence[Answer]) -> Answer:
        """Turn what `answers` gave into what `answer` gives, without reading again."""
        if not spans:
            return Answer("", 0, 0, 1.0, 1.0)
        best, beats_null = spans[0], not isinstance(spans[0], Outvoted)
        is_given = self.abstention.gives(best.score, best.no_answer_probability, beats_null)
        return best if is_given else best.withheld()

    def answers(self, question: str, context: str, top_k: int = 3) -> list[Answer]:
        """Give up to `top_k` spans, best first and none overlapping. This never abstains."""
        check_pair(question, context)
        check_top_k(top_k)
        return self._scored(context, self.finder.find(question, Context(context), top_k))

    def answer_many(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Answer]:
        """Answer (question, context) pairs lazily and in order, on several cores.

        Each answer is the one that `answer` gives. A bad pair raises after the answers before it.
        """
        return map_chunks(self._answer_each, map(_checked, pairs), lambda pair: len(pair[1]))

    def _answer_each(self, pairs: Sequence[tuple[str, str]]) -> Iterator[Answer]:
        each = self.finder.find_each([(question, Context(text)) for question, text in pairs], 1)
        for (_, context), found in zip(pairs, each, strict=True):
            yield self.decide(self._scored(context, found))

    def _scored(self, context: str, found: Found) -> list[Answer]:
        if not found.spans:
            return []
        scores, no_answer = self.calibration.apply(found)
        kind = Outvoted if self.calibration.threshold is None and not found.beats_null else Answer
        return [
            kind(context[span.start : span.end], span.start, span.end, score, no_answer)
            for span, score in zip(found.spans, scores, strict=True)
        ]


def _checked(pair: tuple[str, str]) -> tuple[str, str]:
    # A dict or a string of two would unpack too, into something that was never meant.
    if isinstance(pair, str | dict) or len(pair) != 2:
        raise TypeError("answer_many takes (question, context) pairs.")
    question, context = pair
    check_pair(question, context)
    return question, context
