import json
import re
import shutil
import subprocess
import sys
import time

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from readspan import Reader
from readspan.models.manifest import Model


@pytest.fixture(scope="module")
def killed(train_arguments, tmp_path_factory):
    """The run of `trained`, killed soon after its first checkpoint."""
    folder = tmp_path_factory.mktemp("killed")
    arguments = [*train_arguments, "--steps", 150, "--out", folder, "--set", "checkpoint_seconds=0"]
    with subprocess.Popen([sys.executable, "-m", "readspan", *map(str, arguments)]) as process:
        while not (folder / "checkpoint.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.2)
        process.kill()
    assert not (folder / "model.json").exists()
    return folder


def test_a_finished_run_is_a_model_with_its_dev_scores(cli, towns, trained):
    scores = json.loads(cli("evaluate", towns / "dev.json", "--model", trained, "--json").stdout)
    assert scores["f1"] > 95
    assert Model.open(trained).scores == {"data": "dev.json", **scores}
    assert not (trained / "checkpoint.safetensors").exists()


def test_tensorboard_has_losses_and_dev_scores_by_examples_seen(trained):
    events = EventAccumulator(str(trained / "logs")).Reload()
    losses = events.Scalars("loss/total")
    assert [point.step for point in losses] == [400, 800, 1200]
    assert losses[-1].value < losses[0].value
    assert [point.step for point in events.Scalars("dev/f1")] == [600, 1200]


def test_a_killed_run_resumes_to_the_weights_of_an_uninterrupted_one(
    cli, train_arguments, trained, killed, tmp_path
):
    folder = shutil.copytree(killed, tmp_path / "run")
    done = cli(*train_arguments, "--steps", 150, "--out", folder)
    assert 0 < int(re.search(r"Resuming from step (\d+)", done.stderr)[1]) < 150
    for name in ("network.safetensors", "network.onnx"):
        assert (folder / name).read_bytes() == (trained / name).read_bytes()


def test_another_command_leaves_a_run_untouched(cli, refusal, train_arguments, trained, killed):
    for folder in (trained, killed):
        before = {path: path.read_bytes() for path in folder.glob("[!.]*.*")}
        assert "steps is 150, not 99" in refusal(*train_arguments, "--steps", 99, "--out", folder)
        assert {path: path.read_bytes() for path in folder.glob("[!.]*.*")} == before
    assert "already finished" in cli(*train_arguments, "--steps", 150, "--out", trained).stderr


def test_a_damaged_checkpoint_is_named(refusal, train_arguments, killed, tmp_path):
    data = (killed / "checkpoint.safetensors").read_bytes()
    (tmp_path / "checkpoint.safetensors").write_bytes(data[:-100])
    assert "is damaged" in refusal(*train_arguments, "--steps", 150, "--out", tmp_path)


def test_a_run_continues_from_a_model_for_some_minutes_without_a_dev_file(cli, towns, tmp_path):
    done = cli(
        *("train", "compact", "--from", "fast", "--train", towns / "train.json"),
        *("--minutes", 0.01, "--out", tmp_path, "--set", "batch_size=4", "--set", "threads=1"),
    )
    assert "before   after" in done.stdout
    assert "24 held out" in done.stderr
    assert "0:00:00 left" in done.stderr
    earlier, runs = (
        Model.open("fast").networks[0].training,
        Model.open(tmp_path).networks[0].training,
    )
    assert runs[:-1] == earlier
    guess = Reader.load(tmp_path).answer("When did it open?", "The bridge opened in 1890.")
    assert guess.best_guess.text == "1890"


def test_a_checkpoint_with_a_zeroed_block_is_named(refusal, train_arguments, killed, tmp_path):
    data = (killed / "checkpoint.safetensors").read_bytes()
    (tmp_path / "checkpoint.safetensors").write_bytes(data[:-9000] + bytes(4096) + data[-4904:])
    assert "is damaged" in refusal(*train_arguments, "--steps", 150, "--out", tmp_path)


def test_workers_make_the_batches_that_the_trainer_would(cli, train_arguments, trained, tmp_path):
    cli(*train_arguments, "--steps", 150, "--out", tmp_path, "--set", "workers=2")
    assert Model.open(tmp_path).networks[0].weights == Model.open(trained).networks[0].weights
