"""A whole run: from data files to a model folder."""

import math
import random
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from torch import nn

from readspan.datasets.labelled_data import LabelledData
from readspan.errors import ReadspanError
from readspan.fitting.refitting import refitted
from readspan.models.hub import require_best
from readspan.models.manifest import MANIFEST, VECTORS, Model, StoredFile, StoredNetwork
from readspan.outputs import claim_folder
from readspan.reading.calibration import Calibration
from readspan.text.lexicon import Lexicon
from readspan.training.architectures import build_network, is_users_own, reads_features
from readspan.training.batches import BatchStream
from readspan.training.checkpoint import (
    CHECKPOINT,
    check_same_run,
)
from readspan.training.collation import Arrays, Collator, Padding
from readspan.training.distributed import ProcessGroup, join_process_group
from readspan.training.export import export_graph, export_weights, load_weights
from readspan.training.feeding import feeding
from readspan.training.hardware import Hardware, prepare_hardware
from readspan.training.interim import Interim
from readspan.training.items import ItemMaker
from readspan.training.job import Job
from readspan.training.learner import Learner
from readspan.training.loop import Course, learn
from readspan.training.mixture import mixed_items
from readspan.training.plan import Plan, plan_run
from readspan.training.schedule import Budget
from readspan.training.trial import check_exports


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
        parent = job.open_parent()
        if parent and parent.cascade:
            return _train_adapter(job, parent, hardware, group, console)
        plan = plan_run(job, console.print)
        if (job.out / MANIFEST).exists():
            model = finished_model(job.out, plan.run) if group.is_first else None
            console.print("This run has already finished.")
        else:
            learner = Learner(plan.network, plan.recipe, hardware, group)
            record = _learn(job, plan, learner, console)
            is_first, trained = group.is_first, learner.averaged
            model = _write_model(job, plan, trained, record, console) if is_first else None
    return Result(model, plan.dev, plan.parent) if model else None


def _train_adapter(
    job: Job, parent: Model, hardware: Hardware, group: ProcessGroup, console: Console
) -> Result | None:
    require_best("Training an adapter")
    from readspan.training.adapters.adapting import adapt, adapter_run, write_adapted

    assert parent.cascade
    labels, dev = job.read_data(console.print)
    if (job.out / MANIFEST).exists():
        console.print("This run has already finished.")
        return Result(finished_model(job.out, adapter_run(job, parent.cascade)), dev, parent)
    if (adapted := adapt(job, parent, labels, hardware, group, console)) is None:
        return None
    model = write_adapted(job, adapted, dev, console)
    (job.out / CHECKPOINT).unlink()
    return Result(model, dev, parent)


def _learn(job: Job, plan: Plan, learner: Learner, console: Console) -> dict[str, Any]:
    recipe, group, device = plan.recipe, learner.group, learner.hardware.device
    lexicon = Lexicon(plan.table)
    if is_users_own(recipe.architecture):
        check_exports(plan.network, lexicon, recipe)
    maker = ItemMaker(lexicon, recipe.windowing, recipe.text_version)
    items = mixed_items(plan.train, maker, recipe, job.options.on_invalid(console.print))
    budget = job.budget or Budget(math.ceil(recipe.epochs * len(items) / recipe.batch_size))
    stream = BatchStream(items, lexicon, recipe)
    has_features = reads_features(recipe.architecture, recipe.network)
    is_compiled = recipe.compile and device.type == "cuda"
    padding = Padding(recipe.text_version, recipe.approximate_weight, has_features, is_compiled)
    collator, dev = Collator(plan.table, device, padding), plan.dev.examples
    sample = random.Random(0).sample(dev, min(len(dev), recipe.evaluated_questions))
    interim = Interim(sample, maker, collator, null_rule=recipe.null_rule)

    def arrays_of(step: int, pool_progress: float) -> Arrays:
        return padding.arrays(group.part_of(stream.items_of(step, pool_progress)))

    with feeding(arrays_of, budget, learner.hardware.workers(recipe)) as arrays_at:
        course = Course(
            plan.run,
            budget,
            len(plan.train),
            batch_at=lambda position: collator.batch(arrays_at(position)),
            evaluate=partial(interim.scores, learner.averaged),
        )
        record = learn(job, course, learner, console)
    console.print(f"Dev has {len(plan.dev):,} {'questions' if job.dev else 'held out'}.")
    return record


def finished_model(folder: Path, run: dict[str, Any]) -> Model:
    """Open the folder's model, provided that this very run made it."""
    model = Model.open(folder)
    runs = model.runs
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
    model = refitted(model, plan.dev, job.options.on_invalid(console.print))
    model.save()
    (folder / CHECKPOINT).unlink()
    return model
