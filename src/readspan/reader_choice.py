"""Name a reader in a way that can be sent to another process or machine."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from readspan.errors import ReadspanError
from readspan.models.hub import folder_checksum, is_hugging_face
from readspan.models.manifest import BUNDLED_MODELS, MANIFEST, Model
from readspan.parallel.cluster import map_on_cluster
from readspan.reader import Reader
from readspan.reading.answer import Answer

_PAIRS_A_TASK = 64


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
    return folder_checksum(model)


def answer_on_cluster(
    address: str, choice: ReaderChoice, pairs: Sequence[tuple[str, str]]
) -> Iterator[Answer]:
    """Like `Reader.answer_many`."""
    tasks = ((at, pairs[at : at + _PAIRS_A_TASK]) for at in range(0, len(pairs), _PAIRS_A_TASK))
    early: dict[int, list[Answer]] = {}
    due = 0
    for at, answers in map_on_cluster(address, partial(_answer, choice), tasks):
        early[at] = answers
        while due in early:
            yield from early.pop(due)
            due += _PAIRS_A_TASK


def _answer(
    choice: ReaderChoice, task: tuple[int, Sequence[tuple[str, str]]]
) -> tuple[int, list[Answer]]:
    reader = choice.load()
    return task[0], [reader.answer(*pair) for pair in task[1]]
