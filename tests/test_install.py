"""Install as users do, into a clean environment, and ask from outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from readspan.reading.backends.kernel import chosen_path

PROJECT = Path(__file__).parents[1]
ASK = ["ask", "When did the bridge open?", "--text", "The Forth Bridge opened in 1890."]


def run(*command, cwd, **variables):
    environment = os.environ | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", PROJECT, cwd=folder)
    (built,) = folder.glob("*.whl")
    assert built.stat().st_size <= 25_000_000
    return built


def git_url(_):
    if not (PROJECT / ".git").exists() or not shutil.which("git"):
        pytest.skip("This is not a git checkout")
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize(("source", "has_compiler"), [(wheel, True), (git_url, False)])
def test_an_installed_readspan_answers_without_torch(source, has_compiler, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    pip = sys.executable, "-m", "pip", "--python", "env/bin/python"
    compiler = {} if has_compiler else {"CC": "no-such-compiler"}
    run(*pip, "install", "--no-compile", source(tmp_path), cwd=tmp_path, **compiler)
    assert "torch" not in run(*pip, "list", cwd=tmp_path)
    path = chosen_path() if has_compiler else "onnxruntime"
    assert f"(kernel: {path})" in run("env/bin/readspan", "--version", cwd=tmp_path)
    for model in ("fast", "accurate"):
        assert run("env/bin/readspan", *ASK, "--model", model, cwd=tmp_path).startswith("1890")
    shutil.copy(PROJECT / "tests/formats/files/handbook.pdf", tmp_path)
    found = run("env/bin/readspan", "ask", "When was it built?", "handbook.pdf", cwd=tmp_path)
    assert "page 2" in found
