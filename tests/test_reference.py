"""The committed quick runs of the report's systems."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from readspan import Reader
from readspan.models.manifest import Model
from readspan.reproduction.reported import MEMBERS, SYSTEMS

PROJECT = Path(__file__).parents[1]
REFERENCE = PROJECT / "reference"


@pytest.mark.parametrize("name", [*SYSTEMS, "ensemble"])
def test_each_model_answers(name):
    reader = Reader.load(REFERENCE / name, min_score=0)
    context = "The Forth Bridge, west of Edinburgh, opened in 1890 after eight years of work."
    assert reader.answer("When did the bridge open?", context).text == "1890"


def test_a_model_has_the_scores_that_the_docs_give(cli, shared):
    """One stands for all, which would take too long. benchmarks/reference.py scores each."""
    dev = shared / "squad2-dev.json.gz"
    scores = json.loads(cli("evaluate", dev, "--model", REFERENCE / "bidaf", "--json").stdout)
    manual = (PROJECT / "docs" / "reproduction.md").read_text("utf-8")
    given = re.search(r"\| `bidaf` \| ([\d.]+) / ([\d.]+) \|", manual).groups()
    assert [scores["exact"], scores["f1"]] == pytest.approx([*map(float, given)], abs=0.15)


def test_the_ensemble_links_to_its_members_and_all_fit_their_budget():
    graphs = [Model.open(REFERENCE / name).networks[0].graph.sha256 for name in MEMBERS]
    assert [n.graph.sha256 for n in Model.open(REFERENCE / "ensemble").networks] == graphs
    assert [path.name for path in (REFERENCE / "ensemble").iterdir()] == ["model.json"]
    assert sum(path.stat().st_size for path in REFERENCE.glob("*/*")) <= 13_000_000


def test_the_benchmark_recomputes_the_table(cli, towns, tmp_path):
    script, dev = PROJECT / "benchmarks" / "reference.py", towns / "dev.json"
    command = [sys.executable, script, dev, "--out", tmp_path]
    tables = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    scores = json.loads(cli("evaluate", dev, "--model", REFERENCE / "qanet-2h", "--json").stdout)
    assert f"| qanet-2h | {scores['exact']:.2f} / {scores['f1']:.2f} |" in tables
    # BiDAF's one run and a QANet's two add up to the same number of examples.
    assert all(f"| {name} | 282,496 |" in tables for name in SYSTEMS)
