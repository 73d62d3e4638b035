import subprocess
import sys
from contextlib import contextmanager

import pytest

BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."


@contextmanager
def _serving(*arguments):
    command = [sys.executable, "-m", "readspan", "serve", "--port", "0", *arguments]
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
