"""Which models are at hand, and how one is carried to a machine without a network."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from readspan.errors import ReadspanError
from readspan.models.downloads import cache_folder
from readspan.models.graphs import CARRIED, GRAPH, graphs_of
from readspan.models.hub import BEST_PACKAGES
from readspan.models.manifest import BUNDLED_MODELS, Model
from readspan.models.storing import check_no_model, store_model

_FIRST_USE = "downloads 420 MB on first use, and keeps 110"


def model_in_use(named: str | None = None) -> str:
    """Choose the model for the commands that answer people. This never leads to a download."""
    if named := named or os.environ.get("READSPAN_MODEL"):
        return named
    if not any(cache_folder().glob(f"*/{GRAPH}")):
        return "fast"
    is_fetched = all(graph.at_hand() for graph in graphs_of(Model.open("best")))
    return "best" if is_fetched and all(map(find_spec, BEST_PACKAGES)) else "fast"


def describe_models() -> list[str]:
    lines, chosen = [f"{'model':9} {'size':>6}  state"], model_in_use()
    for name in BUNDLED_MODELS:
        model = Model.open(name)
        stored = [model.vectors, model.cascade and model.cascade.adapter]
        stored += [file for network in model.networks for file in (network.graph, network.weights)]
        built = [graph.at_hand() for graph in graphs_of(model)]
        files = [*(model.folder / s.path for s in stored if s), *(f / GRAPH for f in built if f)]
        size = sum(file.stat().st_size for file in files) / 1e6
        state = ("at hand" if all(built) else _FIRST_USE) + ", in use" * (name == chosen)
        lines.append(f"{name:9} {size:3.0f} MB  {state}")
    return lines + [f"In use, by READSPAN_MODEL: {chosen}"] * (chosen not in BUNDLED_MODELS)


def carry_model(model: Model, folder: Path) -> None:
    if model.pretrained:
        raise ReadspanError(f"To carry {model.pretrained.name}, copy its Hugging Face folder.")
    check_no_model(folder)
    for graph in graphs_of(model):
        shutil.copytree(graph.fetch(), folder / CARRIED / graph.key, dirs_exist_ok=True)
    store_model(model, folder)
