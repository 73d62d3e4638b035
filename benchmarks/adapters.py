"""Time a training step of an adapter: in our own network, and with transformers and peft."""

import time
from collections.abc import Callable
from statistics import median

import peft
import torch
import transformers
from measure import print_table, use_two_cores

from readspan.files import read_json
from readspan.models.conversion import BertWeights
from readspan.models.downloads import CONFIG, WEIGHTS, files_of
from readspan.models.manifest import Model
from readspan.networks.adapted import ADAPTED_LAYERS, RANK, SubwordInputs
from readspan.training.adapters.adapting import adapted_network
from readspan.training.hardware import prepare_hardware
from readspan.training.recipe import Recipe

BATCH, TOKENS, TURNS = 12, 96, 5


def seconds_of(logits: Callable[[], torch.Tensor]) -> float:
    began = time.process_time()
    torch.autograd.backward(logits()[:, 1].sum())
    return time.process_time() - began


def main() -> None:
    use_two_cores()
    cascade, recipe = Model.open("best").cascade, Recipe(threads=1, device="cpu")
    assert cascade
    hardware = prepare_hardware(recipe)
    with files_of(cascade.reader, keep=True) as files:
        weights = BertWeights(files[WEIGHTS], read_json(files[CONFIG]))
        own = adapted_network(weights, recipe, hardware)
        base = transformers.AutoModelForQuestionAnswering.from_pretrained(files[CONFIG].parent)
    layers = list(range(weights.layers - ADAPTED_LAYERS, weights.layers))
    modules = ["query", "key", "value", "dense"]
    settings = peft.LoraConfig(r=RANK, target_modules=modules, layers_to_transform=layers)
    theirs = peft.get_peft_model(base, settings).eval()  # Neither has dropout.
    ids = torch.randint(10, 10_000, (BATCH, TOKENS))
    inputs = SubwordInputs(ids, ids * 0, ids > 0, ids > 0)
    steps = {"readspan": lambda: own(inputs).start, "peft": lambda: theirs(ids).start_logits}
    with hardware.autocast():
        times = [[seconds_of(step) for step in steps.values()] for _ in range(TURNS)]
    seconds = dict(zip(steps, map(median, zip(*times, strict=True)), strict=True))
    rows = ([name, f"{s:.2f} s", f"{seconds['peft'] / s:.2f}×"] for name, s in seconds.items())
    print_table(["network", "a step", "speed"], rows)


if __name__ == "__main__":
    main()
