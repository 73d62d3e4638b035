import json
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from readspan.models.manifest import Model

QUESTION, BRIDGE = "When did the bridge open?", "The Forth Bridge opened in 1890."


@pytest.fixture
def ask(tiny_best):
    return "ask", QUESTION, "--text", BRIDGE, "--json", "--model", tiny_best[0]


def without(packages, *arguments, **options):
    """Run a command as if these packages were not installed."""
    code = f"import sys; sys.modules.update(dict.fromkeys({packages})); import readspan.__main__"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_two_first_uses_download_once_and_later_ones_need_no_network_or_torch(cli, hub, ask):
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda _: cli(*ask, env=hub.environment), range(2))
    assert (one.returncode, other.returncode, one.stdout) == (0, 0, other.stdout), one.stderr
    assert [method for method, *_ in hub.requests].count("GET") == 6
    hub.requests.clear()
    assert without(["torch", "transformers"], *ask, env=hub.environment).stdout == one.stdout
    assert hub.requests == []


def test_a_busy_server_is_asked_again_and_only_the_graphs_are_kept(cli, hub, ask, tmp_path):
    hub.busy = [("HEAD", 429), ("GET", 503)]
    assert (cli(*ask, env=hub.environment).returncode, hub.busy) == (0, [])
    kept = [path.name for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert (kept.count("graph.onnx"), kept.count("model.safetensors")) == (2, 0)


def test_a_carried_folder_needs_neither_network_nor_cache(cli, hub, ask, tmp_path):
    assert (
        cli("models", ask[-1], "--out", tmp_path / "carried", env=hub.environment).returncode == 0
    )
    hub.requests.clear()
    elsewhere = hub.environment | {"HOME": str(tmp_path / "elsewhere")}
    assert json.loads(cli(*ask[:-1], tmp_path / "carried", env=elsewhere).stdout)["best_guess"]
    assert hub.requests == []
    assert "downloads" in cli("models", env=elsewhere).stdout.splitlines()[-1]


def test_each_failure_gives_one_line_and_the_next_try_works(cli, refusal, hub, ask, tiny_best):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))

    assert "pip install '.[best]'" in without(["tokenizers"], *ask, env=hub.environment).stderr
    unreachable = hub.environment | {"HF_ENDPOINT": "http://127.0.0.1:1"}
    assert "Check the network" in refusal(*ask, env=unreachable)
    assert "Make 600 MB of room" in refusal(*ask, env=hub.environment, preexec_fn=small_disk)
    hub.is_cutting = True
    assert "Check the network" in refusal(*ask, env=hub.environment)
    hub.is_cutting = False
    hub.files["tiny/reader", "model.safetensors"] += b" "
    assert "does not match its checksum" in refusal(*ask, env=hub.environment)
    hub.files = tiny_best[1]
    assert cli(*ask, env=hub.environment).returncode == 0


def test_another_model_is_calibrated_without_torch(hub, towns, tmp_path):
    calibrate = (
        "calibrate",
        "tiny/reader",
        "--dev",
        towns / "dev.json",
        "--out",
        tmp_path / "fitted",
    )
    assert without(["torch"], *calibrate, env=hub.environment).returncode == 0
    ask = "ask", QUESTION, "--text", BRIDGE, "--model"
    before, after = (
        without(["torch"], *ask, model, env=hub.environment)
        for model in ("tiny/reader", tmp_path / "fitted")
    )
    assert ("not calibrated" in before.stderr, after.stderr) == (True, "")
    assert [path.name for path in (tmp_path / "fitted").iterdir()] == ["model.json"]
    assert Model.open(tmp_path / "fitted").pretrained.revision == "a" * 40
    assert [method for method, *_ in hub.requests].count("GET") == 3


def test_a_model_that_is_calibrated_under_torch_is_pinned(cli, hub, towns, tiny_best, tmp_path):
    settings = tiny_best[0].parent / "reader/tokenizer_config.json"
    hub.files["tiny/reader", settings.name] = settings.read_bytes()
    calibrate = "calibrate", "tiny/reader", "--dev", towns / "dev.json", "--out", tmp_path / "own"
    done = cli(*calibrate, env=hub.environment)
    assert done.returncode == 0, done.stderr
    assert Model.open(tmp_path / "own").pretrained.revision == "a" * 40


def test_an_adapter_with_nothing_to_train_on_is_refused(refusal, tiny_best, hub, towns, tmp_path):
    data = "--train", towns / "dev.json", "--set", 'repeats={"*"=0.001}', "--out", tmp_path / "mine"
    said = refusal("train", "fine-tune", "--from", tiny_best[0], *data, env=hub.environment)
    assert "nothing to train on" in said


def test_an_adapter_is_trained_without_a_copy_of_the_base(cli, hub, tiny_best, towns, tmp_path):
    out, data = tmp_path / "mine", ("--train", towns / "dev.json", "--steps", 3)
    data += ("--set", "soft_labels=dev*", "--set", "precision=bfloat16")
    done = cli(
        "train", "fine-tune", "--from", tiny_best[0], *data, "--out", out, env=hub.environment
    )
    assert done.returncode == 0, done.stderr
    stored = {path.stem for path in out.glob("*.safetensors")}
    assert stored == {"adapter", "network", "vectors"}
    (tmp_path / "a.txt").write_text(BRIDGE)
    done = cli("ask", QUESTION, tmp_path / "a.txt", "--model", out, "--json", env=hub.environment)
    assert json.loads(done.stdout)["best_guess"]["answer"] in BRIDGE
