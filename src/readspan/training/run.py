"""A whole run: from data files to a model folder."""

import random
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from rich.console import Console

from readspan.datasets.labelled_data import LabelledData
from readspan.errors import ReadspanError
from readspan.fitting.refitting import refitted
from readspan.models.manifest import MANIFEST, VECTORS, Model, StoredFile, StoredNetwork
from readspan.models.storing import store_model
from readspan.outputs import claim_folder
from readspan.reading.calibration import Calibration
from readspan.text.lexicon import Lexicon
from readspan.training.architectures import is_users_own, reads_features
from readspan.training.batches import BatchStream
from readspan.training.checkpoint import CHECKPOINT, check_same_run
from readspan.training.collation import Arrays, Collator, Padding
from readspan.training.distributed import join_process_group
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
        plan = plan_run(job, console.print)
        if (job.out / MANIFEST).exists():
            model = finished_model(job.out, plan.run) if group.is_first else None
            console.print("This run has already finished.")
        else:
            model = _carry_out(job, plan, replace(hardware, group=group), console)
    return Result(model, plan.dev, plan.parent) if model else None


def _carry_out(job: Job, plan: Plan, hardware: Hardware, console: Console) -> Model | None:
    if plan.parent and plan.parent.cascade:
        from readspan.training.adapters.adapting import train_adapter  # It needs the best extra.

        model = train_adapter(job, plan, hardware, console)
    else:
        model = _train_network(job, plan, hardware, console)
    if model:
        fitted = refitted(model, plan.dev, job.options.on_invalid(console.print))
        model = store_model(fitted, job.out)
        (job.out / CHECKPOINT).unlink()
    return model


def _train_network(job: Job, plan: Plan, hardware: Hardware, console: Console) -> Model | None:
    """Give the first process a model that is still to be fitted, and the others None."""
    recipe, parent, lexicon = plan.recipe, plan.parent, Lexicon(plan.table)
    torch.manual_seed(recipe.seed)
    network = plan.new_network()
    if parent and (weights := parent.networks[0].weights):
        load_weights(network, parent.read(weights))
    if is_users_own(recipe.architecture):
        check_exports(network, lexicon, recipe)
    learner = Learner(network, recipe, hardware)
    maker = ItemMaker(lexicon, recipe.windowing, recipe.text_version)
    items = mixed_items(plan.train, maker, recipe, job.options.on_invalid(console.print))
    budget, stream = job.budget_for(len(items)), BatchStream(items, lexicon, recipe)
    has_features = reads_features(recipe.architecture, recipe.network)
    is_compiled = recipe.compile and hardware.device.type == "cuda"
    padding = Padding(recipe.text_version, recipe.approximate_weight, has_features, is_compiled)
    collator, dev = Collator(plan.table, hardware.device, padding), plan.dev.examples
    sample = random.Random(0).sample(dev, min(len(dev), recipe.evaluated_questions))
    interim = Interim(learner.averaged, sample, maker, collator, null_rule=recipe.null_rule)

    def arrays_of(step: int, pool_progress: float) -> Arrays:
        return padding.arrays(hardware.group.part_of(stream.items_of(step, pool_progress)))

    with feeding(arrays_of, budget, hardware.workers(recipe)) as arrays_at:
        course = Course(
            plan.run,
            budget,
            len(plan.train),
            batch_at=lambda position: collator.batch(arrays_at(position)),
            evaluate=interim.scores,
        )
        record = learn(job, course, learner, console)
    if not hardware.group.is_first:
        return None
    console.print(f"Dev has {len(plan.dev):,} {'questions' if job.dev else 'held out'}.")
    console.print("Exporting the network, and fitting its calibration on dev.")
    return _exported(job.out, plan, export_weights(learner.averaged), record)


def finished_model(folder: Path, run: dict[str, Any]) -> Model:
    """Open the folder's model, provided that this very run made it."""
    model = Model.open(folder)
    runs = model.runs
    if len(model.networks) > 1 or not runs or "run" not in runs[-1]:
        raise ReadspanError(f"{folder} already holds a model. Choose another --out.")
    check_same_run(folder, runs[-1]["run"], run)
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return model


def _exported(folder: Path, plan: Plan, weights: bytes, record: dict[str, Any]) -> Model:
    recipe, table, parent = plan.recipe, plan.table, plan.parent
    # The graph is made from the weights as they are stored, so that the two hold one network.
    load_weights(network := plan.new_network(), weights)
    graph = export_graph(
        network, table.dimensions, int8=recipe.int8, text_version=recipe.text_version
    )
    stored = StoredNetwork(
        recipe.architecture,
        recipe.network,
        graph=StoredFile.write(folder, "network.onnx", graph),
        weights=StoredFile.write(folder, "network.safetensors", weights),
        training=[*(parent.runs if parent else []), record],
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
    return model
