"""Install as users do, at the newest versions, and ask from outside the checkout."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from mcp import Client, StdioServerParameters
from PIL import Image, ImageDraw

from readspan.reading.backends.kernel import chosen_path

PROJECT = Path(__file__).parents[1]
HANDBOOK = PROJECT / "tests/formats/files/handbook.pdf"
ASK = ["ask", "When did the bridge open?", "--text", "The Forth Bridge opened in 1890."]


def run(*command, cwd, **variables):
    environment = os.environ | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def install(folder, *packages, **variables):
    if not (folder / "env").exists():
        run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    pip = sys.executable, "-m", "pip", "--python", "env/bin/python"
    run(*pip, "install", "--no-compile", *packages, cwd=folder, **variables)
    return run(*pip, "list", cwd=folder)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The wheel, installed alone in `env` beside it."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", PROJECT, cwd=folder)
    (built,) = folder.glob("*.whl")
    assert built.stat().st_size <= 25_000_000
    assert "torch" not in install(folder, built)
    return built


@pytest.fixture
def with_extra(wheel, tmp_path):
    """Add one extra to a copy of that environment. Give the command that runs readspan there."""

    def add(extra, *pinned):
        shutil.copytree(wheel.parent / "env", tmp_path / "env", True, copy_function=os.link)
        assert ("torch" in install(tmp_path, f"{wheel}[{extra}]", *pinned)) == bool(pinned)
        return str(tmp_path / "env/bin/python"), "-m", "readspan"

    return add


def check_answers(folder, kernel):
    assert f"(kernel: {kernel})" in run("env/bin/readspan", "--version", cwd=folder)
    for model in ("fast", "accurate"):
        assert run("env/bin/readspan", *ASK, "--model", model, cwd=folder).startswith("1890")
    found = run("env/bin/readspan", "ask", "When was it built?", HANDBOOK, cwd=folder)
    assert "page 2" in found


def test_the_wheel_alone_answers(wheel):
    check_answers(wheel.parent, chosen_path())


def test_an_install_from_git_answers_without_a_compiler(tmp_path):
    if not (PROJECT / ".git").exists() or not shutil.which("git"):
        pytest.skip("This is not a git checkout")
    install(tmp_path, f"git+{PROJECT.as_uri()}", CC="no-such-compiler")
    check_answers(tmp_path, "onnxruntime")


def test_the_best_extra_alone_answers(with_extra, tiny_transformer, tmp_path):
    readspan = with_extra("best")
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "READSPAN_MODEL": ""}
    for kind in ("Bert", "Roberta"):
        model = tiny_transformer(kind, tmp_path / kind)
        reply = run(*readspan, *ASK, "--model", model, "--json", cwd=tmp_path, **cache)
        assert json.loads(reply)["best_guess"]["answer"] in ASK[-1]
    if os.environ.get("READSPAN_TEST_BEST"):
        run(*readspan, "models", "best", cwd=tmp_path, **cache)
        assert run(*readspan, "models", cwd=tmp_path, **cache).endswith("at hand, in use\n")
        question = "Who services the boiler?", PROJECT / "examples/leases"
        assert run(*readspan, "ask", *question, cwd=tmp_path, **cache).startswith("Hartley Heating")


def test_the_transformers_extra_alone_answers(with_extra, tiny_transformer, tmp_path):
    readspan = with_extra("transformers", f"torch=={version('torch').partition('+')[0]}")
    model = tiny_transformer("Roberta", tmp_path / "model")
    reply = run(*readspan, *ASK, "--model", model, "--json", cwd=tmp_path)
    assert json.loads(reply)["best_guess"]["answer"] in ASK[-1]


def test_the_serve_extra_alone_answers(with_extra):
    command = [*with_extra("serve"), "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[-1]
            body = json.dumps({"question": ASK[1], "context": ASK[-1]}).encode()
            request = Request(f"{address}/answer", body, {"Content-Type": "application/json"})
            with urlopen(request) as reply:
                assert json.load(reply)["answer"] == "1890"
        finally:
            server.terminate()


def test_the_mcp_extra_alone_answers(with_extra, tmp_path):
    python, *arguments = with_extra("mcp")
    (file := tmp_path / "bridge.txt").write_text(ASK[-1])
    server = StdioServerParameters(command=python, args=[*arguments, "mcp", str(file)])

    async def talk():
        async with Client(server) as client:
            return await client.call_tool("ask", {"question": ASK[1]})

    assert asyncio.run(talk()).structured_content["answer"] == "1890"


def test_the_ocr_extra_alone_answers(with_extra, tmp_path):
    picture = Image.new("L", (900, 200), 255)
    ImageDraw.Draw(picture).text((40, 60), ASK[-1], font_size=36)
    picture.save(tmp_path / "scan.png")
    assert run(*with_extra("ocr"), *ASK[:2], "scan.png", cwd=tmp_path).startswith("1890")
