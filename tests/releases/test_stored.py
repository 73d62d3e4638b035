"""What each release stored opens, answers and resumes. make_fixtures.py wrote the archives."""

import json
import os
import sqlite3
import sys
import tarfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from rich.console import Console

from readspan import Reader
from readspan.models import manifest
from readspan.models.manifest import Model
from readspan.models.storing import store_model
from readspan.reading.backends.kernel import ONNX_RUNTIME, PATHS
from readspan.training.job import Job
from readspan.training.recipe import load_recipe
from readspan.training.run import train
from readspan.training.schedule import Budget


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def said(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("said.json").read_text())


def gap_from_whole(folder):
    one, other = (
        safetensors.numpy.load_file(f"{f}/network.safetensors") for f in (folder, "whole")
    )
    return max(np.abs(one[name] - other[name]).mean() for name in other)


@pytest.mark.parametrize("path", [*PATHS[:1], ONNX_RUNTIME])
def test_its_models_answer_as_they_did(said, path, monkeypatch):
    monkeypatch.setenv("READSPAN_KERNEL", path)
    for name, answers in said["answers"].items():
        reader = Reader.load(name)
        for pair, (is_given, best) in zip(said["asked"], answers, strict=True):
            assert bool(reader.answer(*pair)) == is_given
            assert reader.answers(*pair)[0].as_record() == pytest.approx(best, abs=0.02)


def test_its_cut_run_resumes_to_the_weights_that_it_would_have_reached(cli, said):
    done = cli(*said["train"], "--out", "cut")
    assert "Resuming from step" in done.stderr
    assert gap_from_whole("cut") < 1e-3


def test_its_seeded_run_still_learns_the_same_weights(cli, said):
    version = Model.open("whole").text_version
    assert cli(*said["train"], "--set", f"text_version={version}", "--out", "again").returncode == 0
    assert gap_from_whole("again") < 1e-3 < gap_from_whole("tuned")


def test_its_model_can_be_tuned_and_joined_with_a_new_one(cli, said):
    data = "--train", "train.json", "--dev", "dev.json", "--steps", 2
    for arguments in (
        ["train", "fine-tune", "--from", "tuned", *data, "--out", "further"],
        ["ensemble", "further", "fast", "--dev", "dev.json", "--method", "mean", "--out", "both"],
    ):
        assert cli(*arguments).returncode == 0
    assert Model.open("further").text_version == Model.open("tuned").text_version
    assert Reader.load("both").answers(*said["asked"][0])[0].text == "Oslo"


def test_its_cut_extraction_resumes_and_says_that_the_model_has_changed(cli, said):
    # Rows are known by their files' paths and times, which unpacking has changed.
    with closing(sqlite3.connect(".table.jsonl.progress", isolation_level=None)) as progress:
        saved = progress.execute("SELECT path, stamp, cells FROM rows").fetchall()
        for path, stamp, _ in saved:
            file = Path("docs", Path(os.fsdecode(path)).name).resolve()
            times = file.stat().st_mtime_ns, file.stat().st_ctime_ns
            stamp = " ".join([*stamp.split()[:2], *map(str, times)])
            query = "UPDATE rows SET path = ?, stamp = ? WHERE path = ?"
            progress.execute(query, (bytes(file), stamp, path))
    done = cli(*said["extract"])
    assert f"Resuming: {len(saved)} of 200" in done.stderr
    assert "fast has changed" in done.stderr
    rows = [json.loads(line) for line in Path("table.jsonl").read_text().splitlines()]
    assert len(rows) == 200
    for path, _, cells in saved:
        row = rows[int(Path(os.fsdecode(path)).stem)]
        assert all(
            row[name] == cell for name, cell in json.loads(cells).items() if cell is not None
        )


@pytest.fixture
def transformers_said(said, monkeypatch):
    if "adapt" not in said:
        pytest.skip("This release stored no transformers")
    for name, value in said["environment"].items():
        monkeypatch.setenv(name, value)
    return said


def test_its_calibrated_transformer_answers_as_it_did(cli, transformers_said):
    (question, text), was = transformers_said["asked"][0], transformers_said["calibrated"]
    reply = json.loads(
        cli("ask", question, "--text", text, "--json", "--model", "calibrated").stdout
    )
    assert reply["answer"] == was["answer"]
    assert reply["score"] == pytest.approx(was["score"], abs=0.02)


def test_its_adapter_opens_whole_and_its_cut_run_resumes(cli, transformers_said):
    stored = json.loads(Path("adapter/model.json").read_text())
    model = Model.open("adapter")
    assert model.cascade.adapter.sha256 == stored["cascade"]["adapter"]["sha256"]
    assert (model.runs, model.calibration.threshold) == (
        stored["cascade"]["training"],
        stored["calibration"]["threshold"],
    )
    question, text = transformers_said["asked"][0]
    Path("a.txt").write_text(text)
    for source in (["--text", text], ["a.txt"]):
        reply = json.loads(cli("ask", question, *source, "--json", "--model", "adapter").stdout)
        assert reply["best_guess"]["answer"] in text
    done = cli(*transformers_said["adapt"], "--out", "cut-adapter")
    assert (done.returncode, "Resuming from step" in done.stderr) == (0, True), done.stderr


def test_its_learned_fields_still_fill_a_sheet(cli, transformers_said):
    cli("extract", "bills", "--fields", "bills.toml", "--model", "learned", "-o", "new.jsonl")
    rows = map(json.loads, Path("new.jsonl").read_text().splitlines())
    assert [row["total_value"] for row in rows] == list(range(120, 128))


def test_a_run_from_an_earlier_fast_resumes_and_says_so(towns, tmp_path, monkeypatch):
    """The release's own `fast` is too large to keep, so a copy of today's plays it."""
    bundled = tmp_path / "bundled"
    store_model(Model.open("fast"), bundled / "fast")
    monkeypatch.setattr(manifest, "BUNDLED", bundled)
    recipe = load_recipe("fine-tune", ["checkpoint_seconds=0", "batch_size=2"])
    job = Job(recipe, [towns / "dev.json"], tmp_path / "mine", budget=Budget(2))
    upgrade = train(replace(job, out=tmp_path / "upgrade"), Console(quiet=True)).model
    with monkeypatch.context() as cut:
        cut.setattr("readspan.training.run.export_graph", lambda *_, **__: sys.exit())
        with pytest.raises(SystemExit):
            train(job, Console(quiet=True))
    store_model(upgrade, bundled / "fast")
    resumed = train(job, console := Console(record=True, width=300)).model
    assert "fast has changed since this run began" in console.export_text()
    assert resumed.networks[0].weights == upgrade.networks[0].weights
