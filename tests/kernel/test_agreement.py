"""Each path against torch. Rounding to int8 moves a near tie far, so there it is the mean gap."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy

from readspan import Reader
from readspan.reading.backends.kernel import PATHS, KernelNetwork

X86 = ["avx512-vnni", "avx2"]


def here(path):
    if path not in PATHS:
        pytest.skip(f"This processor has no {path}")
    return path


def check(case, said, *, int8):
    """`said` has each window's log-odds of no answer, and then its starts and ends."""
    gaps = [
        (abs(odds - true.no_answer), np.abs(np.exp(edges) - np.exp([*true.start, *true.end])).max())
        for (odds, edges), true in zip(said, case.expected, strict=True)
    ]
    assert np.all(np.mean(gaps, axis=0) < 0.02 if int8 else np.max(gaps, axis=0) < 1e-4), gaps


def test_the_kernel_was_compiled():
    assert PATHS or subprocess.run(["sh", "-c", "command -v cc"], check=False).returncode


@pytest.mark.parametrize("int8", [False, True])
@pytest.mark.parametrize("path", [*X86, "neon"])
def test_each_path_gives_torch_s_probabilities(cases, path, int8):
    for case in cases:
        arguments = case.weights, case.settings, case.table, case.version
        network = KernelNetwork(here(path), *arguments, int8=int8)
        said = [network(*call) for call in case.calls]
        check(case, [(each.no_answer, [*each.start, *each.end]) for each in said], int8=int8)


@pytest.mark.parametrize("int8", [False, True])
@pytest.mark.parametrize("path", [*X86, "neon"])
def test_so_it_does_under_the_sanitizers_or_an_emulator(cases, driver, path, int8):
    is_emulated = path == "neon" and path not in PATHS
    for case in cases:
        data = case.for_driver(int8=int8)
        said = driver(path if is_emulated else here(path), data, emulated=is_emulated)
        check(case, [(each[0], each[1:]) for each in said], int8=int8)


@pytest.mark.parametrize("path", [*X86, "neon"])
def test_the_largest_states_times_the_largest_weights_do_not_overflow(cases, path):
    case = cases[0]
    tensors = {k: v.astype(np.float32) for k, v in safetensors.numpy.load(case.weights).items()}
    tensors["blocks.1.feed_forward.0.weight"][:] = 0
    tensors["blocks.1.feed_forward.0.bias"][:] = 1
    narrowing = tensors["blocks.1.feed_forward.2.weight"]
    narrowing[::2], narrowing[1::2] = 0.02, -0.02
    arguments = here(path), safetensors.numpy.save(tensors), case.settings, case.table, case.version
    rounded, exact = (KernelNetwork(*arguments, int8=int8) for int8 in (True, False))
    gaps = [abs(rounded(*call).no_answer - exact(*call).no_answer) for call in case.calls]
    assert np.mean(gaps) < 0.02


def test_answers_do_not_depend_on_threads(reader):
    pairs = [("When did it open?", f"It opened in {1800 + n}. " * (1 + n % 7)) for n in range(90)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda pair: reader.answer(*pair), pairs)) == [
            reader.answer(*pair) for pair in pairs
        ]


def test_a_variable_forces_a_path_and_the_version_names_it(cli, refusal, reader, monkeypatch):
    asked = "When did the bridge open?", "The Forth Bridge opened in 1890."
    monkeypatch.setenv("READSPAN_KERNEL", "onnxruntime")
    assert "(kernel: onnxruntime)" in cli("--version").stdout
    forced, usual = Reader.load().answer(*asked), reader.answer(*asked)
    assert forced.as_record() == pytest.approx(usual.as_record(), abs=0.03)
    monkeypatch.setenv("READSPAN_KERNEL", "mmx")
    assert "READSPAN_KERNEL is mmx" in refusal("--version")


@pytest.mark.skipif(not PATHS, reason="The kernel does not run here")
def test_the_kernel_answers_without_importing_onnx_runtime():
    code = "import sys, readspan; readspan.Reader.load().answer('Who?', 'Ada'); print(*sys.modules)"
    assert "onnxruntime" not in subprocess.check_output([sys.executable, "-c", code], text=True)
