"""Fit all that a model's folder holds beside its networks, on labels of either kind."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from readspan.datasets.labelled_data import LabelledData
from readspan.errors import ReadspanError
from readspan.fitting.calibrating import CAUTION, calibrated
from readspan.fitting.ranker import fit_ranker, try_questions
from readspan.fitting.situations import among_siblings, situations_of
from readspan.models.manifest import Model
from readspan.models.opening import Opener
from readspan.reader import Reader

# The share of a folder's questions that are also asked of only a few of its files or passages.
_SMALL_COLLECTIONS = 0.35


def refitted(model: Model, dev: LabelledData, invalid: Callable[[str], None]) -> Model:
    """Fit the calibration on dev's contexts and, if dev has questions on folders, the ranker."""
    opened = Opener().opened(model)
    if dev.examples:
        model = calibrated(opened, dev.examples, CAUTION)
    if not dev.sets:
        return model
    reader = Reader.of(opened)
    on_folders = situations_of(dev.sets, invalid, _SMALL_COLLECTIONS)
    if not (trials := list(try_questions(reader, chain(on_folders, among_siblings(dev.examples))))):
        raise ReadspanError(f"None of the questions of {dev.sets[0].source} can be asked.")
    return replace(model, ranker=fit_ranker(trials, reader.ranker))
