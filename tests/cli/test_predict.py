import json

import pytest

from readspan import Reader
from readspan.datasets.loading import read_examples


@pytest.mark.parametrize("name", ["p.json", "p.csv"])
def test_predictions_score_as_their_model_does(cli, towns, tmp_path, name):
    dev, out = towns / "dev.json", tmp_path / "new" / name
    assert cli("predict", dev, "-o", out, "--min-score", 0).returncode == 0
    scores = json.loads(cli("evaluate", dev, "--predictions", out, "--json").stdout)
    assert scores == json.loads(cli("evaluate", dev, "--min-score", 0, "--json").stdout)
    assert scores["NoAns_f1"] == 0
    assert scores["HasAns_f1"] > 80


def test_predict_writes_the_library_s_answers_and_no_answer_probabilities(cli, towns, tmp_path):
    cli("predict", towns / "dev.json", "-o", tmp_path / "p.json", "--na-probs", tmp_path / "n.json")
    reader = Reader.load()
    answers = {
        e.id: reader.answer(e.question, e.context) for e in read_examples(towns / "dev.json")
    }
    texts, chances = (json.loads((tmp_path / name).read_text()) for name in ("p.json", "n.json"))
    assert texts == {name: answer.text for name, answer in answers.items()}
    assert chances == {name: answer.no_answer_probability for name, answer in answers.items()}


def test_predict_never_overwrites_its_data(refusal, towns):
    assert "named twice" in refusal("predict", towns / "dev.json", "-o", towns / "dev.json")


def test_a_bad_question_is_named_by_its_id(refusal, tmp_path):
    paragraph = {"context": "Ada", "qas": [{"id": "q7", "question": " ", "answers": []}]}
    (tmp_path / "d.json").write_text(json.dumps({"data": [{"paragraphs": [paragraph]}]}))
    assert "question q7: The question is empty" in refusal("evaluate", tmp_path / "d.json")
