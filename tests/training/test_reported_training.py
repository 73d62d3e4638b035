"""The report's training settings, and others' mistakes with them."""

import copy
import json
from dataclasses import replace

import pytest
import safetensors.torch
import torch
from rich.console import Console

from readspan.datasets.loading import read_examples
from readspan.training import loop, run
from readspan.training.architectures import build_network
from readspan.training.batches import BatchStream
from readspan.training.collation import Collator
from readspan.training.hardware import Hardware
from readspan.training.items import ItemMaker
from readspan.training.job import Job
from readspan.training.learner import Learner
from readspan.training.optimisers import build_optimisers
from readspan.training.recipe import load_recipe
from readspan.training.schedule import Budget, learning_rate

CPU = Hardware(torch.device("cpu"), torch.float32)
SMALL = ["network.width=16", "network.blocks=1", "batch_size=4", "evaluations=0"]


def test_qanet_s_rate_rises_by_the_logarithm_and_then_never_decays():
    steps = (0, 9, 99, 999, 10_000, 120_000)
    rates = [learning_rate(load_recipe("qanet"), step, step / 120_000) for step in steps]
    assert rates == pytest.approx([0, 0.001 / 3, 0.002 / 3, 0.001, 0.001, 0.001])
    assert {learning_rate(load_recipe("bidaf"), step, step / 120_000) for step in steps} == {0.5}


def test_the_optimisers_and_budgets_are_the_report_s():
    qanet, bidaf = load_recipe("qanet-3h"), load_recipe("bidaf-char")
    (adam,), (adadelta,) = (
        build_optimisers(torch.nn.Linear(96, 96), recipe, torch.float32)
        for recipe in (qanet, bidaf)
    )
    assert (type(adam), type(adadelta)) == (torch.optim.Adam, torch.optim.Adadelta)
    assert [adam.defaults[k] for k in ("betas", "eps", "weight_decay")] == [
        (0.8, 0.999),
        1e-7,
        3e-7,
    ]
    assert [(r.batch_size, r.epochs, r.clip_norm, r.average_decay) for r in (qanet, bidaf)] == [
        (32, 30, 5, 0.9999),
        (64, 30, 5, 0.999),
    ]


def test_the_report_s_examples_are_never_varied(lexicon, towns):
    recipe = load_recipe("qanet", ["batch_size=4"])
    items = ItemMaker(lexicon, recipe.windowing).items(read_examples(towns / "dev.json"))
    stream = BatchStream(items, lexicon, recipe)

    def key(item):
        return item.question["row"].tobytes(), item.context["row"].tobytes(), item.span

    drawn = {key(item) for step in range(128) for item in stream.items_of(step, 0.0)}
    assert drawn == set(map(key, items))


@pytest.mark.parametrize(("step", "decay"), [(0, 0.1), (90, 0.91), (10**7, 0.9999)])
def test_the_average_follows_the_live_weights_at_a_capped_decay(lexicon, towns, step, decay):
    recipe = load_recipe("qanet", SMALL)
    network, _ = build_network(recipe.architecture, recipe.network, 300)
    before, learner = copy.deepcopy(network), Learner(network, recipe, CPU)
    items = ItemMaker(lexicon, recipe.windowing).items(read_examples(towns / "dev.json")[:4])
    learner.step(Collator(lexicon.table, CPU.device)(items), 0.1, step)
    first, live, averaged = (
        each.start.weight.detach() for each in (before, network, learner.averaged)
    )
    assert (live - first).abs().median() == pytest.approx(0.1, rel=0.05)
    torch.testing.assert_close(averaged, decay * first + (1 - decay) * live, atol=1e-7, rtol=0)


@pytest.mark.parametrize("name", ["qanet", "bidaf"])
def test_a_stopped_run_resumes_exactly_and_ships_its_average(towns, tmp_path, monkeypatch, name):
    small = [each for each in SMALL if name == "qanet" or "blocks" not in each]
    recipe = load_recipe(name, [*small, "checkpoint_seconds=0"])
    job = Job(recipe, [towns / "dev.json"], tmp_path / "whole", (), towns / "glove.txt", Budget(6))
    save, saved = loop.save_checkpoint, []

    def save_and_stop_once(path, *rest):
        save(path, *rest)
        saved.append(safetensors.torch.load(path.read_bytes()))
        if len(saved) == 6 + 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "save_checkpoint", save_and_stop_once)
    whole = run.train(job, Console(quiet=True)).model
    with pytest.raises(KeyboardInterrupt):
        run.train(replace(job, out=tmp_path / "stopped"), Console(quiet=True))
    resumed = run.train(replace(job, out=tmp_path / "stopped"), Console(quiet=True)).model
    assert len(saved) == 12
    assert resumed.networks[0].weights == whole.networks[0].weights
    shipped = safetensors.torch.load(whole.read(whole.networks[0].weights))["null_token.state"]
    assert torch.equal(shipped, saved[-1]["average/null_token.state"].half())
    assert not torch.equal(
        saved[-1]["average/null_token.state"], saved[-1]["network/null_token.state"]
    )
    assert whole.calibration.threshold is None


def test_long_examples_are_left_out_of_training_but_not_of_dev(towns, tmp_path):
    lengths = [(400, 50), (401, 1), (1, 51), (900, 60)]
    rows = [
        {"id": str(n), "context": "a " * n + "x " * (context - n), "question": "y " * question}
        | {"answers": {"text": ["x"], "answer_start": [2 * n]}}
        for n, (context, question) in zip((3, 2, 0, 1), lengths, strict=True)
    ]
    data = tmp_path / "long.jsonl"
    data.write_text("\n".join(map(json.dumps, rows)))
    job = Job(load_recipe("qanet", SMALL), [data], tmp_path, [data], towns / "glove.txt", Budget(1))
    model = run.train(job, Console(quiet=True)).model
    assert (model.networks[0].training[-1]["questions"], model.scores["total"]) == (1, 4)
