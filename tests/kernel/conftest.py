import random
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

from readspan.reading.backends.words import FromArrays, WordBackend
from readspan.text.blocks import Context
from readspan.text.glove import read_table
from readspan.text.lexicon import Lexicon
from readspan.text.vectors import LEVELS
from readspan.text.windows import Windowing
from readspan.training.architectures import build_network
from readspan.training.export import export_weights, load_weights
from readspan.training.live import TorchNetwork

KERNEL = Path(__file__).parents[2] / "kernel"
FOR_PYTHON = KERNEL / "module.c", KERNEL / "texts.c", KERNEL / "calls.c"
SANITIZERS = "-fsanitize=address,undefined"
PIECES = [
    *("Ada lives in Oslo.", "Hugo", "lives", "in Lima,", "1890", "🌼", "Ångström.", "`pip x`"),
    *("\n\n# Towns\n\n", "\n- Chen lives in Cairo", "\nHome town: Perth\n", "\n\nWho does?\n"),
    "\n\nName | Town | Year\nGita | Turin | 1999\nEmil | Hanoi | 2001\n\n",
]
# Width, heads, blocks, skim, text version, and whether the vectors are exact.
SHAPES = [
    (96, 4, 2, 0.05, 2, False),
    (70, 5, 1, 0.0, 2, True),
    (17, 1, 3, 0.2, 1, False),
    (128, 4, 1, 0.0, 1, True),
]


@dataclass
class Case:
    """A network with random weights, windows of odd lengths, and what torch makes of each."""

    settings: dict
    version: int
    table: object
    weights: bytes
    calls: list
    expected: list

    def for_driver(self, *, int8=False, tensors=None, settings=None, calls=None):
        own, table = self.settings | (settings or {}), self.table
        tensors = tensors or safetensors.numpy.load(self.weights)
        calls = calls or [(question.words, window.words) for question, window in self.calls]
        parts = [own["width"], own["heads"], own["blocks"], round(1000 * own["skim"])]
        parts += [self.version > 1, int8, table.codes]
        parts += [b"" if table.scales is None else table.scales.astype(np.float32), LEVELS]
        parts += [len(table.codes), table.dimensions, len(tensors)]
        for name, values in tensors.items():
            parts += [name.encode() + b"\0", values.astype(np.float32)]
        parts += [len(calls), *(part for call in calls for part in call)]
        blobs = (np.int32(part) if isinstance(part, int) else part for part in parts)
        blobs = (blob if isinstance(blob, bytes) else blob.tobytes() for blob in blobs)
        return b"".join(np.int32(len(blob)).tobytes() + blob for blob in blobs)


def _case(towns, width, heads, blocks, skim, version, is_exact):
    table = read_table(towns / "glove.txt", PIECES if is_exact else None)
    settings = {"width": width, "heads": heads, "blocks": blocks, "skim": skim}
    torch.manual_seed(width)
    network, _ = build_network("compact", settings, table.dimensions, text_version=version)
    with torch.no_grad():
        for parameter in network.parameters():  # Some begin at zero, which would hide a mistake.
            parameter += torch.randn_like(parameter) * (0.03 if parameter.dim() > 1 else 0.2)
    load_weights(network, weights := export_weights(network))
    calls, rng = [], random.Random(width)
    backend = WordBackend(Lexicon(table), Windowing(), lambda *call: calls.append(call), version)
    for count in (1, 2, 3, 5, 8, 13, 21, 34, 90):
        text = " ".join(["Ada", *rng.choices(PIECES, k=count - 1)])
        context = Context(text, None, ("Towns of Ada",) * (count % 2), ("Homes",) * (count % 3 > 0))
        for window in backend.windows(rng.choice(["x", "Where does Gita live?"]), context):
            window.read()
    live = FromArrays(TorchNetwork(network.eval()), version)
    return Case(settings, version, table, weights, calls, [live(*call) for call in calls])


@pytest.fixture(scope="session")
def cases(towns):
    return [_case(towns, *shape) for shape in SHAPES]


@pytest.fixture(scope="session")
def built(program, tmp_path_factory):
    """Give a function that links the kernel with other sources. It compiles the kernel once."""

    @cache
    def compiled(*command):
        folder = tmp_path_factory.mktemp("kernel")
        sources = set(KERNEL.glob("*.c")) - set(FOR_PYTHON)
        subprocess.run([*command, "-c", *sources], cwd=folder, check=True)
        return folder

    @cache
    def link(compiler, flags, *sources):
        command = program(compiler), "-O1", "-Wall", "-Werror", "-fPIC", f"-I{KERNEL}", flags
        command += ("-fno-sanitize-recover=all", f"-I{sysconfig.get_path('include')}")
        objects = list(compiled(*command).glob("*.o"))
        target = tmp_path_factory.mktemp("linked") / "kernel.so"
        subprocess.run([*command, *sources, *objects, "-lm", "-o", target], check=True)
        return target

    return link


@pytest.fixture(scope="session")
def sanitized(built):
    """Give the module with sanitizers, and the variables under which Python can load it."""
    if sys.platform != "linux":
        pytest.skip("The sanitizer's library is loaded as on Linux")
    library = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    options = "detect_leaks=0:malloc_context_size=0:quarantine_size_mb=8"
    variables = {"LD_PRELOAD": library, "ASAN_OPTIONS": options, "PYTHONMALLOC": "malloc"}
    return built("cc", SANITIZERS, "-shared", *FOR_PYTHON), variables


@pytest.fixture(scope="session")
def driver(program, built):
    """Give a function from a path and the driver's input to its numbers, or None if refused."""
    source = Path(__file__).with_name("driver.c")

    def run(path, data, *, emulated=False):
        if emulated:
            command = [program("qemu-aarch64"), built("aarch64-linux-gnu-gcc", "-static", source)]
        else:
            command = [built("cc", SANITIZERS, source)]
        done = subprocess.run([*command, path], input=data, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        lines = done.stdout.decode().splitlines()
        return [None if line == "refused" else np.array(line.split(), float) for line in lines]

    return run
