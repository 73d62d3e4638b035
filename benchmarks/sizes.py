"""The disk space that a system takes: its model, and every package that it needs."""

from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from rivals import CACHE

import readspan
from readspan.models.graphs import graphs_of
from readspan.models.manifest import Model

_NEEDS = {
    "int8": ("int8.onnx", ["onnxruntime", "tokenizers"]),
    "torch": ("model.safetensors", ["torch", "transformers"]),
}


def installed_megabytes(system: str) -> float:
    model, _, runtime = system.partition("-")
    if runtime:
        weights, packages = _NEEDS[runtime]
        files = [CACHE / model / weights, CACHE / model / "tokenizer.json"]
    else:
        files, packages = list(Path(readspan.__file__).parent.rglob("*")), ["readspan"]
    if system == "best":
        files += [
            file for graph in graphs_of(Model.open(system)) for file in graph.fetch().iterdir()
        ]
        packages += ["huggingface-hub", "onnx", "tokenizers"]
    for name in _with_dependencies(packages):
        files += [Path(file.locate()) for file in distribution(name).files or []]
    return sum(file.stat().st_size for file in set(files) if file.is_file()) / 1e6


def _with_dependencies(packages: Iterable[str]) -> set[str]:
    found: set[str] = set()
    waiting = list(packages)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in found:
            found.add(name)
            needs = map(Requirement, distribution(name).requires or [])
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return found
