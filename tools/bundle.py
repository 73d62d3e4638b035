"""Put model folders into the package, or into `reference/`, storing no file twice.

python tools/bundle.py bundled fast=RUN accurate=RUN best=RUN
python tools/bundle.py reference qanet=RUN ensemble=RUN ...
"""

import argparse
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from readspan.models.manifest import BUNDLED, MANIFEST, VECTORS, Model
from readspan.models.storing import store_model

DESTINATIONS = {"bundled": BUNDLED, "reference": Path(__file__).parents[1] / "reference"}


def bundle(model: Model, folder: Path, *, keeps_weights: bool) -> None:
    """Link to the bundled vectors, and to the networks of the single models beside `folder`."""
    if not (vectors := model.vectors) or model.read(vectors) != (BUNDLED / VECTORS).read_bytes():
        raise SystemExit(f"{model.folder} was not trained with the bundled vectors.")
    if not keeps_weights:
        model = replace(model, networks=[replace(n, weights=None) for n in model.networks])
    shared = {vectors.sha256: BUNDLED / VECTORS}
    for manifest in folder.parent.glob(f"*/{MANIFEST}"):
        first, *others = (beside := Model.open(manifest.parent)).networks
        if manifest.parent != folder and not (others or beside.cascade):
            shared |= {
                f.sha256: manifest.parent / f.path for f in (first.graph, first.weights) if f
            }
    sharing = _sharing(folder)
    with tempfile.TemporaryDirectory() as temporary:
        # By way of a copy, since the model may be the one that it replaces.
        copy = store_model(model, Path(temporary))
        if folder.exists():
            shutil.rmtree(folder)
        new = store_model(copy, folder, shared)
    for other in sharing:
        _relink(other, new)


def _sharing(folder: Path) -> list[Model]:
    """Find the models beside `folder` whose first network is the one in it."""
    beside = (Model.open(manifest.parent) for manifest in folder.parent.glob(f"*/{MANIFEST}"))
    return [m for m in beside if m.networks[0].graph.path.startswith(f"../{folder.name}/")]


def _relink(model: Model, new: Model) -> None:
    """Keep a model whole, now that the network which it links to has been replaced."""
    old, network = model.networks[0], new.networks[0]
    graph = replace(network.graph, path=old.graph.path)
    weights = old.weights and network.weights and replace(network.weights, path=old.weights.path)
    linked = replace(old, graph=graph, weights=weights, training=network.training)
    cascade = model.cascade and replace(model.cascade, quick_ranker=new.ranker)
    replace(model, networks=[linked, *model.networks[1:]], cascade=cascade).save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("destination", choices=DESTINATIONS)
    parser.add_argument("models", nargs="+", help="NAME=FOLDER; an ensemble after its members")
    arguments = parser.parse_args()
    for name, _, source in (model.partition("=") for model in arguments.models):
        target = DESTINATIONS[arguments.destination] / name
        bundle(Model.open(source), target, keeps_weights=arguments.destination == "bundled")
