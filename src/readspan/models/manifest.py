"""A model folder: its `model.json`, and the files that this names."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from readspan.errors import ReadspanError
from readspan.files import write_atomically, write_json
from readspan.models.migration import migrated
from readspan.reading.calibration import Calibration, Finite
from readspan.text.vectors import VectorTable
from readspan.text.versions import NEWEST_TEXT_VERSION
from readspan.text.windows import Windowing

MODEL_FORMAT = 3
MANIFEST = "model.json"
ADAPTER = "adapter.safetensors"
VECTORS = "vectors.safetensors"
BUNDLED = Path(__file__).parent.parent / "bundled"
BUNDLED_MODELS = ("fast", "accurate", "best")

_Count = Annotated[int, msgspec.Meta(ge=1)]
_Version = Annotated[int, msgspec.Meta(ge=1, le=NEWEST_TEXT_VERSION)]


@dataclass(frozen=True)
class StoredFile:
    path: str  # Relative to the model's folder.
    sha256: str

    @classmethod
    def write(cls, folder: Path, name: str, data: bytes) -> "StoredFile":
        write_atomically(folder / name, data)
        return cls(name, hashlib.sha256(data).hexdigest())


@dataclass(frozen=True)
class StoredNetwork:
    architecture: str
    settings: dict[str, Any]
    graph: StoredFile
    weights: StoredFile | None  # Without them it answers, but cannot be trained further.
    share: Annotated[float, msgspec.Meta(gt=0, le=1e300)] = 1.0  # In the mean of the networks.
    training: list[dict[str, Any]] = field(default_factory=list)  # Its runs, the latest last.
    # A member of an ensemble may differ from the model in these two.
    vectors: StoredFile | None = None
    text_version: _Version | None = None


@dataclass(frozen=True)
class Pretrained:
    """A Hugging Face model. Its weights are not copied."""

    name: str  # Or a folder's full path.
    revision: str | None = None  # Of a name.
    sha256: str | None = None  # Of a folder's files.
    files: dict[str, str] = field(default_factory=dict)  # The checksums of a name's.


@dataclass(frozen=True)
class Voter:
    """A voting member: it averages consecutive networks, with its own settings."""

    networks: _Count
    windowing: Windowing
    calibration: Calibration


@dataclass(frozen=True)
class Ranker:
    """Weights by name, for the evidence of `documents.ranking`. A missing name weighs nothing."""

    order: dict[str, Finite]  # Candidates share the probability by a softmax.
    right: dict[str, Finite]  # That a candidate is right.
    answerable: dict[str, Finite]  # That the documents answer at all.
    threshold: Finite  # As a calibration's.
    matcher: str  # The weights of `documents.ranking.matcher`, which chooses the passages to read.


@dataclass(frozen=True)
class Whereabouts:
    """The words that tend to surround a field's value, and how long it tends to be."""

    cues: list[str]  # Words near it, which retrieve its passage.
    openers: list[str]  # The two tokens before it.
    closers: list[str]  # The token after it.
    longest: _Count  # In words.


@dataclass(frozen=True)
class LearnedField:
    """What a corrected sheet taught. `extraction.learned` applies it."""

    type: str
    many: bool
    whereabouts: Whereabouts
    weights: dict[str, Finite]  # For the features of `extraction.proposals`.
    right: dict[str, Finite]  # That a value is right.
    blank: dict[str, Finite]  # That the document has none.
    threshold: Finite = 0.5
    review_below: Finite = 0.7


@dataclass(frozen=True)
class Cascade:
    """A transformer that answers. The model's own networks only shortlist passages for it."""

    reader: Pretrained
    reranker: Pretrained  # A cross-encoder, which orders retrieved passages.
    adapter: StoredFile | None
    quick_ranker: Ranker | None  # For the shortlist. The model's own is for the transformer.
    training: list[dict[str, Any]] = field(default_factory=list)  # The adapter's runs.


@dataclass(frozen=True)
class Model:
    folder: Path
    vectors: StoredFile | None
    windowing: Windowing
    networks: list[StoredNetwork]
    calibration: Calibration
    scores: dict[str, Any] = field(default_factory=dict)
    voters: list[Voter] = field(default_factory=list)  # Without any, the networks are averaged.
    text_version: _Version = 1
    prior_weight: Annotated[float, msgspec.Meta(ge=0, le=100)] = 2.5  # See `WindowedFinder`.
    ranker: Ranker | None = None
    pretrained: Pretrained | None = None  # In place of vectors and networks.
    cascade: Cascade | None = None
    fields: dict[str, LearnedField] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if bool(self.networks and self.vectors) == bool(self.pretrained):
            raise ValueError("it needs networks and their vectors, or a pretrained model")
        if self.voters and sum(voter.networks for voter in self.voters) != len(self.networks):
            raise ValueError("its voters must share out its networks")

    @classmethod
    def open(cls, model: str | os.PathLike[str]) -> "Model":
        """Open a bundled model by name, or a folder. A name wins over a folder called the same."""
        folder = BUNDLED / model if model in BUNDLED_MODELS else Path(model).expanduser()
        if not folder.is_dir():
            names = ", ".join(BUNDLED_MODELS)
            raise ReadspanError(f"There is no model folder {folder}. Give a folder, {names}.")
        if not (folder / MANIFEST).is_file():
            raise ReadspanError(f"{folder} is not a finished model: it has no {MANIFEST}.")
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            _check_versions(folder, manifest)
            return msgspec.convert(migrated(manifest) | {"folder": folder}, cls)
        except ReadspanError:
            raise
        except KeyError as error:
            raise damaged(folder, f"{MANIFEST} lacks {error}") from error
        except (TypeError, ValueError, msgspec.ValidationError) as error:
            raise damaged(folder, f"{MANIFEST} is not valid ({error})") from error

    def save(self) -> None:
        """Write `model.json`. It comes after the files that it names, and marks the model whole."""
        manifest = {"format": MODEL_FORMAT, **asdict(self)}
        del manifest["folder"]
        write_json(self.folder / MANIFEST, manifest)

    def read(self, stored: StoredFile) -> bytes:
        try:
            data = (self.folder / stored.path).read_bytes()
        except OSError as error:
            raise damaged(self.folder, f"cannot read {stored.path} ({error.strerror})") from error
        if hashlib.sha256(data).hexdigest() != stored.sha256:
            raise damaged(self.folder, f"{stored.path} does not match its checksum")
        return data

    @property
    def runs(self) -> list[dict[str, Any]]:
        """The records of the runs that trained its adapter or, without one, its networks."""
        trained = [self.cascade] if self.cascade else self.networks
        return [run for each in trained for run in each.training]

    def vectors_of(self, network: StoredNetwork) -> StoredFile:
        vectors = network.vectors or self.vectors
        assert vectors is not None
        return vectors

    def text_version_of(self, network: StoredNetwork) -> int:
        return network.text_version or self.text_version

    def table(self, network: StoredNetwork | None = None) -> VectorTable:
        vectors = self.vectors_of(network or self.networks[0])
        data = self.read(vectors)
        try:
            return VectorTable.from_bytes(data)
        except ValueError as error:
            raise ReadspanError(f"Cannot use {self.folder / vectors.path}: {error}.") from error


def _check_versions(folder: Path, manifest: dict[str, Any]) -> None:
    for key, known in (("format", MODEL_FORMAT), ("text_version", NEWEST_TEXT_VERSION)):
        if manifest[key] > known:
            raise ReadspanError(
                f"The model in {folder} is from a newer readspan: its {key} is {manifest[key]}, "
                f"and this one reads up to {known}. Upgrade readspan."
            )


def damaged(folder: Path, cause: str) -> ReadspanError:
    return ReadspanError(f"The model in {folder} is damaged: {cause}. Restore it from a copy.")
