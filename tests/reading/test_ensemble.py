import pytest

from readspan import Reader, pipeline
from readspan.datasets.loading import read_examples
from readspan.fitting.combining import EnsembleBuilder, Method
from readspan.models.manifest import Model
from readspan.models.opening import Opener
from readspan.reading.backends.runtime import OnnxNetwork
from readspan.text.blocks import Context


@pytest.fixture(scope="module")
def untrained(cli, train_arguments, tmp_path_factory):
    folder = tmp_path_factory.mktemp("untrained")
    done = cli(*train_arguments, "--steps", 1, "--set", "network.width=16", "--out", folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_an_ensemble_is_a_model_of_its_members_in_the_given_shares(
    cli, towns, trained, untrained, tmp_path
):
    arguments = ("--dev", towns / "dev.json", "--out", tmp_path, "--weights", "3,1")
    assert cli("ensemble", trained, untrained, *arguments).returncode == 0
    assert [network.share for network in Model.open(tmp_path).networks] == [0.75, 0.25]
    question, context = "Where does Ada live?", "Hugo lives in Lima. Ada lives in Oslo."
    one, two, both = (
        next(finder.backend.windows(question, Context(context))).read().no_answer
        for finder in map(Opener().open, map(Model.open, (trained, untrained, tmp_path)))
    )
    assert both == pytest.approx(0.75 * one + 0.25 * two, abs=1e-5)
    assert Reader.load(tmp_path).answer(question, context).text == "Oslo"


def test_searched_weights_lose_nothing_to_a_useless_member(
    cli, towns, trained, untrained, tmp_path
):
    done = cli("ensemble", untrained, trained, "--dev", towns / "dev.json", "--out", tmp_path)
    assert done.returncode == 0
    assert Model.open(tmp_path).scores["f1"] >= Model.open(trained).scores["f1"] - 2


def test_members_that_cannot_be_combined_are_refused(refusal, towns, trained, tmp_path):
    arguments = ("--dev", towns / "dev.json", "--out", tmp_path)
    assert "at least two" in refusal("ensemble", trained, *arguments)
    assert "2 weights" in refusal("ensemble", trained, trained, *arguments, "--weights", "1")


@pytest.fixture(scope="module")
def bidaf(cli, towns, tmp_path_factory):
    """A model with another architecture, no-answer rule, window and table of vectors."""
    folder = tmp_path_factory.mktemp("bidaf")
    done = cli(
        *("train", "bidaf", "--train", towns / "train.json", "--dev", towns / "dev.json"),
        *("--vectors", towns / "glove.txt", "--steps", 1, "--set", "network.width=8"),
        *("--out", folder),
    )
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.parametrize("method", ["weighted", "mean", "vote"])
def test_members_of_any_kind_make_a_self_contained_model(
    cli, towns, trained, bidaf, tmp_path, method
):
    arguments = ("--dev", towns / "dev.json", "--out", tmp_path / "made", "--method", method)
    done = cli("ensemble", trained, bidaf, trained, *arguments)
    assert done.returncode == 0, done.stderr
    folder = (tmp_path / "made").rename(tmp_path / "moved")
    assert len(list(folder.glob("*.onnx"))) == len(list(folder.glob("vectors*"))) == 2
    assert "/" not in "".join(network.graph.path for network in Model.open(folder).networks)
    pairs = [(example.question, example.context) for example in read_examples(towns / "dev.json")]
    together, alone = (
        [a.text for a in Reader.load(m).answer_many(pairs)] for m in (folder, trained)
    )
    agreed = sum(one == other for one, other in zip(together, alone, strict=True))
    assert agreed >= (60 if method == "vote" else 54)
    asked = pipeline(model=folder)("Where does Ada live?", "Ada lives in Oslo.", max_answer_len=1)
    assert asked["answer"] == "Oslo"


def test_each_network_reads_each_question_once_for_every_method(towns, trained, bidaf, monkeypatch):
    monkeypatch.setenv("READSPAN_KERNEL", "onnxruntime")
    calls, run = [], OnnxNetwork.__call__
    monkeypatch.setattr(OnnxNetwork, "__call__", lambda *given: calls.append(1) or run(*given))
    # Of one article, so that there is no other text to pad a context with.
    dev = read_examples(towns / "dev.json")[:4]
    builder = EnsembleBuilder([Model.open(trained), Model.open(bidaf)])
    for method in (Method.weighted, Method.mean):
        builder.combine(method, dev)
    assert len(calls) == 2 * 4


def test_null_tokens_alone_keep_their_rule_and_others_get_a_threshold(towns, trained, bidaf):
    dev = read_examples(towns / "dev.json")
    both, mixed = (
        EnsembleBuilder([Model.open(bidaf), Model.open(other)])
        .combine(Method.mean, dev)
        .calibration
        for other in (bidaf, trained)
    )
    assert both.threshold is None
    assert mixed.threshold is not None
