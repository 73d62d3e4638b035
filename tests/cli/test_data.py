from dataclasses import replace

import pytest

from readspan.datasets.loading import LoadOptions, Use, load_dataset, read_examples

SHEET = """question,context,answer
Where?,Ada lives in Oslo.,oslo
When?,Ada lives in Oslo.,12 May
Why?,Ada lives in Oslo.,
Who?,,Ada
How?,Bees fly.,no answer
"""


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "a.csv").write_text(SHEET)
    return tmp_path / "a.csv"


def test_check_lists_every_problem_and_shared_contexts(cli, sheet, tmp_path):
    (tmp_path / "b.csv").write_text("question,context,answer\nWho?,ADA lives  in Oslo.,Ada")
    done = cli("data", "check", sheet, tmp_path / "b.csv")
    assert (done.returncode, done.stderr) == (2, "readspan: Problems found: 2.\n")
    for expected in (
        "5 questions on 2 contexts: 1 answerable, 1 unanswerable, 1 unlabelled, 2 invalid",
        "row 3: the answer '12 May' is not in its context",
        "row 5: the context is empty",
        "share contexts (1)",
    ):
        assert expected in done.stdout
    assert cli("data", "check", tmp_path / "b.csv").returncode == 0


@pytest.mark.parametrize("name", ["out.json", "out.jsonl"])
def test_a_converted_file_needs_no_repair_and_keeps_what_is_unlabelled(cli, refusal, sheet, name):
    out = sheet.with_name(name)
    assert "--skip-invalid" in refusal("data", "convert", sheet, "-o", out)
    assert not out.exists()
    assert "skipped: 2" in cli("data", "convert", sheet, "-o", out, "--skip-invalid").stderr
    converted = load_dataset(out, LoadOptions())
    assert not converted.repairs
    assert not converted.problems
    assert converted.examples["3"].answers is None
    expected = read_examples(sheet, Use.TRAINING, LoadOptions(skip_invalid=True))
    assert read_examples(out) == [replace(example, source=str(out)) for example in expected]
