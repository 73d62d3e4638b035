"""Fit all that a model's folder holds beside its networks, on labels of either kind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from readspan.datasets.examples import Example
from readspan.datasets.labelled_data import LabelledData
from readspan.errors import ReadspanError
from readspan.evaluation.labelled_folder import Situation
from readspan.evaluation.metrics import official_scores
from readspan.fitting.calibrating import calibrate
from readspan.fitting.judging import fit_judge
from readspan.fitting.ranker import fit_ranker, try_questions
from readspan.fitting.remembering import RememberingOpener
from readspan.fitting.situations import situations_of
from readspan.models.manifest import Model
from readspan.models.opening import Opener, OpenModel
from readspan.reader import Reader
from readspan.reading.cascade import CascadeFinder


def refitted(
    model: Model,
    dev: LabelledData,
    invalid: Callable[[str], None],
    situations: Iterable[Situation] | None = None,
) -> Model:
    """Questions on contexts fit the calibration, and those on folders the ranker.

    `situations` are asked in place of the folders' questions as they are labelled.
    """
    opened = (RememberingOpener() if model.cascade else Opener()).opened(model)
    if dev.examples:
        model = calibrated(_judged(opened, dev.examples), dev.examples)
    if not dev.sets:
        return model
    # A few labels adjust a ranker. They could not make one from nothing.
    start = model.ranker or Model.open("fast").ranker
    assert start
    situations = situations or situations_of(dev.sets, invalid)
    if not (trials := list(try_questions(Reader.of(opened), start, situations))):
        raise ReadspanError(f"None of the questions of {dev.sets[0].source} can be asked.")
    return replace(model, ranker=fit_ranker(trials, start, is_cascade=bool(model.cascade)))


def _judged(opened: OpenModel, dev: Sequence[Example]) -> OpenModel:
    """For a cascade, first fit how its two finders' opinions are joined."""
    finder, cascade = opened.finder, opened.model.cascade
    if not (cascade and isinstance(finder, CascadeFinder)):
        return opened
    judge = fit_judge(finder, dev)
    model = replace(opened.model, cascade=replace(cascade, judge=judge))
    return replace(opened, model=model, finder=replace(finder, judge=judge))


def calibrated(opened: OpenModel, dev: Sequence[Example]) -> Model:
    """Give the model its calibration, its threshold if it uses one, and its scores with them."""
    has_threshold = opened.model.calibration.threshold is not None
    calibration, predictions = calibrate(opened.finder, dev, fits_threshold=has_threshold)
    scores = {"data": Path(dev[0].source).name, **official_scores(dev, predictions)}
    return replace(opened.model, calibration=calibration, scores=scores)
