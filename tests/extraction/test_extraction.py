import csv
import json
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from python_calamine import CalamineWorkbook

from readspan import ReadspanError
from readspan.extraction.extractor import Extraction, extract
from readspan.extraction.fields import Field, read_fields
from readspan.extraction.progress import progress_file
from readspan.extraction.sheet.merging import read_grid
from readspan.reader_choice import ReaderChoice

FILES = Path(__file__).parents[1] / "formats/files"
COUNT = 300


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for number in range(COUNT):
        (folder / f"{number:03}.txt").write_text(f"The lighthouse was built in {1600 + number}.")
    for name in ("handbook.pdf", "encrypted.pdf"):
        shutil.copy(FILES / name, folder)
    (folder / "fields.toml").write_text(
        'built = ["Who is the mayor?", "When was the lighthouse built?"]\ncup = "Who won the cup?"'
    )
    return folder


def arguments(archive, out, *more):
    return ["extract", archive, "--fields", archive / "fields.toml", "-o", out, *more]


@pytest.fixture(scope="module")
def table(cli, archive, tmp_path_factory):
    out = tmp_path_factory.mktemp("table") / "out.jsonl"
    done = cli(*arguments(archive, out))
    assert (done.returncode, done.stdout) == (0, "")
    assert "encrypted.pdf: encrypted" in done.stderr
    assert list(out.parent.iterdir()) == [out]
    return out.read_text()


def test_each_document_has_a_row_with_its_evidence(table):
    *texts, encrypted, handbook = map(json.loads, table.splitlines())
    assert [row["built"] for row in texts] == [str(1600 + number) for number in range(COUNT)]
    assert (encrypted["status"], encrypted["built_status"]) == ("unreadable", "unreadable")
    assert encrypted["reason"].startswith("encrypted")
    assert (handbook["status"], handbook["built"], handbook["built_page"]) == (
        "answered",
        "1874",
        2,
    )
    assert handbook["built_evidence"].endswith("was built in 1874 from local granite.")
    assert (handbook["cup"], handbook["cup_status"]) == ("", "no answer")


def test_the_model_in_use_reads_unless_another_is_named(cli, refusal, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("The landlord is Ada Pike.")
    (tmp_path / "f.toml").write_text('landlord = "Who is the landlord?"')
    (tmp_path / "broken").mkdir()
    monkeypatch.setenv("READSPAN_MODEL", str(tmp_path / "broken"))
    job = "extract", tmp_path / "a.txt", "--fields", tmp_path / "f.toml", "-o", tmp_path / "o.csv"
    assert "broken" in refusal(*job)
    cli(*job, "--model", "fast")
    assert "Ada Pike" in (tmp_path / "o.csv").read_text("utf-8-sig")


def test_scores_under_the_bar_are_marked_for_review(cli, archive, tmp_path):
    for bar, mark in ((0, ""), (1, "review")):
        out = tmp_path / "out.jsonl"
        cli("extract", archive / "000.txt", *arguments(archive, out, "--review-below", bar)[2:])
        assert json.loads(out.read_text())["built_review"] == mark


def test_a_killed_run_resumes_without_repeating_or_losing_a_document(archive, table, tmp_path):
    out = tmp_path / "out.jsonl"
    log = Path(f"{progress_file(out)}-wal")
    with subprocess.Popen([sys.executable, "-m", "readspan", *arguments(archive, out)]) as first:
        while first.poll() is None and not (log.exists() and log.stat().st_size > 200_000):
            time.sleep(0.002)
        first.kill()
    assert not out.exists()
    job = Extraction([archive], archive / "fields.toml", out, ReaderChoice.of("fast", None), None)
    steps, notes = [], []
    extract(job, lambda done, _: steps.append(done), notes.append)
    assert steps[0] > 5
    assert steps == list(range(steps[0], COUNT + 3))
    assert notes[0].startswith(f"Resuming: {steps[0] - 1} of")
    assert out.read_text() == table


def test_progress_from_a_newer_version_is_refused_and_kept(refusal, archive, tmp_path):
    sqlite3.connect(progress_file(tmp_path / "o.csv")).execute("PRAGMA user_version = 2").close()
    assert "newer readspan" in refusal(*arguments(archive, tmp_path / "o.csv"))
    assert progress_file(tmp_path / "o.csv").exists()


def test_a_cluster_that_loses_a_worker_writes_the_same_output(cli, archive, table, towns, tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as dask,
    ):
        out, scheduler = tmp_path / "out.jsonl", ("--scheduler", cluster.scheduler_address)
        command = [sys.executable, "-m", "readspan", *arguments(archive, out, *scheduler)]
        victim = cluster.workers[0].pid
        with subprocess.Popen(command) as run:
            while cluster.scheduler.n_tasks < 30 and run.poll() is None:
                time.sleep(0.002)
            subprocess.run(["kill", "-9", str(victim)], check=True)
            assert not out.exists()
        assert (run.returncode, out.read_text()) == (0, table)

        dask.wait_for_workers(1)
        for name, where in (("here.json", ()), ("there.json", scheduler)):
            cli("predict", towns / "train.json", "-o", tmp_path / name, *where)
        assert (tmp_path / "there.json").read_text() == (tmp_path / "here.json").read_text()


CELLS = ["=1+1", "007", "+44 20", "@SUM(A1)", "1e5", "http://example.org", "<r>&</r>", "_x0041_"]


def test_cells_stay_text(tmp_path):
    for name in ("t.xlsx", "t.csv"):
        grid = read_grid(tmp_path / name, b"")
        for column in ("answer", "score"):
            grid.add_column(column, is_shown=True)
        for cell in CELLS:
            grid.set(line := grid.add_row(), "answer", cell)
            grid.set(line, "score", 0.5)
        grid.save()
    sheet = CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(0).to_python()
    assert sheet[1:] == [[cell, 0.5] for cell in CELLS]
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        read = [row[0] for row in csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)]
    assert read[:6] == ["answer", "'=1+1", "007", "'+44 20", "'@SUM(A1)", "1e5"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_fields_file_reads_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "f.toml").write_bytes('a = "Café?"\r\nb = ["X?", "Y?"]\r\n'.encode(encoding))
    assert read_fields(tmp_path / "f.toml") == {"a": Field(("Café?",)), "b": Field(("X?", "Y?"))}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "from 1 to"),
        pytest.param("a = " + "[" * 2000 + "]" * 2000, "nested too deeply", id="deep"),
        ("a = “Who?”", "straight quotes"),
        ("a = 3", "field 'a' must be a question"),
        ("a = []", "field 'a' must be a question"),
        ('a = " "', "question is empty"),
        ('[fields]\na = "Who?"', "is a table"),
        ('[a]\nask = "Who?"\ntype = "name"', "type is one of text, date"),
        ('[a]\nask = "Who?"\nmany = "yes"', "true or false"),
        ('[a]\nask = "Who?"\nb = "Where?"', "above the first"),
        ('status = "What?"', "column 'status' already"),
        ('a = "Who?"\na_page = "Where?"', "column 'a_page' already"),
    ],
)
def test_a_bad_fields_file_names_its_cause(tmp_path, text, cause):
    (tmp_path / "f.toml").write_text(text, "utf-8")
    with pytest.raises(ReadspanError, match=cause):
        read_fields(tmp_path / "f.toml")
