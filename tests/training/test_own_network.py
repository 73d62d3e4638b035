"""The worked example of docs/training.md."""

import json
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
FIXED_LENGTH = """
from my_network import MyNetwork, nn

class Variant(MyNetwork):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.fused = nn.MultiheadAttention(64, 2, batch_first=True)

    def forward(self, inputs):
        self.attention.forward = lambda states, bias: self.fused(states, states, states)[0]
        return super().forward(inputs)
"""


@pytest.fixture
def data(towns, tmp_path):
    shutil.copy(EXAMPLES / "my_network.py", tmp_path)
    files = {"--train": "train.json", "--dev": "dev.json", "--vectors": "glove.txt"}
    return [part for flag, name in files.items() for part in (flag, towns / name)]


def test_it_trains_and_then_answers_and_ensembles_without_its_module(cli, data, towns, tmp_path):
    train = "train", EXAMPLES / "my_recipe.toml", *data, "--steps", 120, "--out", "mine"
    done = cli(*train, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (tmp_path / "my_network.py").write_text("raise SystemExit(9)")
    dev = towns / "dev.json"
    cli("ensemble", "mine", "fast", "--dev", dev, "--method", "mean", "--out", "both", cwd=tmp_path)
    for model in ("mine", "both"):
        done = cli("evaluate", dev, "--model", model, "--json", cwd=tmp_path)
        assert json.loads(done.stdout)["f1"] > 90


def test_one_that_would_not_answer_is_refused_before_the_first_step(cli, data, tmp_path):
    (tmp_path / "variant.py").write_text(FIXED_LENGTH)
    own = "--set", "architecture=variant:Variant", "--steps", 1, "--out", "mine"
    (tmp_path / "plain.toml").write_text("")
    done = cli("train", "plain.toml", *data, *own, cwd=tmp_path)
    assert done.returncode == 2
    assert "variant:Variant would not answer once trained" in done.stderr
    assert not (tmp_path / "mine").exists()
