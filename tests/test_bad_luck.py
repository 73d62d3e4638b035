"""Two runs at once, a full disk, a lost cache and an interrupt each lose nothing."""

import os
import re
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from readspan import Documents, ReadspanError
from readspan.outputs import claim_files, claim_folder

QUESTION, BRIDGE = "When did the bridge open?", "The Forth Bridge opened in 1890."


def room_for(size):
    """Writing past this size then fails, as it does on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture
def writers(towns, train_arguments, tmp_path):
    """Each command that writes, less the path of its output."""
    (tmp_path / "a.txt").write_text(BRIDGE)
    (tmp_path / "f.toml").write_text(f'year = "{QUESTION}"')
    (tmp_path / "out").mkdir()
    dev = towns / "dev.json"
    return {
        "a.jsonl": ["data", "convert", dev, "-o"],
        "a.json": ["predict", dev, "-o"],
        "a.html": ["evaluate", dev, "--report"],
        "a.xlsx": ["extract", tmp_path / "a.txt", "--fields", tmp_path / "f.toml", "-o"],
        "a.safetensors": ["data", "vectors", towns / "glove.txt", "-o"],
        "trained": [*train_arguments, "--steps", 1, "--out"],
        "joined": ["ensemble", "fast", "accurate", "--dev", dev, "--method", "mean", "--out"],
        "fitted": ["calibrate", "fast", "--dev", dev, "--out"],
        "study": ["reproduce", "--quick", "--train", dev, "--dev", dev, "--steps", 1, "--out"],
    }


def test_a_second_run_on_one_output_is_refused(refusal, writers, tmp_path):
    for name, command in writers.items():
        out = tmp_path / "out" / name
        with claim_files([out], []) if out.suffix else claim_folder(out):
            assert "Another run is writing" in refusal(*command, out)
    assert list((tmp_path / "out").iterdir()) == []


def test_a_full_disk_gives_one_line_and_keeps_the_earlier_file(cli, writers, tmp_path):
    for name, command in list(writers.items())[:-1]:
        if (out := tmp_path / "out" / name).suffix:
            assert cli(*command, out).returncode == 0
            earlier = out.read_bytes()
        done = cli(*command, out, preexec_fn=room_for(120))
        assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
        assert "earlier output" not in done.stderr
        assert not out.suffix or out.read_bytes() == earlier
    assert not [path for path in tmp_path.rglob(".*") if path.suffix in (".partial", ".lock")]


def test_no_command_replaces_a_file_that_it_did_not_write(refusal, writers, towns, tmp_path):
    own = {".jsonl": '{"file": "a.txt", "id": 1}\n', ".json": (towns / "dev.json").read_text()}
    for name, command in list(writers.items())[:5]:
        (out := tmp_path / "out" / name).write_text(text := own.get(Path(name).suffix, "<p>Mine"))
        assert re.search("not an earlier output|left as it is", refusal(*command, out))
        assert out.read_text() == text


def test_a_loop_of_links_is_no_output(tmp_path):
    (out := tmp_path / "a").symlink_to("a")
    for claim in (claim_files([out], []), claim_files([out / "b"], []), claim_folder(out)):
        with pytest.raises(ReadspanError, match="in a loop"), claim:
            pass


def test_an_output_is_checked_first_and_keeps_its_permissions(cli, refusal, towns, tmp_path):
    (out := tmp_path / "a.json").touch(0o600)
    assert "Cannot write" in refusal("predict", towns / "dev.json", "-o", out / "inside.json")
    assert cli("predict", towns / "dev.json", "-o", out).returncode == 0
    assert out.stat().st_mode & 0o777 == 0o600


def spoiled(query):
    def spoil(file):
        with closing(sqlite3.connect(file, isolation_level=None)) as index:
            index.execute(query)

    return spoil


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda file: file.write_bytes(bytes(file.stat().st_size)),
        spoiled("UPDATE passages SET layout = NULL"),
        spoiled("UPDATE passages SET text = replace(text, '1890', '1999')"),
        spoiled("UPDATE files SET path = 7 * id"),
    ],
)
def test_a_damaged_index_is_rebuilt_while_in_use(reader, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.txt").write_text(BRIDGE)
    with Documents(tmp_path / "docs", reader) as documents:
        damage(min((path for path in tmp_path.glob("cache/**/*") if path.is_file()), key=str))
        assert documents.answers(QUESTION)[0].text == "1890"
        (tmp_path / "docs/b.txt").write_text("The tunnel was dug in 1901.")
        documents.refresh()
        assert documents.answers("When was the tunnel dug?")[0].text == "1901"


def test_a_cache_that_cannot_be_written_is_done_without(cli, tmp_path):
    (tmp_path / "a.txt").write_text(BRIDGE)
    for options in (
        {"env": os.environ | {"XDG_CACHE_HOME": str(tmp_path / "a.txt/cache")}},
        {"preexec_fn": room_for(0)},
    ):
        assert cli("ask", QUESTION, tmp_path, **options).stdout.startswith("1890")


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="It looks in /proc")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_parser_ends_with_its_parent(tmp_path, how):
    code = (
        "import contextlib, os, re; from readspan.parallel.processes import Processes\n"
        "with contextlib.closing(Processes()) as one:\n"
        "    print(one.call(os.getpid), flush=True); one.call(re.match, '(a*)*b', 'a' * 99)"
    )
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], **quiet) as parent:
        parser = int(parent.stdout.readline())
        time.sleep(0.2)
        assert is_running(parser)
        parent.send_signal(how)
    for _ in range(600):
        time.sleep(0.05 * is_running(parser))
    assert not is_running(parser)
