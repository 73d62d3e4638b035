"""A model folder: its `model.json`, and the files that this names."""

import hashlib
import json
import math
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from readspan.errors import ReadspanError
from readspan.files import write_atomically, write_json
from readspan.reading.calibration import Calibration, Evidence
from readspan.text.features import TEXT_VERSION
from readspan.text.vectors import VectorTable
from readspan.text.windows import Windowing

MODEL_FORMAT = 1
MANIFEST = "model.json"
VECTORS = "vectors.safetensors"
BUNDLED = Path(__file__).parent.parent / "bundled"
BUNDLED_MODELS = ("fast", "accurate")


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
    share: float = 1.0  # Its weight in the mean of the model's networks.
    training: list[dict[str, Any]] = field(default_factory=list)  # Its runs, the latest last.
    vectors: StoredFile | None = None  # Its own, where they are not the model's.


@dataclass(frozen=True)
class Voter:
    """A member of a vote: the mean of the model's next few networks, read in its own way."""

    networks: int
    windowing: Windowing
    calibration: Calibration


@dataclass(frozen=True)
class Model:
    folder: Path
    vectors: StoredFile
    windowing: Windowing
    networks: list[StoredNetwork]
    calibration: Calibration = field(default_factory=Calibration)
    scores: dict[str, Any] = field(default_factory=dict)
    voters: list[Voter] = field(default_factory=list)  # Without any, the networks are averaged.

    @classmethod
    def open(cls, model: str | os.PathLike[str]) -> "Model":
        """Open a bundled model by name, or a folder. A name wins over a folder called the same."""
        folder = BUNDLED / model if model in BUNDLED_MODELS else Path(model).expanduser()
        if not folder.is_dir():
            names = " or ".join(BUNDLED_MODELS)
            raise ReadspanError(f"There is no model folder {folder}. Give a folder, or {names}.")
        if not (folder / MANIFEST).is_file():
            raise ReadspanError(f"{folder} is not a finished model: it has no {MANIFEST}.")
        try:
            return _parse(folder, json.loads((folder / MANIFEST).read_bytes()))
        except ReadspanError:
            raise
        except KeyError as error:
            raise _damaged(folder, f"{MANIFEST} lacks {error}") from error
        except (TypeError, ValueError, OverflowError) as error:
            raise _damaged(folder, f"{MANIFEST} is not valid ({error})") from error

    def save(self) -> None:
        """Write `model.json`. It comes after the files that it names, and marks the model whole."""
        manifest = {"format": MODEL_FORMAT, "text_version": TEXT_VERSION, **asdict(self)}
        del manifest["folder"]
        write_json(self.folder / MANIFEST, manifest)

    def read(self, stored: StoredFile) -> bytes:
        try:
            data = (self.folder / stored.path).read_bytes()
        except OSError as error:
            raise _damaged(self.folder, f"cannot read {stored.path} ({error.strerror})") from error
        if hashlib.sha256(data).hexdigest() != stored.sha256:
            raise _damaged(self.folder, f"{stored.path} does not match its checksum")
        return data

    def table(self, vectors: StoredFile | None = None) -> VectorTable:
        vectors = vectors or self.vectors
        data = self.read(vectors)
        try:
            return VectorTable.from_bytes(data)
        except ValueError as error:
            raise ReadspanError(f"Cannot use {self.folder / vectors.path}: {error}.") from error


def _parse(folder: Path, manifest: dict[str, Any]) -> Model:
    for key, known in (("format", MODEL_FORMAT), ("text_version", TEXT_VERSION)):
        if manifest[key] > known:
            raise ReadspanError(
                f"The model in {folder} is from a newer readspan: its {key} is {manifest[key]}, "
                f"and this one reads up to {known}. Upgrade readspan."
            )
    networks = [
        StoredNetwork(
            architecture=str(entry["architecture"]),
            settings=dict(entry["settings"]),
            graph=_stored(entry["graph"]),
            weights=None if entry["weights"] is None else _stored(entry["weights"]),
            share=_finite(entry["share"]),
            training=[dict(run) for run in entry["training"]],
            vectors=None if entry.get("vectors") is None else _stored(entry["vectors"]),
        )
        for entry in manifest["networks"]
    ]
    if not networks or min(network.share for network in networks) <= 0:
        raise ValueError("it needs networks with shares above 0")
    voters = [
        Voter(int(entry["networks"]), _windowing(entry), _calibration(entry))
        for entry in manifest.get("voters", [])
    ]
    counts = [voter.networks for voter in voters]
    if voters and (sum(counts) != len(networks) or min(counts) < 1):
        raise ValueError("its voters must share out its networks")
    return Model(
        folder,
        _stored(manifest["vectors"]),
        _windowing(manifest),
        networks,
        _calibration(manifest),
        dict(manifest["scores"]),
        voters,
    )


def _windowing(owner: dict[str, Any]) -> Windowing:
    return Windowing(*(int(owner["windowing"][key]) for key in ("size", "overlap", "longest_span")))


def _calibration(owner: dict[str, Any]) -> Calibration:
    entry = owner["calibration"]
    return Calibration(
        _evidence(entry["answerable"]),
        _evidence(entry["best_span"]),
        _evidence(entry["other_span"]),
        None if entry["threshold"] is None else _finite(entry["threshold"]),
    )


def _stored(entry: dict[str, Any]) -> StoredFile:
    return StoredFile(str(entry["path"]), str(entry["sha256"]))


def _evidence(weights: list[Any]) -> Evidence:
    bias, answerable, span, windows = map(_finite, weights)
    return bias, answerable, span, windows


def _finite(number: Any) -> float:
    if not math.isfinite(number):
        raise ValueError(f"{number} is not a finite number")
    return float(number)


def _damaged(folder: Path, cause: str) -> ReadspanError:
    return ReadspanError(f"The model in {folder} is damaged: {cause}. Restore it from a copy.")
