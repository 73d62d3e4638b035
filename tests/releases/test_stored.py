"""What each release stored opens, answers and resumes. make_fixtures.py wrote the archives."""

import json
import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from readspan import Reader
from readspan.reading.backends.kernel import ONNX_RUNTIME, PATHS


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
    assert cli(*said["train"], "--set", "text_version=1", "--out", "again").returncode == 0
    assert gap_from_whole("again") < 1e-3 < gap_from_whole("tuned")


def test_its_model_can_be_tuned_and_joined_with_a_new_one(cli, said):
    data = "--train", "train.json", "--dev", "dev.json", "--steps", 2
    for arguments in (
        ["train", "fine-tune", "--from", "tuned", *data, "--out", "further"],
        ["ensemble", "further", "fast", "--dev", "dev.json", "--method", "mean", "--out", "both"],
    ):
        assert cli(*arguments).returncode == 0
    assert json.loads(Path("further/model.json").read_text())["text_version"] == 1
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
        assert json.loads(cells).items() <= row.items()
