"""From a cascade and labels to a cascade with a new adapter."""

from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import safetensors.torch
import torch
from rich.console import Console
from tokenizers import Tokenizer

from readspan.datasets.examples import Example
from readspan.files import read_json
from readspan.models.conversion import BertWeights
from readspan.models.downloads import CONFIG, TOKENIZER, WEIGHTS, files_of
from readspan.models.manifest import ADAPTER, Model, StoredFile
from readspan.networks.adapted import AdaptedTransformer
from readspan.text.blocks import Context
from readspan.text.word_pieces import SubwordTokenizer
from readspan.training.adapters.crops import CropStream, collate_crops
from readspan.training.batches import Batch
from readspan.training.hardware import Hardware
from readspan.training.job import Job
from readspan.training.learner import Learner
from readspan.training.lessons import Lesson
from readspan.training.loop import Course, learn
from readspan.training.mixture import mixed
from readspan.training.plan import Plan
from readspan.training.recipe import Recipe
from readspan.training.schedule import Position


def train_adapter(job: Job, plan: Plan, hardware: Hardware, console: Console) -> Model | None:
    """Give the first process the parent with a new adapter, still to be fitted, and others None."""
    recipe, parent, group = plan.recipe, plan.parent, hardware.group
    cascade = parent and parent.cascade
    assert parent
    assert cascade
    invalid = job.options.on_invalid(console.print)
    lessons = mixed(plan.train, recipe, partial(_as_lessons, recipe), list, invalid)
    torch.manual_seed(recipe.seed)
    with files_of(cascade.reader, keep=True) as files:
        tokenizer = SubwordTokenizer(Tokenizer.from_file(str(files[TOKENIZER])))
        weights = BertWeights(files[WEIGHTS], read_json(files[CONFIG]))
        network = adapted_network(weights, recipe, hardware)
    earlier_runs = []
    if cascade.adapter and not recipe.new_adapter:
        network.load_adapter(safetensors.torch.load(parent.read(cascade.adapter)))
        earlier_runs = cascade.training
    stream = CropStream(lessons, tokenizer, recipe)

    def batch_at(position: Position) -> Batch:
        return collate_crops(group.part_of(stream.crops_of(position.step)), network, hardware)

    course = Course(plan.run, job.budget_for(len(lessons)), len(plan.train), batch_at)
    record = learn(job, course, Learner(network, recipe, hardware), console)
    if not group.is_first:
        return None
    console.print("Merging the adapter, and fitting the scores on dev.")
    adapter = StoredFile.write(job.out, ADAPTER, safetensors.torch.save(network.adapter()))
    adapter = replace(adapter, path=str((job.out / ADAPTER).resolve()))
    cascade = replace(cascade, adapter=adapter, training=[*earlier_runs, record])
    return replace(parent, cascade=cascade)


def adapted_network(weights: BertWeights, recipe: Recipe, hardware: Hardware) -> AdaptedTransformer:
    has_int8 = torch.cpu.get_capabilities().get("avx2", False)
    is_float_cpu = hardware.device.type == "cpu" and hardware.dtype == torch.float32
    shape = weights.layers, weights.heads, weights.epsilon, weights.first_position
    return AdaptedTransformer(
        lambda name: torch.tensor(weights[name]),
        *shape,
        torch.int8 if recipe.int8 and has_int8 and is_float_cpu else hardware.dtype,
    )


def _as_lessons(recipe: Recipe, source: Path, examples: list[Example]) -> list[Lesson]:
    is_soft = fnmatch(source.name, recipe.soft_labels)
    return [
        Lesson(e.question, Context(e.context), e.spans[0] if e.references else None, [], is_soft)
        for e in examples
        if any(map(str.isalnum, e.context)) and not e.approximate
    ]
