"""A whole run: from data files to a model folder."""

import hashlib
import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from rich.console import Console

from readspan.datasets.examples import Example
from readspan.errors import ReadspanError
from readspan.reading.backend import WordBackend
from readspan.reading.evaluation import fitted_on
from readspan.reading.model import BUNDLED, MANIFEST, VECTORS, Model, StoredFile, StoredNetwork
from readspan.text.glove import read_table
from readspan.text.lexicon import Lexicon
from readspan.text.vectors import VectorTable
from readspan.training.architectures import build_network
from readspan.training.batches import BatchStream, collate
from readspan.training.checkpoint import (
    CHECKPOINT,
    check_same_run,
    load_checkpoint,
    save_checkpoint,
)
from readspan.training.export import export_graph, export_weights, load_weights
from readspan.training.hardware import prepare_hardware
from readspan.training.items import make_items, widened
from readspan.training.job import Job, with_stock
from readspan.training.learner import Learner
from readspan.training.live import TorchNetwork, interim_scores
from readspan.training.loop import spend_budget
from readspan.training.monitor import Monitor
from readspan.training.recipe import MACHINE_SETTINGS, Recipe
from readspan.training.schedule import Budget, Position

_INTERIM_QUESTIONS = 2_000


@dataclass(frozen=True)
class Result:
    model: Model
    dev: Sequence[Example]
    parent: Model | None


def train(job: Job, console: Console) -> Result:
    """Train, or resume, or find the run already finished. Progress goes to `console`."""
    hardware = prepare_hardware(job.recipe)
    parent = job.open_parent()
    table = parent.table() if parent else read_table(job.vectors or BUNDLED / VECTORS)
    recipe = job.recipe
    if parent:
        stored = parent.networks[0]
        recipe = replace(recipe, architecture=stored.architecture, network=stored.settings)
    torch.manual_seed(recipe.seed)
    network, settings = build_network(
        recipe.architecture, recipe.network, table.dimensions, recipe.dropout
    )
    recipe = replace(recipe, network=settings)
    if parent:
        load_weights(network, parent.read(parent.networks[0].weights))
    examples, dev = job.read_data(console.print)
    if recipe.span_from_labels:
        least = parent.windowing.longest_span if parent else 1
        wide = widened(recipe.windowing, [*examples, *dev], least)
        recipe = replace(
            recipe, window=wide.size, overlap=wide.overlap, longest_span=wide.longest_span
        )
    run = _describe(job, recipe, table, parent)

    checkpoint = job.out / CHECKPOINT
    if (job.out / MANIFEST).exists():
        return Result(_finished(job.out, run, console), dev, parent)
    learner = Learner(network, recipe, hardware)
    position = Position()
    if checkpoint.exists():
        position = load_checkpoint(checkpoint, run, learner)
        console.print(f"Resuming from step {position.step:,}.")

    lexicon = Lexicon(table)
    items = make_items(with_stock(examples, recipe.stock_texts), lexicon, recipe.windowing)
    budget = job.budget or Budget(math.ceil(recipe.epochs * len(items) / recipe.batch_size))
    console.print(
        f"Training {sum(p.numel() for p in network.parameters()):,} parameters on "
        f"{len(examples):,} questions ({hardware.device}, {str(hardware.dtype).split('.')[1]}), "
        f"with {len(dev):,} {'' if job.dev else 'held out '}for dev."
    )
    stream = BatchStream(items, recipe)
    backend = WordBackend(lexicon, recipe.windowing, TorchNetwork(network))
    sample = random.Random(0).sample(dev, min(len(dev), _INTERIM_QUESTIONS))
    with Monitor(job.out / "logs", console, recipe.batch_size, position) as monitor:
        spend_budget(
            learner,
            recipe,
            budget,
            position,
            batch_at=lambda at: collate(
                stream.items_of(at.step, at.pool_progress),
                table,
                recipe.approximate_weight,
                hardware.device,
            ),
            evaluate=lambda: interim_scores(backend, sample),
            save=lambda: save_checkpoint(checkpoint, run, learner, position),
            monitor=monitor,
        )

    console.print("Exporting the network, and fitting its calibration on dev.")
    record = {
        "data": job.train.name,
        "questions": len(examples),
        "steps": position.step,
        "minutes": round(position.seconds / 60, 1),
        "run": run,
    }
    history = [*(parent.networks[0].training if parent else []), record]
    model = fitted_on(_write_files(job.out, recipe, table, export_weights(network), history), dev)
    model.save()
    checkpoint.unlink()
    return Result(model, dev, parent)


def _describe(job: Job, recipe: Recipe, table: VectorTable, parent: Model | None) -> dict[str, Any]:
    """List all that decides the weights, so that only the same command resumes a run."""
    return {
        **{key: value for key, value in asdict(recipe).items() if key not in MACHINE_SETTINGS},
        **asdict(job.options),
        **asdict(job.budget or Budget()),
        "holds_out_dev": job.dev is None,
        "train_sha256": hashlib.sha256(job.train.read_bytes()).hexdigest(),
        "vectors_sha256": hashlib.sha256(table.codes.tobytes()).hexdigest(),
        "from_sha256": parent and parent.networks[0].weights.sha256,
    }


def _finished(folder: Path, run: dict[str, Any], console: Console) -> Model:
    model = Model.open(folder)
    runs = model.networks[0].training
    if len(model.networks) > 1 or not runs or "run" not in runs[-1]:
        raise ReadspanError(f"{folder} already holds a model. Choose another --out.")
    check_same_run(folder, runs[-1]["run"], run)
    (folder / CHECKPOINT).unlink(missing_ok=True)
    console.print("This run has already finished.")
    return model


def _write_files(
    folder: Path, recipe: Recipe, table: VectorTable, weights: bytes, history: list[dict[str, Any]]
) -> Model:
    # The graph is made from the weights as they are stored, so that the two hold one network.
    network, _ = build_network(recipe.architecture, recipe.network, table.dimensions)
    load_weights(network, weights)
    graph = export_graph(network, table.dimensions, int8=recipe.int8)
    stored = StoredNetwork(
        recipe.architecture,
        recipe.network,
        graph=StoredFile.write(folder, "network.onnx", graph),
        weights=StoredFile.write(folder, "network.safetensors", weights),
        training=history,
    )
    vectors = StoredFile.write(folder, VECTORS, table.to_bytes())
    return Model(folder, vectors, recipe.windowing, [stored])
