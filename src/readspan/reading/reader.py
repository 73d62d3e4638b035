"""The object that answers."""

import os
from collections.abc import Iterable, Iterator, Sequence

from readspan.errors import ReadspanError
from readspan.reading.answer import Answer
from readspan.reading.backend import Backend
from readspan.reading.calibration import Calibration
from readspan.reading.loading import load_model
from readspan.reading.parallel import map_in_order
from readspan.reading.voting import Vote, find_spans
from readspan.text.limits import check_pair, check_top_k


class Reader:
    """Finds the words of a context that answer a question. Get one from `Reader.load`.

    One reader can serve many threads at once. `is_calibrated` is False for a Hugging Face model,
    whose scores rank answers but are not the probability of being right.
    """

    def __init__(
        self,
        backend: Backend | Vote,
        calibration: Calibration | None,
        min_score: float | None = None,
    ) -> None:
        if min_score is not None and not 0 <= min_score <= 1:
            raise ReadspanError(f"The minimum score must be from 0 to 1, not {min_score}.")
        self._backend, self._min_score = backend, min_score
        self._calibration = calibration or Calibration()
        self.is_calibrated = calibration is not None

    @classmethod
    def load(
        cls, model: str | os.PathLike[str] = "fast", *, min_score: float | None = None
    ) -> "Reader":
        """Open "fast", "accurate", a model folder, or a Hugging Face model by name or folder.

        With `min_score` the reader answers when the best span scores at least that, so 0 always
        answers. Without it the model's own rule decides, fitted for the best F1 on its dev set.
        """
        loaded = load_model(model)
        return cls(loaded.backend, loaded.calibration, min_score)

    def answer(self, question: str, context: str) -> Answer:
        """Give the best span of the context, or a falsy "no answer" that keeps it as a guess."""
        return self.decide(self.answers(question, context, top_k=1))

    def decide(self, spans: Sequence[Answer]) -> Answer:
        """Turn what `answers` gave into what `answer` gives, without reading again."""
        if not spans:
            return Answer("", 0, 0, 1.0, 1.0)
        best, no_answer = spans[0], spans[0].no_answer_probability
        if self._min_score is not None:
            is_given = best.score >= self._min_score
        elif best._verdict is not None:
            is_given = best._verdict
        else:
            is_given = self._calibration.prefers_span(best.score, no_answer)
        return best if is_given else Answer("", 0, 0, no_answer, no_answer, _withheld=best)

    def answers(self, question: str, context: str, top_k: int = 3) -> list[Answer]:
        """Give up to `top_k` spans, best first and none overlapping. This never abstains."""
        check_pair(question, context)
        check_top_k(top_k)
        decoded = find_spans(self._backend, question, context, top_k)
        if not decoded.spans:
            return []
        scores, no_answer = self._calibration.apply(decoded)
        verdict = decoded.is_likelier if self._calibration.threshold is None else None
        return [
            Answer(context[s.start : s.end], s.start, s.end, score, no_answer, _verdict=verdict)
            for s, score in zip(decoded.spans, scores, strict=True)
        ]

    def answer_many(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Answer]:
        """Answer (question, context) pairs lazily and in order, on several cores.

        Each answer is the one that `answer` gives. A bad pair raises after the answers before it.
        """
        checked = map(_checked, pairs)
        return map_in_order(lambda pair: self.answer(*pair), checked, lambda pair: len(pair[1]))


def _checked(pair: tuple[str, str]) -> tuple[str, str]:
    # A dict or a string of two would unpack too, into something that was never meant.
    if isinstance(pair, str | dict) or len(pair) != 2:
        raise TypeError("answer_many takes (question, context) pairs.")
    question, context = pair
    check_pair(question, context)
    return question, context
