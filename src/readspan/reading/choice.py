"""Name a reader in a way that can be sent to another process or machine."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from readspan.errors import ReadspanError
from readspan.reading.hub import is_hugging_face
from readspan.reading.model import BUNDLED_MODELS, MANIFEST, Model
from readspan.reading.reader import Reader


@dataclass(frozen=True)
class ReaderChoice:
    model: str
    min_score: float | None
    fingerprint: str

    @classmethod
    def of(cls, model: str, min_score: float | None) -> "ReaderChoice":
        """Load the model once here, so that a bad one is refused before any work is shared out."""
        folder = Path(model).expanduser()
        name = str(folder.resolve()) if model not in BUNDLED_MODELS and folder.exists() else model
        choice = cls(name, min_score, _fingerprint(name))
        choice.load()
        return choice

    def load(self) -> Reader:
        return _load(self)


@lru_cache(2)
def _load(choice: ReaderChoice) -> Reader:
    if _fingerprint(choice.model) != choice.fingerprint:
        raise ReadspanError(
            f"A worker's model {choice.model} differs from this one. "
            "Give every worker the same readspan, and the same model at the same path."
        )
    return Reader.load(choice.model, min_score=choice.min_score)


def _fingerprint(model: str) -> str:
    if not is_hugging_face(model):
        # The manifest holds the checksum of every other file.
        return hashlib.sha256((Model.open(model).folder / MANIFEST).read_bytes()).hexdigest()
    digest = hashlib.sha256(model.encode())
    for path in sorted(path for path in Path(model).glob("*") if path.is_file()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
