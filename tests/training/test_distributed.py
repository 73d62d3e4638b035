"""Two processes under torchrun, against one. Run as a script, this file is one of the two."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import safetensors.torch
import torch

from readspan.datasets.loading import read_examples
from readspan.models.manifest import Model
from readspan.text.glove import build_table
from readspan.text.lexicon import Lexicon
from readspan.training.architectures import build_network
from readspan.training.collation import Collator
from readspan.training.distributed import join_process_group
from readspan.training.hardware import Hardware
from readspan.training.items import ItemMaker
from readspan.training.learner import Learner
from readspan.training.recipe import load_recipe

CPU = Hardware(torch.device("cpu"), torch.float32)


def torchrun(*arguments):
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    command = [*launch, "--local-addr=127.0.0.1", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def gradients(towns, hardware=CPU):
    """Those of a batch of five, which two processes share unevenly."""
    lexicon, found = Lexicon(build_table(towns / "glove.txt")), {}
    for name in ("compact", "bidaf-char", "qanet-conv"):
        recipe = load_recipe(name, ["batch_size=5", "clip_norm=1e9"], quick=True)
        torch.manual_seed(0)
        network, _ = build_network(recipe.architecture, recipe.network, 16)
        learner = Learner(network, recipe, hardware)
        items = ItemMaker(lexicon, recipe.windowing).items(read_examples(towns / "dev.json")[:5])
        for step in range(2):  # A parameter without a gradient would fail the second.
            learner.step(Collator(lexicon.table, CPU.device)(learner.group.part_of(items)), 0, step)
        found |= {f"{name}/{key}": p.grad.contiguous() for key, p in network.named_parameters()}
    return found


def test_two_processes_give_the_gradients_of_one(towns, tmp_path):
    torchrun(__file__, towns, tmp_path)
    alone = gradients(towns)
    for rank in range(2):
        shared = safetensors.torch.load_file(tmp_path / str(rank))
        torch.testing.assert_close(shared, alone, atol=2e-5, rtol=1e-3)


def test_the_train_command_runs_under_torchrun_on_one_clock(train_arguments, tmp_path):
    done = torchrun("-m", "readspan", *train_arguments, "--minutes", 0.02, "--out", tmp_path)
    assert done.stdout.count("AvNA") == done.stderr.count("The model is in") == 1
    record = Model.open(tmp_path).networks[0].training[-1]
    assert record["hardware"].startswith("2 × ")


if __name__ == "__main__":
    with join_process_group(CPU.device) as joined:
        safetensors.torch.save_file(
            gradients(Path(sys.argv[1]), replace(CPU, group=joined)),
            Path(sys.argv[2], str(joined.rank)),
        )
