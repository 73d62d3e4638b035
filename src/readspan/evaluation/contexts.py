"""Ask a reader a data set's questions."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from readspan.datasets.document_questions import QuestionSet
from readspan.datasets.examples import Example
from readspan.datasets.labelled_data import LabelledData
from readspan.evaluation.comparison import is_worse
from readspan.evaluation.folders import SHARES, ScoredReply, ask_folder, folder_scores
from readspan.evaluation.metrics import exact_match, f1
from readspan.evaluation.predictions import Prediction
from readspan.models.manifest import Model
from readspan.models.opening import Opener
from readspan.reader import Reader
from readspan.reading.answer import Answer

_HEADLINES = ("best_guess", "found", "precision", "strays")


def reader_of(model: Model, opener: Opener | None = None) -> Reader:
    return Reader.of((opener or Opener()).opened(model))


def answer_examples(reader: Reader, examples: Sequence[Example]) -> Iterator[Answer]:
    return reader.answer_many((example.question, example.context) for example in examples)


def as_prediction(answer: Answer) -> Prediction:
    guess = None if answer else answer.best_guess
    start = answer.start if answer else None
    return Prediction(answer.text, start, answer.score, as_prediction(guess) if guess else None)


def before_and_after(before: Model, after: Model, dev: LabelledData) -> str:
    """Lay out the scores of a model and of one made from it.

    The new one is called worse only if its replies are, under its own rule and beyond chance.
    """
    (old, old_merits), (new, new_merits) = (_scored(reader_of(m), dev) for m in (before, after))
    lines = [f"{f'{len(dev):,} dev questions':22}  before   after"]
    lines += [f"{name:22}  {old[name]:6.1f}  {new[name]:6.1f}" for name in old if name in new]
    if is_worse([one - other for one, other in zip(new_merits, old_merits, strict=True)]):
        lines.append(
            "The new model is worse than the one it started from. "
            "Keep the old one, or use more labels."
        )
    return "\n".join(lines)


def replies_on_folders(reader: Reader, sets: Sequence[QuestionSet]) -> list[ScoredReply]:
    """Ask every question that can be asked. Fitting has already warned of the others."""
    return [reply for each in sets for reply in ask_folder(reader, each, lambda _: None)]


def _scored(reader: Reader, dev: LabelledData) -> tuple[dict[str, float], list[float]]:
    """Give the headline scores, and each reply's merit: its F1, or on a folder 1, 0 or -1."""
    answers = list(zip(dev.examples, answer_examples(reader, dev.examples), strict=True))
    merits, scores = [f1(answer.text, example) for example, answer in answers], {}
    if answers:
        scores["F1"] = 100 * fmean(merits)
        scores["EM"] = 100 * fmean(exact_match(answer.text, e) for e, answer in answers)
    if guessed := [f1((a.best_guess or a).text, e) for e, a in answers if e.references]:
        scores["F1, always answering"] = 100 * fmean(guessed)
    replies = replies_on_folders(reader, dev.sets)
    shares = folder_scores(replies)
    scores |= {SHARES[key]: shares[key] for key in _HEADLINES if shares[key] is not None}
    return scores, merits + [bool(r.answer) * (1 if r.is_right else -1) for r in replies]
