"""A whole run: from a cascade and labels to a cascade with a new adapter."""

import math
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatch
from typing import Any

import safetensors.torch
import torch
from rich.console import Console
from tokenizers import Tokenizer

from readspan.datasets.labelled_data import LabelledData
from readspan.files import read_json
from readspan.fitting.refitting import refitted
from readspan.models.conversion import BertWeights
from readspan.models.downloads import CONFIG, TOKENIZER, WEIGHTS, files_of
from readspan.models.manifest import ADAPTER, Cascade, Model, StoredFile
from readspan.models.storing import store_model, with_full_paths
from readspan.networks.adapted import AdaptedTransformer
from readspan.text.blocks import Context
from readspan.text.word_pieces import SubwordTokenizer
from readspan.training.adapters.crops import CropStream, collate_crops
from readspan.training.distributed import ProcessGroup
from readspan.training.hardware import Hardware
from readspan.training.job import Job
from readspan.training.learner import Learner
from readspan.training.lessons import Lesson, lessons_of
from readspan.training.loop import Course, learn
from readspan.training.mixture import examples_by_file, repeated
from readspan.training.plan import began_from_earlier, begun_run, describe_run
from readspan.training.recipe import Recipe
from readspan.training.schedule import Budget


def adapter_run(job: Job, cascade: Cascade) -> dict[str, Any]:
    earlier = None if job.recipe.new_adapter else cascade.adapter
    begun = begun_run(job.out)
    if began_from_earlier(begun, job.recipe, cascade.training):
        return describe_run(job, job.recipe) | {"from_sha256": begun["from_sha256"]}
    return describe_run(job, job.recipe) | {"from_sha256": earlier and earlier.sha256}


def adapt(
    job: Job,
    parent: Model,
    labels: LabelledData,
    hardware: Hardware,
    group: ProcessGroup,
    console: Console,
) -> Model | None:
    """Train an adapter, and give the parent model with it. Other ranks than the first get None."""
    assert parent.cascade
    recipe, cascade = job.recipe, parent.cascade
    lessons = _mixed(labels, recipe, job.options.on_invalid(console.print))
    torch.manual_seed(recipe.seed)
    with files_of(cascade.reader, keep=True) as files:
        tokenizer = SubwordTokenizer(Tokenizer.from_file(str(files[TOKENIZER])))
        network = adapted_network(
            BertWeights(files[WEIGHTS], read_json(files[CONFIG])), recipe, hardware
        )
    is_continued = cascade.adapter and not recipe.new_adapter
    if cascade.adapter and is_continued:
        network.go_on_from(safetensors.torch.load(parent.read(cascade.adapter)))
    stream = CropStream(lessons, tokenizer, recipe)
    course = Course(
        run=adapter_run(job, cascade),
        budget=job.budget or Budget(math.ceil(recipe.epochs * len(lessons) / recipe.batch_size)),
        questions=len(labels),
        batch_at=lambda at: collate_crops(
            group.part_of(stream.crops_of(at.step)), network, hardware
        ),
    )
    record = learn(job, course, Learner(network, recipe, hardware, group), console)
    if not group.is_first:
        return None
    adapter = StoredFile.write(job.out, ADAPTER, safetensors.torch.save(network.adapter()))
    adapter = replace(adapter, path=str((job.out / ADAPTER).resolve()))
    runs = [*(cascade.training if is_continued else []), record]
    cascade = replace(cascade, adapter=adapter, training=runs)
    return replace(with_full_paths(parent), cascade=cascade)


def write_adapted(job: Job, model: Model, dev: LabelledData, console: Console) -> Model:
    console.print("Merging the adapter, and fitting the scores on dev.")
    fitted = refitted(model, dev, job.options.on_invalid(console.print))
    return store_model(fitted, job.out)


def adapted_network(weights: BertWeights, recipe: Recipe, hardware: Hardware) -> AdaptedTransformer:
    has_int8 = torch.cpu.get_capabilities().get("avx2", False)
    is_float_cpu = hardware.device.type == "cpu" and hardware.dtype == torch.float32
    shape = weights.layers, weights.heads, weights.epsilon, weights.first_position
    return AdaptedTransformer(
        lambda name: torch.tensor(weights[name]),
        *shape,
        torch.int8 if recipe.int8 and has_int8 and is_float_cpu else hardware.dtype,
    )


def _mixed(labels: LabelledData, recipe: Recipe, invalid: Callable[[str], None]) -> list[Lesson]:
    lessons: list[Lesson] = []
    for source, examples in examples_by_file(labels, recipe):
        own = [
            Lesson(e.question, Context(e.context), e.spans[0] if e.references else None, [])
            for e in examples
            if any(map(str.isalnum, e.context)) and not e.approximate
        ]
        if fnmatch(source.name, recipe.soft_labels):
            own = [replace(lesson, is_soft=True) for lesson in own]
        lessons += repeated(own, source, recipe)
    for each in labels.sets:
        lessons += repeated(list(lessons_of(each, invalid)), each.source, recipe)
    return lessons
