"""Which models are at hand, and how one is carried to a machine without a network."""

import shutil
from pathlib import Path

from readspan.errors import ReadspanError
from readspan.models.graphs import CARRIED, GRAPH, graphs_of
from readspan.models.manifest import BUNDLED_MODELS, Model
from readspan.models.storing import check_no_model, store_model

_FIRST_USE = "downloads 420 MB on first use, and keeps 190"


def describe_models() -> list[str]:
    lines = [f"{'model':9} {'size':>6}  state"]
    for name in BUNDLED_MODELS:
        model = Model.open(name)
        stored = [model.vectors, model.cascade and model.cascade.adapter]
        stored += [file for network in model.networks for file in (network.graph, network.weights)]
        built = [graph.at_hand() for graph in graphs_of(model)]
        files = [*(model.folder / s.path for s in stored if s), *(f / GRAPH for f in built if f)]
        size = sum(file.stat().st_size for file in files) / 1e6
        lines.append(f"{name:9} {size:3.0f} MB  {'at hand' if all(built) else _FIRST_USE}")
    return lines


def carry_model(model: Model, folder: Path) -> None:
    if model.pretrained:
        raise ReadspanError(f"To carry {model.pretrained.name}, copy its Hugging Face folder.")
    check_no_model(folder)
    for graph in graphs_of(model):
        shutil.copytree(graph.fetch(), folder / CARRIED / graph.key, dirs_exist_ok=True)
    store_model(model, folder)
