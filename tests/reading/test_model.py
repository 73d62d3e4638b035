import json
import shutil

import pytest

from readspan import Reader, ReadspanError
from readspan.datasets.loading import read_examples
from readspan.evaluation.contexts import answer_examples
from readspan.evaluation.metrics import official_scores
from readspan.models.manifest import Model


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "moved")


def edit(folder, change):
    manifest = json.loads((folder / "model.json").read_text())
    change(manifest)
    (folder / "model.json").write_text(json.dumps(manifest))


def test_a_trained_folder_is_self_contained(folder):
    assert Reader.load(folder).answer("Where does Ada live?", "Ada lives in Oslo.").text == "Oslo"


@pytest.mark.parametrize("name", ["model.json", "network.onnx", "vectors.safetensors"])
@pytest.mark.parametrize("harm", ["delete", "cut"])
def test_a_damaged_file_is_named(folder, name, harm):
    data = (folder / name).read_bytes()
    (folder / name).unlink()
    if harm == "cut":
        (folder / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(ReadspanError, match=name):
        Reader.load(folder)


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m.pop("calibration"),
        lambda m: m.update(networks=[]),
        lambda m: m.update(format="one"),
        lambda m: m["windowing"].update(overlap=999),
        lambda m: m["calibration"].update(threshold=float("nan")),
        lambda m: m["calibration"].update(best_span=[1]),
    ],
)
def test_a_manifest_with_wrong_values_is_damaged(folder, change):
    edit(folder, change)
    with pytest.raises(ReadspanError, match=r"is damaged: model\.json"):
        Reader.load(folder)


@pytest.mark.parametrize("key", ["format", "text_version"])
def test_a_newer_model_asks_for_an_upgrade(folder, refusal, key):
    edit(folder, lambda manifest: manifest.update({key: 99}))
    assert "Upgrade readspan" in refusal("ask", "Who?", "--text", "Ada", "--model", folder)


def test_the_fast_model_has_its_recorded_score_on_dev(shared, reader):
    dev = read_examples(shared / "squad2-dev.json.gz")
    answers = zip(dev, answer_examples(reader, dev), strict=True)
    scores = official_scores(dev, {example.id: answer.text for example, answer in answers})
    assert scores["f1"] >= 68
    # Int8 rounding differs a little between processors.
    assert scores["f1"] == pytest.approx(Model.open("fast").scores["f1"], abs=0.3)


def test_a_model_without_weights_answers_but_cannot_be_trained(folder, refusal, towns):
    edit(folder, lambda manifest: manifest["networks"][0].update(weights=None))
    (folder / "network.safetensors").unlink()
    assert Reader.load(folder).answer("Where does Ada live?", "Ada lives in Oslo.").text == "Oslo"
    command = "train", "compact", "--from", folder, "--train", towns / "train.json"
    assert "no weights" in refusal(*command, "--out", folder / "more")
