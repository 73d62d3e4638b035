"""From a model's name or folder to what reads with it."""

import os
from dataclasses import dataclass

from readspan.reading.backend import WindowedBackend
from readspan.reading.calibration import Calibration
from readspan.reading.hub import is_hugging_face, load_transformer
from readspan.reading.model import Model
from readspan.reading.opening import Opener
from readspan.reading.voting import Vote


@dataclass(frozen=True)
class Loaded:
    backend: WindowedBackend | Vote
    calibration: Calibration | None  # None for a Hugging Face model, which has had none fitted.


def load_model(model: str | os.PathLike[str]) -> Loaded:
    if is_hugging_face(model):
        return Loaded(load_transformer(model), None)
    opened = Model.open(model)
    return Loaded(Opener().open(opened), opened.calibration)
