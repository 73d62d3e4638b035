import json

import pytest

from readspan import ReadspanError
from readspan.datasets.examples import Example, Reference
from readspan.datasets.loading import read_examples
from readspan.evaluation.metrics import official_scores
from readspan.evaluation.predictions import read_predictions


def example(name, *answers):
    return Example(name, "?", "", tuple(map(Reference, answers)))


@pytest.mark.parametrize("system", ["bert", "bidaf-elmo", "nlnet"])
def test_scores_equal_the_official_script(shared, system):
    expected = json.loads((shared / "predictions/official-scores.json").read_text())[system]
    predictions = read_predictions(shared / f"predictions/{system}.json")
    scores = official_scores(read_examples(shared / "squad2-dev.json.gz"), predictions)
    del scores["AvNA"]
    assert scores == pytest.approx(expected, abs=1e-6, rel=0)


def test_scores_on_examples_worked_by_hand():
    examples = [
        example("a", "x", "The Forth Bridge"),
        example("b", "red car"),
        example("c"),
        example("d"),
    ]
    predictions = {"a": "forth bridge.", "b": "big old red", "c": "", "d": "Oslo"}
    assert official_scores(examples, predictions) == pytest.approx(
        {
            **{"exact": 50, "f1": 60, "total": 4, "AvNA": 75},
            **{"HasAns_exact": 50, "HasAns_f1": 70, "HasAns_total": 2},
            **{"NoAns_exact": 50, "NoAns_f1": 50, "NoAns_total": 2},
        }
    )


def test_a_missing_prediction_or_label_is_never_scored_as_no_answer():
    with pytest.raises(ReadspanError, match=r"1 of 2 questions have no prediction.* b"):
        official_scores([example("a"), example("b")], {"a": ""})
    with pytest.raises(ReadspanError, match="has no label"):
        official_scores([Example("a", "?", "", None)], {"a": ""})


@pytest.mark.parametrize(
    ("answers", "prediction", "exact"),
    [(["A"], "", 0), (["A"], "A.", 100), (["A+"], "A-", 0), (["%"], "", 0), ([], "A", 0)],
)
def test_an_answer_that_is_only_an_article_or_a_sign_is_not_no_answer(answers, prediction, exact):
    assert official_scores([example("a", *answers)], {"a": prediction})["exact"] == exact
