"""Copy a model to another folder, storing no file twice."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from readspan.errors import ReadspanError
from readspan.models.hub import folder_checksum
from readspan.models.manifest import ADAPTER, MANIFEST, VECTORS, Model, StoredFile


def with_full_paths(model: Model) -> Model:
    """Name a model's files so that they are found from any folder."""
    folder = model.folder.resolve()
    return _each_file(model, lambda stored, _: replace(stored, path=str(folder / stored.path)))


def check_no_model(folder: Path) -> None:
    if (folder / MANIFEST).exists():
        raise ReadspanError(f"{folder} already holds a model. Choose another --out.")


def store_model(model: Model, folder: Path, shared: Mapping[str, Path] | None = None) -> Model:
    """Write the model's files, but only link to those that `shared` has, by their checksum."""
    paths = {
        sha256: Path(os.path.relpath(path, folder)).as_posix()
        for sha256, path in (shared or {}).items()
    }

    def place(stored: StoredFile, name: str) -> StoredFile:
        if stored.sha256 not in paths:
            paths[stored.sha256] = StoredFile.write(folder, name, model.read(stored)).path
        return replace(stored, path=paths[stored.sha256])

    copy = replace(_each_file(model, place), folder=folder)
    if (named := model.pretrained) and Path(named.name).is_dir():
        copy = replace(copy, pretrained=replace(named, sha256=folder_checksum(named.name)))
    copy.save()
    return copy


def _each_file(model: Model, change: Callable[[StoredFile, str], StoredFile]) -> Model:
    """Change each file, given the name that it would have in a folder of the model's own."""
    if model.vectors is None:
        return model
    vectors, networks = change(model.vectors, VECTORS), []
    for number, network in enumerate(model.networks, 1):
        suffix = f"-{number}" if len(model.networks) > 1 else ""
        own = network.vectors if (network.vectors or vectors).sha256 != vectors.sha256 else None
        networks.append(
            replace(
                network,
                graph=change(network.graph, f"network{suffix}.onnx"),
                weights=network.weights and change(network.weights, f"network{suffix}.safetensors"),
                vectors=own and change(own, f"vectors{suffix}.safetensors"),
            )
        )
    cascade = model.cascade
    if cascade and cascade.adapter:
        cascade = replace(cascade, adapter=change(cascade.adapter, ADAPTER))
    return replace(model, vectors=vectors, networks=networks, cascade=cascade)
