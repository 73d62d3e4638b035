import pytest

from readspan import Reader
from readspan.reading.model import Model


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
        next(Model.open(folder).backend().read(question, context)).probabilities.no_answer
        for folder in (trained, untrained, tmp_path)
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
    assert "word vectors" in refusal("ensemble", trained, "fast", *arguments)
    assert "2 weights" in refusal("ensemble", trained, trained, *arguments, "--weights", "1")
