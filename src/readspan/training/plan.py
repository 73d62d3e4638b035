"""Settle all that a run starts from: its settings, its data and its vectors."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from torch import nn

from readspan.datasets.examples import texts_of
from readspan.datasets.labelled_data import LabelledData
from readspan.errors import ReadspanError
from readspan.models.hub import require_best
from readspan.models.manifest import BUNDLED, BUNDLED_MODELS, MANIFEST, VECTORS, Model
from readspan.networks.interface import Dropouts
from readspan.text.glove import read_table
from readspan.text.vectors import VectorTable
from readspan.text.versions import NEWEST_TEXT_VERSION
from readspan.training.architectures import build_network, is_users_own
from readspan.training.checkpoint import CHECKPOINT, stored_run
from readspan.training.items import widened
from readspan.training.job import Job, within_limits
from readspan.training.recipe import MACHINE_SETTINGS, Recipe
from readspan.training.schedule import Budget

_SET_BY_PARENT = ("network", "window", "overlap", "longest_span")


@dataclass(frozen=True)
class Plan:
    recipe: Recipe  # With the network's settings, and the windows, as they will be.
    parent: Model | None
    train: LabelledData
    dev: LabelledData
    table: VectorTable
    # All that decides the weights, so that only the same command resumes a run.
    run: dict[str, Any]

    def new_network(self) -> nn.Module:
        recipe, dimensions, dropouts = self.recipe, self.table.dimensions, dropouts_of(self.recipe)
        return build_network(
            recipe.architecture, recipe.network, dimensions, dropouts, recipe.text_version
        )[0]


def plan_run(job: Job, notify: Callable[[str], None]) -> Plan:
    recipe, parent = job.recipe, job.open_parent()
    if parent and parent.cascade:
        return _plan_adapter(job, parent, notify)
    stored = parent and parent.networks[0]
    if stored:
        # A model's folder never makes readspan import a module.
        if is_users_own(stored.architecture) and recipe.architecture != stored.architecture:
            raise ReadspanError(
                f"{recipe.start_from} needs its own code to train. "
                f"If you trust that, pass --set architecture={stored.architecture}."
            )
        recipe = replace(recipe, architecture=stored.architecture, network=stored.settings)
    begun = _begun_run(job.out)
    recipe = replace(recipe, text_version=_text_version(recipe, parent, begun))
    # Building a small network now refuses a bad setting before the data is read.
    recipe = replace(recipe, network=build_network(recipe.architecture, recipe.network, 16)[1])

    labels, dev = job.read_data(notify)
    every = labels.examples
    examples = within_limits(every, recipe)
    if len(examples) < len(every):
        notify(f"Questions too long for the recipe to train on: {len(every) - len(examples):,}.")
    if recipe.span_from_labels:
        least = parent.windowing.longest_span if parent else 1
        wide = widened(recipe.windowing, [*examples, *dev.examples], least)
        recipe = replace(
            recipe, window=wide.size, overlap=wide.overlap, longest_span=wide.longest_span
        )

    from_sha256 = stored and stored.weights and stored.weights.sha256
    if parent and _began_from_earlier(begun, recipe, parent):
        notify(
            f"The bundled model {recipe.start_from} has changed since this run began. "
            "The run keeps what it has learned from the earlier one."
        )
        recipe = replace(recipe, **{key: begun[key] for key in _SET_BY_PARENT})
        parent, from_sha256 = None, begun["from_sha256"]

    exact_for = texts_of([*every, *dev.examples]) if recipe.exact_vectors else None
    table = parent.table() if parent else read_table(job.vectors or BUNDLED / VECTORS, exact_for)
    if recipe.exact_vectors and table.scales is not None:
        notify("These vectors are lower-case and quantised. For exact ones, give --vectors GLOVE.")

    run = _describe_run(job, recipe) | {
        "vectors_sha256": hashlib.sha256(table.codes.tobytes()).hexdigest(),
        "from_sha256": from_sha256,
    }
    return Plan(recipe, parent, replace(labels, examples=examples), dev, table, run)


def _plan_adapter(job: Job, parent: Model, notify: Callable[[str], None]) -> Plan:
    require_best("Training an adapter")
    assert parent.cascade
    labels, dev = job.read_data(notify)
    adapter = None if job.recipe.new_adapter else parent.cascade.adapter
    from_sha256 = adapter and adapter.sha256
    if _began_from_earlier(begun := _begun_run(job.out), job.recipe, parent):
        from_sha256 = begun["from_sha256"]
    run = _describe_run(job, job.recipe) | {"from_sha256": from_sha256}
    return Plan(job.recipe, parent, labels, dev, parent.table(), run)


def _describe_run(job: Job, recipe: Recipe) -> dict[str, Any]:
    return {
        **{key: value for key, value in asdict(recipe).items() if key not in MACHINE_SETTINGS},
        **asdict(job.options),
        **asdict(job.budget or Budget()),
        "holds_out_dev": not job.dev,
        "train_sha256": hashlib.sha256(b"".join(map(Path.read_bytes, job.train))).hexdigest(),
    }


def _begun_run(folder: Path) -> dict[str, Any]:
    """Give the settings of the run that this folder holds, finished or not."""
    if (folder / MANIFEST).exists():
        runs = Model.open(folder).runs
        return dict(runs[-1].get("run", {})) if runs else {}
    return stored_run(folder / CHECKPOINT) if (folder / CHECKPOINT).exists() else {}


def _text_version(recipe: Recipe, parent: Model | None, begun: dict[str, Any]) -> int:
    """Unless the recipe says, a run keeps the version that it, or its parent, began with."""
    own = parent.text_version_of(parent.networks[0]) if parent else 1
    if 0 < recipe.text_version < own:
        raise ReadspanError(f"{recipe.start_from} needs text_version {own} or later.")
    if recipe.text_version or begun:
        return recipe.text_version or int(begun.get("text_version", 1))
    return NEWEST_TEXT_VERSION if recipe.architecture == "compact" and not parent else own


def _began_from_earlier(begun: dict[str, Any], recipe: Recipe, parent: Model) -> bool:
    """Whether a run began from a bundled model that an upgrade has since trained further."""
    earlier = {run.get("run", {}).get("from_sha256") for run in parent.runs}
    return recipe.start_from in BUNDLED_MODELS and begun.get("from_sha256") in earlier - {None}


def dropouts_of(recipe: Recipe) -> Dropouts:
    return Dropouts(
        recipe.dropout, recipe.word_dropout, recipe.character_dropout, recipe.stochastic_depth
    )
