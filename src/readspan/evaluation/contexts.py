"""Ask a reader a data set's questions."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from readspan.datasets.document_questions import QuestionSet
from readspan.datasets.examples import Example
from readspan.datasets.labelled_data import LabelledData
from readspan.evaluation.folders import ask_folder, folder_scores
from readspan.evaluation.metrics import f1, official_scores
from readspan.evaluation.predictions import Prediction
from readspan.models.manifest import Model
from readspan.models.opening import Opener
from readspan.reader import Reader
from readspan.reading.answer import Answer


def reader_of(model: Model, opener: Opener | None = None) -> Reader:
    return Reader.of((opener or Opener()).opened(model))


def answer_examples(reader: Reader, examples: Sequence[Example]) -> Iterator[Answer]:
    return reader.answer_many((example.question, example.context) for example in examples)


def as_prediction(answer: Answer) -> Prediction:
    guess = None if answer else answer.best_guess
    start = answer.start if answer else None
    return Prediction(answer.text, start, answer.score, as_prediction(guess) if guess else None)


def before_and_after(before: Model, after: Model, dev: LabelledData) -> str:
    """Lay out the scores of a model and of one made from it, and say if the latter is worse."""
    old, new = (
        _headline_scores(reader, dev.examples) | _folder_headlines(reader, dev.sets)
        for reader in map(reader_of, (before, after))
    )
    lines = [f"{f'{len(dev):,} dev questions':22}  before   after"]
    lines += [f"{name:22}  {old[name]:6.1f}  {new[name]:6.1f}" for name in old if name in new]
    if worse := [
        name
        for name in ("F1", "F1, always answering", "best guess", "found")
        if round(new.get(name, 0), 1) < round(old.get(name, 0), 1)
    ]:
        lines.append(
            f"The new model is worse than the one it started from ({'; '.join(worse)}). "
            "Keep the old one, or use more labels."
        )
    return "\n".join(lines)


def score_on_folders(reader: Reader, sets: Sequence[QuestionSet]) -> dict[str, Any]:
    """Leave out the questions that cannot be asked, of which fitting has told already."""
    return folder_scores([r for each in sets for r in ask_folder(reader, each, lambda _: None)])


def _folder_headlines(reader: Reader, sets: Sequence[QuestionSet]) -> dict[str, float]:
    scores, names = score_on_folders(reader, sets), ("best_guess", "found", "precision", "strays")
    return {name.replace("_", " "): scores[name] for name in names if scores[name] is not None}


def _headline_scores(reader: Reader, examples: Sequence[Example]) -> dict[str, float]:
    """Score by the reader's rule, and on the answerable questions as if it never abstained."""
    if not examples:
        return {}
    answers = list(zip(examples, answer_examples(reader, examples), strict=True))
    official = official_scores(examples, {example.id: answer.text for example, answer in answers})
    scores = {"F1": official["f1"], "EM": official["exact"]}
    if guessed := [f1((a.best_guess or a).text, e) for e, a in answers if e.references]:
        scores["F1, always answering"] = 100 * fmean(guessed)
    return scores
