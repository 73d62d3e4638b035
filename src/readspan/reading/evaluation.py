"""Ask a reader a data set's questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from readspan.datasets.examples import Example
from readspan.errors import ReadspanError
from readspan.reading.answer import Answer
from readspan.reading.fitting import calibrate
from readspan.reading.limits import check_pair
from readspan.reading.model import Model
from readspan.reading.reader import Reader
from readspan.scoring.metrics import official_scores


def check_examples(examples: Sequence[Example], *, labelled: bool) -> None:
    """Name the first example that cannot be used, before any time goes on the others."""
    for example in examples:
        try:
            check_pair(example.question, example.context)
        except ReadspanError as error:
            raise ReadspanError(f"{example.place}: {error}") from error
        if labelled:
            _ = example.references


def answer_examples(reader: Reader, examples: Sequence[Example]) -> Iterator[Answer]:
    return reader.answer_many((example.question, example.context) for example in examples)


def score_reader(reader: Reader, examples: Sequence[Example]) -> dict[str, float]:
    answers = zip(examples, answer_examples(reader, examples), strict=True)
    return official_scores(examples, {example.id: answer.text for example, answer in answers})


def fitted_on(model: Model, dev: Sequence[Example]) -> Model:
    """Give the model its calibration and threshold, and its scores with them."""
    backend = model.backend()
    calibration = calibrate(backend, dev)
    scores = score_reader(Reader(backend, calibration), dev)
    return replace(
        model, calibration=calibration, scores={"data": Path(dev[0].source).name, **scores}
    )
