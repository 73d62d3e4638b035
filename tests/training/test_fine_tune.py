import csv
import random
import re

import pytest

from readspan import Reader

REASON = " and ".join(["the north pump was leaking"] * 7)


def ticket(rng):
    """Nothing in SQuAD says that a ticket's "handle" is the word after "ref"."""
    code, other = (f"{rng.choice('KLMN')}{rng.randint(100, 999)}" for _ in range(2))
    filler = "The weather was mild and the crew had tea. " * rng.choice([1, 1, 1, 32])
    return code, f"{filler}Ticket {other} is closed, see ref {code} today. It failed as {REASON}."


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("labels") / "labels.csv", random.Random(0)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["Question", "Text", "Answer"])
        for code, context in (ticket(rng) for _ in range(30)):
            rows.writerow(["What is the ticket's handle?", context, code])
            rows.writerow(["Why has it failed?", context, REASON])
    return path


def test_a_sheet_of_answerable_questions_gives_a_better_model_that_still_abstains(
    cli, labels, tmp_path
):
    done = cli("train", "fine-tune", "--train", labels, "--out", tmp_path, "--steps", 50)
    assert done.returncode == 0, done.stderr
    before, after = map(float, re.search(r"F1 +(\S+) +(\S+)", done.stdout).groups())
    assert after > max(before + 20, 90)
    assert "worse" not in done.stdout
    reader, (code, context) = Reader.load(tmp_path), ticket(random.Random(99))
    assert reader.answer("What is the ticket's handle?", context).text == code
    assert reader.answer("Why has it failed?", context).text == REASON
    for unrelated in ("Paris is the capital of France.", "Whales sing because the sea is dark."):
        assert not reader.answer("What is the ticket's handle?", unrelated)
        assert not reader.answer("Why has it failed?", unrelated)


def test_a_worse_model_is_called_worse(cli, towns, tmp_path):
    done = cli(
        *("train", "fine-tune", "--from", "fast", "--train", towns / "dev.json", "--out", tmp_path),
        *("--steps", 3, "--set", "learning_rate=2", "--set", "warmup_steps=0"),
    )
    assert "The new model is worse" in done.stdout
