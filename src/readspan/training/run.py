"""A whole run: from data files to a model folder."""

import math
import random
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rich.console import Console
from torch import nn

from readspan.datasets.labelled_data import LabelledData
from readspan.errors import ReadspanError
from readspan.fitting.refitting import refitted
from readspan.models.manifest import MANIFEST, VECTORS, Model, StoredFile, StoredNetwork
from readspan.models.opening import Opener
from readspan.outputs import claim_folder
from readspan.reading.backends.words import WordBackend
from readspan.reading.calibration import Calibration
from readspan.reading.windowed import WindowedFinder
from readspan.text.lexicon import Lexicon
from readspan.training.architectures import build_network
from readspan.training.batches import BatchStream, collate
from readspan.training.checkpoint import (
    CHECKPOINT,
    check_same_run,
    load_checkpoint,
    save_checkpoint,
)
from readspan.training.distributed import join_process_group
from readspan.training.export import export_graph, export_weights, load_weights
from readspan.training.hardware import Hardware, prepare_hardware
from readspan.training.items import ItemMaker
from readspan.training.job import Job
from readspan.training.learner import Learner
from readspan.training.live import TorchNetwork, interim_scores
from readspan.training.loop import spend_budget
from readspan.training.mixture import mixed_items
from readspan.training.monitor import Monitor
from readspan.training.plan import Plan, plan_run
from readspan.training.schedule import Budget, Position


@dataclass(frozen=True)
class Result:
    model: Model
    dev: LabelledData
    parent: Model | None


def train(job: Job, console: Console) -> Result | None:
    """Train, or resume, or find the run already finished. Progress goes to `console`.

    Under torchrun, only the first process has a result.
    """
    hardware = prepare_hardware(job.recipe)
    with (
        join_process_group(hardware.device) as group,
        claim_folder(job.out) if group.is_first else nullcontext(),
    ):
        if group.size > job.recipe.batch_size:
            raise ReadspanError(f"{group.size} processes cannot share a smaller batch_size.")
        console = console if group.is_first else Console(quiet=True)
        plan = plan_run(job, console.print)
        if (job.out / MANIFEST).exists():
            model = finished_model(job.out, plan.run) if group.is_first else None
            console.print("This run has already finished.")
        else:
            learner = Learner(plan.network, plan.recipe, hardware, group)
            record = _learn(job, plan, learner, hardware, console)
            model = (
                _write_model(job, plan, learner.averaged, record, console)
                if group.is_first
                else None
            )
    return Result(model, plan.dev, plan.parent) if model else None


def _learn(
    job: Job, plan: Plan, learner: Learner, hardware: Hardware, console: Console
) -> dict[str, Any]:
    """Spend the budget, and give the record of the run that its model keeps."""
    recipe, group, checkpoint = plan.recipe, learner.group, job.out / CHECKPOINT
    position = Position()
    if checkpoint.exists():
        position = load_checkpoint(checkpoint, plan.run, learner)
        console.print(f"Resuming from step {position.step:,}.")

    lexicon = Lexicon(plan.table)
    maker = ItemMaker(lexicon, recipe.windowing, recipe.text_version)
    items = mixed_items(plan.train, maker, recipe, job.options.on_invalid(console.print))
    budget = job.budget or Budget(math.ceil(recipe.epochs * len(items) / recipe.batch_size))
    machine = f"{group.size} × " * (group.size > 1) + hardware.describe()
    console.print(
        f"Training {sum(p.numel() for p in plan.network.parameters()):,} parameters on "
        f"{len(plan.train):,} questions ({machine}), "
        f"with {len(plan.dev):,} {'' if job.dev else 'held out '}for dev."
    )
    stream = BatchStream(items, lexicon, recipe)
    live = TorchNetwork(learner.averaged)
    finder = WindowedFinder(WordBackend(lexicon, recipe.windowing, live, recipe.text_version))
    sample = random.Random(0).sample(
        plan.dev.examples, min(len(plan.dev.examples), recipe.evaluated_questions)
    )
    logs = job.out / "logs"
    watching = (
        Monitor(logs, console, recipe.batch_size, position) if group.is_first else nullcontext()
    )
    with watching as monitor:
        spend_budget(
            learner,
            recipe,
            budget,
            position,
            batch_at=lambda at: collate(
                group.part_of(stream.items_of(at.step, at.pool_progress)),
                plan.table,
                recipe.approximate_weight,
                hardware.device,
                recipe.text_version,
            ),
            evaluate=lambda: interim_scores(finder, sample, null_rule=recipe.null_rule),
            save=lambda: save_checkpoint(checkpoint, plan.run, learner, position),
            monitor=monitor,
        )
    return {
        "data": ", ".join(dict.fromkeys(path.name for path in job.train)),
        "questions": len(plan.train),
        "steps": position.step,
        "minutes": round(position.seconds / 60, 3),
        "hardware": machine,
        "peak_megabytes": hardware.peak_megabytes(),
        "run": plan.run,
        "curve": position.curve,
    }


def finished_model(folder: Path, run: dict[str, Any]) -> Model:
    """Open the folder's model, provided that this very run made it."""
    model = Model.open(folder)
    runs = model.networks[0].training
    if len(model.networks) > 1 or not runs or "run" not in runs[-1]:
        raise ReadspanError(f"{folder} already holds a model. Choose another --out.")
    check_same_run(folder, runs[-1]["run"], run)
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return model


def _write_model(
    job: Job, plan: Plan, trained: nn.Module, record: dict[str, Any], console: Console
) -> Model:
    console.print("Exporting the network, and fitting its calibration on dev.")
    folder, parent = job.out, plan.parent
    recipe, table, weights = plan.recipe, plan.table, export_weights(trained)
    # The graph is made from the weights as they are stored, so that the two hold one network.
    network, _ = build_network(
        recipe.architecture, recipe.network, table.dimensions, text_version=recipe.text_version
    )
    load_weights(network, weights)
    graph = export_graph(
        network, table.dimensions, int8=recipe.int8, text_version=recipe.text_version
    )
    stored = StoredNetwork(
        recipe.architecture,
        recipe.network,
        graph=StoredFile.write(folder, "network.onnx", graph),
        weights=StoredFile.write(folder, "network.safetensors", weights),
        training=[*(parent.networks[0].training if parent else []), record],
    )
    vectors = StoredFile.write(folder, VECTORS, table.to_bytes())
    rule = Calibration(threshold=None if recipe.null_rule else 0.0)
    model = Model(
        folder, vectors, recipe.windowing, [stored], rule, text_version=recipe.text_version
    )
    if parent and not recipe.null_rule:
        # What the labels cannot fit stays the parent's.
        calibration = rule if plan.dev.examples else parent.calibration
        model = replace(
            model, calibration=calibration, prior_weight=parent.prior_weight, ranker=parent.ranker
        )
    model = refitted(Opener().opened(model), plan.dev, job.options.on_invalid(console.print))
    model.save()
    (folder / CHECKPOINT).unlink()
    return model
