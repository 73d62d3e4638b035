"""Move a network's weights a share of the way back to those that it was trained from.

That restores much of what a run on other data made it forget (Wortsman et al., 2022).
"""

import argparse
from dataclasses import replace
from pathlib import Path

import safetensors.torch

from readspan.models.manifest import Model, StoredFile
from readspan.models.storing import store_model
from readspan.training.architectures import build_network
from readspan.training.export import export_graph, export_weights, load_weights


def interpolate(model: Model, parents: list[Model], shares: list[float], out: Path) -> None:
    (stored,) = model.networks
    assert stored.weights
    version, dimensions = model.text_version, model.table().dimensions
    network, _ = build_network(stored.architecture, stored.settings, dimensions, None, version)
    load_weights(network, model.read(stored.weights))
    for parent, share in zip(parents, shares, strict=True):
        (earlier,) = parent.networks
        assert earlier.weights
        for name, values in safetensors.torch.load(parent.read(earlier.weights)).items():
            network.state_dict()[name].lerp_(values.float(), share)
    load_weights(network, weights := export_weights(network))
    graph = export_graph(network, dimensions, int8=True, text_version=version)
    copy = store_model(model, out)
    mixed = replace(
        stored,
        graph=StoredFile.write(out, "network.onnx", graph),
        weights=StoredFile.write(out, "network.safetensors", weights),
        training=[*stored.training[:-1], stored.training[-1] | {"parent_shares": shares}],
    )
    replace(copy, networks=[mixed]).save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Model.open)
    parser.add_argument("parents", type=Model.open, nargs="+", help="moved towards in turn")
    parser.add_argument("--shares", type=float, nargs="+", required=True, help="the parents'")
    parser.add_argument("--out", type=Path, required=True)
    interpolate(**vars(parser.parse_args()))
