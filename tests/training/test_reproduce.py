import json
import re

import pytest

from readspan.datasets.loading import read_examples
from readspan.models.manifest import Model
from readspan.reproduction.probes import PROBES

SYSTEMS = ["bidaf", "bidaf-char", "qanet", "qanet-conv", "qanet-2h", "qanet-3h"]
ENSEMBLES = ["ensemble", "ensemble-mean", "ensemble-vote", "ensemble-reported"]


@pytest.fixture(scope="module")
def arguments(towns, tmp_path_factory):
    return [
        *("reproduce", "--quick", "--train", towns / "train.json", "--dev", towns / "dev.json"),
        *("--test", towns / "train.json", "--vectors", towns / "glove.txt", "--jobs", 2),
        *("--set", "network.width=12", "--set", "batch_size=4", "--set", "evaluations=2"),
        *("--set", "evaluated_questions=4", "--out", tmp_path_factory.mktemp("study")),
    ]


@pytest.fixture(scope="module")
def study(cli, arguments):
    done = cli(*arguments, "--steps", 4)
    assert done.returncode == 0, done.stderr
    assert done.stdout == (arguments[-1] / "results.md").read_text("utf-8")
    return arguments[-1]


def test_the_table_has_each_model_s_own_scores_beside_the_report_s(cli, towns, study):
    results = (study / "results.md").read_text("utf-8")
    for name in [*SYSTEMS, *ENSEMBLES]:
        scores = Model.open(study / name).scores
        assert f"| {name} | {scores['exact']:.2f} / {scores['f1']:.2f} |" in results
    model = study / "ensemble-vote"
    test = json.loads(cli("evaluate", towns / "train.json", "--model", model, "--json").stdout)
    assert re.search(rf"\| ensemble-vote .* {test['exact']:.2f} / {test['f1']:.2f} \|  \|", results)
    assert re.search(r"\| qanet-2h .* 64.24 / 67.67 \|", results)
    # The ensemble and the member that it is compared with are both fitted on other articles.
    member, gap = re.search(r"\| weighted less (\S+ alone) \| (\S+)", results).groups()
    crossed = dict(re.findall(r"^\| (weighted|\S+ alone) \| \S+ / (\S+)", results, re.MULTILINE))
    difference = float(crossed["weighted"]) - float(crossed[member])
    assert float(gap) == pytest.approx(difference, abs=0.02)
    shares = [network.share for network in Model.open(study / "ensemble-reported").networks]
    assert shares == pytest.approx([0.16, 0.2, 0.384, 0.256])
    assert "not a reproduction" in results
    assert (study / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert [
        p["examples"] for p in Model.open(study / "qanet").networks[0].training[0]["curve"]
    ] == [8, 16]


def test_a_second_call_trains_only_what_is_missing(cli, arguments, study):
    (study / "bidaf" / "model.json").unlink()
    written = {path: path.stat().st_mtime_ns for path in study.glob("*/model.json")}
    done = cli(*arguments, "--steps", 4)
    assert done.returncode == 0, done.stderr
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert Model.open(study / "bidaf").scores["total"] == 60


def test_another_budget_is_refused(cli, arguments, study):
    done = cli(*arguments, "--steps", 5)
    assert done.returncode == 2
    assert "its steps is 4, not 5" in done.stderr.splitlines()[-1]


def test_probes_come_in_pairs_with_different_answers_in_the_text():
    probes = read_examples(PROBES)
    assert [probe.article for probe in probes] == ["wrong object"] * 24 + ["wrong antecedent"] * 24
    for one, other in zip(probes[::2], probes[1::2], strict=True):
        assert one.context == other.context or one.question == other.question
        assert one.spans[0][1] <= other.spans[0][0] or other.spans[0][1] <= one.spans[0][0]
