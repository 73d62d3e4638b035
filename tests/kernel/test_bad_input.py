"""Whatever a folder or a caller gives, the kernel refuses it or answers. FUZZ_ROUNDS tries more."""

import json
import os
import random
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from readspan import Reader, ReadspanError
from readspan.models.manifest import Model
from readspan.models.storing import store_model
from readspan.reading.backends.kernel import PATHS, KernelNetwork

pytestmark = pytest.mark.skipif(not PATHS, reason="The kernel does not run here")
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
INTEGERS = [-(2**31), -1, 0, 1, 2, 3, 7, 16, 96, 4096, 4097, 2**31 - 1]
FLOATS = [np.nan, np.inf, -np.inf, 3e38, -3e38, 1e20, 1e-40, 0.0]


def spoiled_words(rng, words):
    words = words[: rng.choice([0, 1, 2, 17, *[len(words)] * 9])].copy()
    for _ in range(rng.choice([0, 1, 1, 30]) if len(words) else 0):
        name = rng.choice(["marks"] * 6 + ["flags", "rarity", "row", "affixes"])
        values = FLOATS if name in ("flags", "rarity") else INTEGERS
        words[name][rng.randrange(len(words))] = (
            rng.randrange(2**16) if name == "marks" else rng.choice(values)
        )
    return words


def spoiled_tensors(rng, weights):
    tensors = {k: v.astype(np.float32).ravel() for k, v in safetensors.numpy.load(weights).items()}
    values = tensors[name := rng.choice(sorted(tensors))]
    values[rng.choice([0, slice(None)])] = rng.choice(FLOATS)
    return tensors | {name: values[rng.choice([0, 0, 0, 1]) :]}


@pytest.mark.parametrize("path", PATHS)
def test_spoiled_weights_settings_and_calls_stay_within_their_memory(cases, driver, path):
    outcomes = set()
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        case = rng.choice(cases)
        setting = {rng.choice(["width", "heads", "blocks"]): rng.choice(INTEGERS)}
        changes = rng.choice(
            [{}, {"settings": setting}, {"settings": {"skim": rng.choice([-1, 0.999, 1])}}]
            + [{"tensors": spoiled_tensors(rng, case.weights)}] * 2
        )
        calls = [[spoiled_words(rng, side.words) for side in call] for call in case.calls]
        said = driver(path, case.for_driver(int8=seed % 2, calls=calls, **changes))
        for each, (_, words) in zip(said, calls, strict=True):
            outcomes.add(each is None)
            assert each is None or len(each) == 1 + 2 * len(words)
            assert each is None or not np.isnan(each).any(), seed
    assert outcomes == {True, False}


def test_python_s_buffers_must_fit_each_other(cases):
    case, (question, window) = cases[0], cases[0].calls[3]
    network = KernelNetwork(PATHS[0], case.weights, case.settings, case.table, case.version)
    for words in (window.words[:0], window.words.view(np.uint8)[1:], window.words.repeat(4097)):
        with pytest.raises(ReadspanError, match="cannot read the text"):
            network(question, replace(window, words=words))
    short = replace(case.table, scales=case.table.scales[1:])
    with pytest.raises(ValueError, match="settings"):
        KernelNetwork(PATHS[0], case.weights, case.settings, short, case.version)


@pytest.mark.parametrize("setting", [{"width": 64}, {"heads": 7}, {"blocks": 2**40}, {"skim": "x"}])
def test_a_folder_whose_settings_do_not_fit_its_weights_is_damaged(tmp_path, setting):
    file = store_model(Model.open("fast"), tmp_path).folder / "model.json"
    manifest = json.loads(file.read_text())
    manifest["networks"][0]["settings"] |= setting
    file.write_text(json.dumps(manifest))
    with pytest.raises(ReadspanError, match="is damaged"):
        Reader.load(tmp_path)
