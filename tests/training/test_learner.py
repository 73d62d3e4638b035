from types import SimpleNamespace

import pytest
import torch
from rich.console import Console

from readspan.datasets.loading import read_examples
from readspan.text.windows import Windowing
from readspan.training import loop
from readspan.training.architectures import build_network
from readspan.training.collation import Collator, decoded, table_on
from readspan.training.hardware import Hardware
from readspan.training.items import ItemMaker
from readspan.training.job import Job
from readspan.training.learner import Learner
from readspan.training.muon import orthogonalise
from readspan.training.recipe import Recipe
from readspan.training.schedule import Budget, Position, learning_rate

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_a_network_overfits_a_batch_in_every_precision(lexicon, towns, device, dtype):
    torch.manual_seed(0)
    hardware = Hardware(torch.device(device), dtype)
    network, _ = build_network("compact", {"width": 64, "heads": 2, "blocks": 1, "skim": 0.1}, 300)
    learner = Learner(network, Recipe(batch_size=4), hardware)
    items = ItemMaker(lexicon, Windowing()).items(read_examples(towns / "dev.json")[:4])
    batch = Collator(lexicon.table, hardware.device)(items)
    first, *_, last = (learner.step(batch, 0.003, step)["total"] for step in range(40))
    assert last < first / 20


@pytest.mark.parametrize("shape", [(3, 32, 96), (3, 96, 32)])
def test_muon_s_update_is_near_the_closest_orthogonal_matrix(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    error = orthogonalise(matrices, torch.float32) - left @ right
    assert torch.linalg.matrix_norm(error, 2).max() < 0.35


def test_the_schedule_follows_either_budget():
    recipe = Recipe(learning_rate=1.0, warmup_steps=10, decay_share=0.8)
    positions = [Position(step, seconds=0.6 * step) for step in (0, 9, 20, 60, 100)]
    for budget in (Budget(steps=100), Budget(minutes=1)):
        rates = [learning_rate(recipe, at.step, budget.progress(at)) for at in positions]
        assert rates == pytest.approx([0.1, 1, 1, 0.5, 0])


def test_a_device_looks_up_the_vectors_that_the_table_gives(lexicon):
    rows = torch.tensor([[0, 1, 77], [9000, 3, 3]])
    found = decoded(rows, *table_on(lexicon.table, torch.device("cpu")))
    torch.testing.assert_close(found, torch.from_numpy(lexicon.table.lookup(rows.numpy())))


def test_evaluation_takes_at_most_a_tenth_of_the_minutes(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0.0, evaluating=0.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(loop, "time", clock)

    def step(*_):
        clock.now += 1
        return {"total": torch.tensor(1.0)}

    def evaluate(allowed):
        clock.now, clock.evaluating = (t + min(allowed, 20) for t in (clock.now, clock.evaluating))
        return {"f1": 1.0}

    recipe = Recipe(evaluations=18)
    learner = Learner(torch.nn.Linear(2, 2), recipe, Hardware(torch.device("cpu"), torch.float32))
    learner.step = step
    course = loop.Course({}, Budget(minutes=5), 1, lambda _: None, evaluate)
    loop.learn(Job(recipe, [], tmp_path), course, learner, Console(quiet=True))
    assert 15 < clock.evaluating <= 30
    assert clock.now == pytest.approx(300, abs=3)
