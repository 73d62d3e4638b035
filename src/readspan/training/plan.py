"""Settle all that a run starts from: its data, its vectors and its network."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import torch
from torch import nn

from readspan.datasets.examples import Example, texts_of
from readspan.networks.interface import Dropouts
from readspan.reading.model import BUNDLED, VECTORS, Model
from readspan.text.glove import read_table
from readspan.text.vectors import VectorTable
from readspan.training.architectures import build_network
from readspan.training.export import load_weights
from readspan.training.items import widened
from readspan.training.job import Job, within_limits
from readspan.training.recipe import MACHINE_SETTINGS, Recipe
from readspan.training.schedule import Budget


@dataclass(frozen=True)
class Plan:
    recipe: Recipe  # With the network's settings, and the windows, as they will be.
    parent: Model | None
    examples: Sequence[Example]
    dev: Sequence[Example]
    table: VectorTable
    network: nn.Module
    # All that decides the weights, so that only the same command resumes a run.
    run: dict[str, Any]


def plan_run(job: Job, notify: Callable[[str], None]) -> Plan:
    recipe, parent = job.recipe, job.open_parent()
    stored = parent and parent.networks[0]
    if stored:
        recipe = replace(recipe, architecture=stored.architecture, network=stored.settings)
    # A throwaway, so that a bad setting is refused before the data is read.
    recipe = replace(recipe, network=build_network(recipe.architecture, recipe.network, 1)[1])

    every, dev = job.read_data(notify)
    examples = within_limits(every, recipe)
    if len(examples) < len(every):
        notify(f"Questions too long for the recipe to train on: {len(every) - len(examples):,}.")
    if recipe.span_from_labels:
        least = parent.windowing.longest_span if parent else 1
        wide = widened(recipe.windowing, [*examples, *dev], least)
        recipe = replace(
            recipe, window=wide.size, overlap=wide.overlap, longest_span=wide.longest_span
        )

    exact_for = texts_of([*every, *dev]) if recipe.exact_vectors else None
    table = parent.table() if parent else read_table(job.vectors or BUNDLED / VECTORS, exact_for)
    if recipe.exact_vectors and table.scales is not None:
        notify("These vectors are lower-case and quantised. For exact ones, give --vectors GLOVE.")

    torch.manual_seed(recipe.seed)
    network, _ = build_network(
        recipe.architecture, recipe.network, table.dimensions, dropouts_of(recipe)
    )
    weights = stored and stored.weights
    if parent and weights:
        load_weights(network, parent.read(weights))
    run = {
        **{key: value for key, value in asdict(recipe).items() if key not in MACHINE_SETTINGS},
        **asdict(job.options),
        **asdict(job.budget or Budget()),
        "holds_out_dev": job.dev is None,
        "train_sha256": hashlib.sha256(job.train.read_bytes()).hexdigest(),
        "vectors_sha256": hashlib.sha256(table.codes.tobytes()).hexdigest(),
        "from_sha256": weights and weights.sha256,
    }
    return Plan(recipe, parent, examples, dev, table, network, run)


def dropouts_of(recipe: Recipe) -> Dropouts:
    return Dropouts(
        recipe.dropout, recipe.word_dropout, recipe.character_dropout, recipe.stochastic_depth
    )
