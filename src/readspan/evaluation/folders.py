"""Score a reader on a folder's labelled questions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from readspan.datasets.document_questions import DocumentQuestion, QuestionSet
from readspan.datasets.examples import Example, Reference
from readspan.documents.answering import Query, decide, rank_candidates
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.ranking.candidates import Mention
from readspan.evaluation.labelled_folder import LabelledFolder, as_labelled
from readspan.evaluation.predictions import Prediction
from readspan.reader import Reader
from readspan.text.agreement import RIGHT_F1, compared_words, words_f1

_BINS = 5
_SHARES = {
    "best_guess": "best guess",
    "found": "found",
    "precision": "precision",
    "strays": "strays",
    "lost_by_retrieval": "not retrieved",
}


@dataclass(frozen=True)
class Reply:
    question: DocumentQuestion
    answer: DocumentAnswer
    guess: Mention | None
    is_retrieved: bool  # A passage that was read has the answer.
    example: Example  # The question with the text that bears on it, for the error report.

    @property
    def is_right(self) -> bool:
        """Whether its best guess is, given or not."""
        return self.guess is not None and is_right(self.guess.text, self.question)

    @property
    def prediction(self) -> Prediction:
        guess = self.answer.best_guess
        if guess is None or self.guess is None:
            return Prediction("", None, self.answer.score)
        span = Prediction(guess.text, self.guess.start, guess.score)
        return span if self.answer else Prediction("", None, self.answer.score, span)


def is_right(text: str, question: DocumentQuestion) -> bool:
    words = compared_words(text)
    return any(words_f1(words, compared_words(answer)) >= RIGHT_F1 for answer in question.answers)


def ask_folder(
    reader: Reader, questions: QuestionSet, invalid: Callable[[str], None]
) -> Iterator[Reply]:
    folder = LabelledFolder(questions)
    for question in folder.usable(invalid, placed=False):
        situation = as_labelled(folder, question)
        ranked = rank_candidates(reader, situation.index, Query(question.question))
        answer = decide(reader, [DocumentAnswer.of(best) for best in ranked[:1]])
        guess = ranked[0] if ranked else None
        is_read = any(situation.has_answer(each.hit) for each in ranked)
        yield Reply(question, answer, guess, is_read, _example(folder, question, guess))


def folder_scores(replies: Sequence[Reply]) -> dict[str, Any]:
    """Give percentages over all the replies, and over each kind of question."""
    kinds = sorted({reply.question.kind for reply in replies} - {""})
    by_kind = {kind: _shares([r for r in replies if r.question.kind == kind]) for kind in kinds}
    return {**_shares(replies), "calibration_error": calibration_error(replies), "kinds": by_kind}


def calibration_error(replies: Sequence[Reply]) -> float:
    """Give the mean gap between a best guess's score and how often it is right, in equal bins."""
    gaps = [0.0] * _BINS
    for reply in replies:
        score = guess.score if (guess := reply.answer.best_guess) else 0.0
        gaps[min(int(score * _BINS), _BINS - 1)] += score - reply.is_right
    return sum(map(abs, gaps)) / max(len(replies), 1)


def format_folder_scores(scores: dict[str, Any]) -> str:
    width = max(map(len, ["all", *scores["kinds"]]))
    lines = [" " * width + "  questions  " + "  ".join(_SHARES.values())]
    for kind, shares in [("all", scores), *scores["kinds"].items()]:
        cells = (
            ("" if shares[key] is None else f"{shares[key]:.0f}%").rjust(len(name))
            for key, name in _SHARES.items()
        )
        lines.append(f"{kind:{width}}  {shares['total']:9,}  {'  '.join(cells)}".rstrip())
    return "\n".join([*lines, f"Calibration error {scores['calibration_error']:.3f}"])


def _shares(replies: Sequence[Reply]) -> dict[str, float | None]:
    answerable = [reply for reply in replies if reply.question.answers]
    truths = {
        "best_guess": [reply.is_right for reply in answerable],
        "found": [reply.is_right and bool(reply.answer) for reply in answerable],
        "precision": [reply.is_right for reply in replies if reply.answer],
        "strays": [bool(reply.answer) for reply in replies if not reply.question.answers],
        "lost_by_retrieval": [not reply.is_retrieved for reply in answerable],
    }
    shares = {name: 100 * fmean(each) if each else None for name, each in truths.items()}
    return {"total": len(replies), **shares}


def _example(folder: LabelledFolder, asked: DocumentQuestion, guess: Mention | None) -> Example:
    """Put the guess's passage first, and the true answer's after it if that is another."""
    context = guess.context.text if guess else ""
    references = [Reference(answer) for answer in asked.answers]
    if place := folder.locate(asked):
        before = ""
        if not guess or place.passage != guess.hit.passage:
            before = f"{context}\n\n[…] {asked.file or ''}\n\n"
            context = before + place.passage.text
        text = place.passage.text[place.start : place.end]
        references.insert(0, replace(references[0], text=text, start=len(before) + place.start))
    return Example(asked.id, asked.question, context, tuple(references), asked.kind)
