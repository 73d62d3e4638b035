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
from readspan.evaluation import metrics
from readspan.evaluation.analysis import InFolder, Judged, calibration_error, judge
from readspan.evaluation.labelled_folder import LabelledFolder
from readspan.evaluation.locating import holds_answer
from readspan.evaluation.predictions import Prediction
from readspan.reader import Reader
from readspan.text.blocks import Context

_BINS = 5  # Of the calibration error.
# Each share's key in JSON, and its name for people.
SHARES = {
    "best_guess": "best guess",
    "found": "found",
    "precision": "precision",
    "strays": "unanswerable answered",
    "lost_by_retrieval": "not retrieved",
}


@dataclass(frozen=True)
class ScoredReply:
    question: DocumentQuestion
    answer: DocumentAnswer
    guess: Mention | None
    is_right: bool  # Of the guess, even if it was withheld.
    is_retrieved: bool  # A passage that was read has the answer.
    judged: Judged  # For the error report.


def is_right(text: str, question: DocumentQuestion) -> bool:
    references = tuple(map(Reference, question.answers))
    return bool(references) and metrics.is_right(text, Example("", "", "", references))


def ask_folder(
    reader: Reader, questions: QuestionSet, invalid: Callable[[str], None]
) -> Iterator[ScoredReply]:
    folder = LabelledFolder(questions)
    for question in folder.usable(invalid, placed=False):
        index, path = folder.index_for(question), folder.path_of(question)
        ranked = rank_candidates(reader, index, Query(question.question))
        answer = decide(reader, [best.as_answer() for best in ranked[:1]])
        guess = ranked[0] if ranked else None
        read = (each.hit.passage for each in ranked if path in (None, each.hit.path))
        is_read = any(holds_answer(question, passage) for passage in read)
        judged = _judged(folder, question, answer, guess, is_read)
        is_guessed = guess is not None and is_right(guess.text, question)
        yield ScoredReply(question, answer, guess, is_guessed, is_read, judged)


def folder_scores(replies: Sequence[ScoredReply]) -> dict[str, Any]:
    """Give percentages over all the replies, and over each kind of question."""
    kinds = sorted({reply.question.kind for reply in replies} - {""})
    by_kind = {kind: _shares([r for r in replies if r.question.kind == kind]) for kind in kinds}
    guesses = [(g.score if (g := r.answer.best_guess) else 0.0, r.is_right) for r in replies]
    error = calibration_error(guesses, _BINS) if guesses else 0.0
    return {**_shares(replies), "calibration_error": error, "kinds": by_kind}


def format_folder_scores(scores: dict[str, Any]) -> str:
    width = max(map(len, ["all", *scores["kinds"]]))
    lines = [" " * width + "  questions  " + "  ".join(SHARES.values())]
    for kind, shares in [("all", scores), *scores["kinds"].items()]:
        cells = (format_share(shares[key]).rjust(len(name)) for key, name in SHARES.items())
        lines.append(f"{kind:{width}}  {shares['total']:9,}  {'  '.join(cells)}".rstrip())
    return "\n".join([*lines, f"Calibration error {scores['calibration_error']:.3f}"])


def format_share(share: float | None) -> str:
    return "" if share is None else f"{share:.0f}%"


def _shares(replies: Sequence[ScoredReply]) -> dict[str, float | None]:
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


def _judged(
    folder: LabelledFolder,
    asked: DocumentQuestion,
    answer: DocumentAnswer,
    guess: Mention | None,
    is_retrieved: bool,
) -> Judged:
    """Judge a reply as one on a context: the passage in which the label stands."""
    path = folder.path_of(asked)
    references, context, start = list(map(Reference, asked.answers)), Context(""), None
    if label := folder.locate(asked):
        context, path = label.passage.context, label.path
        references.insert(0, Reference(context.text[label.start : label.end], label.start))
        # Passages overlap, so a guess from the next one may stand in the label's as well.
        if guess and guess.hit.path == path:
            first, last = (at - label.passage.start for at in guess.place)
            start = first if first >= 0 and last <= len(context.text) else None
    prediction = Prediction("", None, answer.score)
    if guess and (best := answer.best_guess):
        span = Prediction(guess.text, guess.start if start is None else start, best.score)
        prediction = span if answer else replace(prediction, withheld=span)
    where = InFolder(
        folder.names.get(path) if path and asked.answers else None,
        context.blocks,
        folder.names.get(guess.hit.path) if guess else None,
        guess.context.text if guess and start is None else None,
        is_retrieved,
    )
    example = Example(asked.id, asked.question, context.text, tuple(references), asked.kind)
    return judge(example, prediction, where)
