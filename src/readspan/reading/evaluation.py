"""Ask a reader a data set's questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from readspan.datasets.examples import Example
from readspan.reading.answer import Answer
from readspan.reading.fitting import calibrate
from readspan.reading.model import Model
from readspan.reading.opening import Opener
from readspan.reading.reader import Reader
from readspan.scoring.metrics import f1, official_scores
from readspan.scoring.predictions import Prediction


def reader_of(model: Model, opener: Opener | None = None) -> Reader:
    return Reader((opener or Opener()).open(model), model.calibration)


def answer_examples(reader: Reader, examples: Sequence[Example]) -> Iterator[Answer]:
    return reader.answer_many((example.question, example.context) for example in examples)


def score_reader(reader: Reader, examples: Sequence[Example]) -> dict[str, float]:
    answers = zip(examples, answer_examples(reader, examples), strict=True)
    return official_scores(examples, {example.id: answer.text for example, answer in answers})


def as_prediction(answer: Answer) -> Prediction:
    guess = None if answer else answer.best_guess
    start = answer.start if answer else None
    return Prediction(answer.text, start, answer.score, as_prediction(guess) if guess else None)


def fitted_on(model: Model, dev: Sequence[Example], opener: Opener | None = None) -> Model:
    """Give the model its calibration, its threshold if it uses one, and its scores with them."""
    calibration, predictions = calibrate(
        (opener or Opener()).open(model),
        dev,
        fits_threshold=model.calibration.threshold is not None,
    )
    scores = official_scores(dev, predictions)
    return replace(
        model, calibration=calibration, scores={"data": Path(dev[0].source).name, **scores}
    )


def before_and_after(before: Model, after: Model, dev: Sequence[Example]) -> str:
    """Lay out the scores of a model and of one trained from it, and say if the latter is worse."""
    old, new = (_headline_scores(reader_of(model), dev) for model in (before, after))
    lines = [f"{f'{len(dev):,} dev questions':22}  before   after"]
    lines += [f"{name:22}  {old[name]:6.1f}  {new[name]:6.1f}" for name in old]
    if worse := [
        name for name in old if name != "EM" and round(new[name], 1) < round(old[name], 1)
    ]:
        lines.append(
            f"The new model is worse than the one it started from ({'; '.join(worse)}). "
            "Keep the old one, or train with more labels."
        )
    return "\n".join(lines)


def _headline_scores(reader: Reader, examples: Sequence[Example]) -> dict[str, float]:
    """Score by the reader's rule, and on the answerable questions as if it never abstained."""
    answers = list(zip(examples, answer_examples(reader, examples), strict=True))
    official = official_scores(examples, {example.id: answer.text for example, answer in answers})
    scores = {"F1": official["f1"], "EM": official["exact"]}
    if guessed := [f1((a.best_guess or a).text, e) for e, a in answers if e.references]:
        scores["F1, always answering"] = 100 * fmean(guessed)
    return scores
