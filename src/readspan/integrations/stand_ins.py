"""What a pipeline's `model`, `tokenizer` and `device` are where torch does not run the model."""

import os
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from readspan.models.manifest import BUNDLED, Model
from readspan.models.storing import store_model
from readspan.reader import Reader
from readspan.text.tokens import find_tokens


class Device(str):
    type = "cpu"


@dataclass(frozen=True)
class ReaderAsModel:
    reader: Reader
    device = Device("cpu")

    @property
    def name_or_path(self) -> str:
        model = self._model()
        if model.pretrained and not model.scores:
            return model.pretrained.name
        return model.folder.name if model.folder.parent == BUNDLED else str(model.folder)

    @property
    def config(self) -> SimpleNamespace:
        name = self.name_or_path
        return SimpleNamespace(model_type="readspan", name_or_path=name, _name_or_path=name)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **_: Any) -> None:
        (folder := Path(save_directory).expanduser()).mkdir(parents=True, exist_ok=True)
        store_model(self._model(), folder)

    def _model(self) -> Model:
        assert self.reader.opened
        return self.reader.opened.model


@dataclass(frozen=True)
class WordTokenizer:
    """The tokenizer of readspan's own models. It gives words, which have no ids."""

    model_max_length: int

    def tokenize(self, text: str, **_: Any) -> list[str]:
        return [token[0] for token in find_tokens(text)]

    def save_pretrained(self, save_directory: str | os.PathLike[str], **_: Any) -> None:
        """Write nothing: this tokenizer has no files of its own."""
