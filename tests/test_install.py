"""Install as users do, into a clean environment, and ask from outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]
ASK = ["ask", "When did the bridge open?", "--text", "The Forth Bridge opened in 1890."]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", PROJECT, cwd=folder)
    (built,) = folder.glob("*.whl")
    assert built.stat().st_size <= 30_000_000
    return built


def git_url(_):
    if not (PROJECT / ".git").exists() or not shutil.which("git"):
        pytest.skip("This is not a git checkout")
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_readspan_answers_without_torch(source, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    pip = sys.executable, "-m", "pip", "--python", "env/bin/python"
    run(*pip, "install", "--no-compile", source(tmp_path), cwd=tmp_path)
    assert "torch" not in run(*pip, "list", cwd=tmp_path)
    for model in ("fast", "accurate"):
        assert run("env/bin/readspan", *ASK, "--model", model, cwd=tmp_path).startswith("1890")
    shutil.copy(PROJECT / "tests/documents/files/handbook.pdf", tmp_path)
    found = run("env/bin/readspan", "ask", "When was it built?", "handbook.pdf", cwd=tmp_path)
    assert "page 2" in found
