import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."


@contextmanager
def _serving(*arguments, command="serve"):
    command = [sys.executable, "-m", "readspan", command, "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.notes = []
            while not (line := process.stderr.readline()).startswith("Serving on"):
                assert line, process.notes
                process.notes.append(line)
            process.url = line.split()[-1]
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="session")
def serving():
    """Start a server of its own for a `with` block."""
    return _serving


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "<b>bridge.txt").write_text(f"👍👍 {BRIDGE}", "utf-8")
    (folder / "scan.png").write_bytes(b"\x89PNG")
    with _serving("--documents", folder) as server:
        yield server.url


@pytest.fixture
def reviewing(tmp_path):
    """Start a review of two leases and a PDF, in a folder with those and the sheet."""
    (folder := tmp_path / "docs").mkdir()
    (folder / "a.txt").write_text("👍 The landlord is Ada Pike. The rent is £900 a month.", "utf-8")
    (folder / "<b>.html").write_text("<p>The landlord is Tom Reed. &lt;img src=x&gt; Rent: £750")
    shutil.copy(Path(__file__).parents[1] / "formats/files/handbook.pdf", folder)
    arguments = folder, "-o", tmp_path / "sheet.csv", "--no-browser"
    return lambda *more: _serving(*arguments, *more, command="review")
