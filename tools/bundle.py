"""Put two model folders into the package as `fast` and `accurate`, storing no file twice.

Usage: python tools/bundle.py FAST ACCURATE
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from readspan.reading.model import BUNDLED, BUNDLED_MODELS, VECTORS, Model, StoredFile


def bundle(models: dict[str, Model], destination: Path) -> None:
    table = (destination / VECTORS).read_bytes()
    for model in models.values():
        if model.read(model.vectors) != table:
            raise SystemExit(f"{model.folder} was not trained with the bundled vectors.")
    contents = {
        stored.sha256: model.read(stored)
        for model in models.values()
        for network in model.networks
        for stored in (network.graph, network.weights)
    }
    links: dict[str, str] = {}

    def place(stored: StoredFile, folder: Path) -> StoredFile:
        if stored.sha256 in links:
            return replace(stored, path=links[stored.sha256])
        name = Path(stored.path).name
        links[stored.sha256] = f"../{folder.name}/{name}"
        return StoredFile.write(folder, name, contents[stored.sha256])

    for name, model in models.items():
        folder = destination / name
        if folder.exists():
            shutil.rmtree(folder)
        networks = [
            replace(n, graph=place(n.graph, folder), weights=place(n.weights, folder))
            for n in model.networks
        ]
        vectors = replace(model.vectors, path=f"../{VECTORS}")
        replace(model, folder=folder, vectors=vectors, networks=networks).save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for bundled in BUNDLED_MODELS:
        parser.add_argument(bundled, type=Path)
    folders = vars(parser.parse_args())
    bundle({name: Model.open(folder) for name, folder in folders.items()}, BUNDLED)
