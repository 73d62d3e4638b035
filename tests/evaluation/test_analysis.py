import math

import pytest

from readspan.datasets.examples import Example, Reference
from readspan.evaluation.analysis import Mistake, breakdowns, calibration_error, coverage, judge
from readspan.evaluation.comparison import compare, is_worse
from readspan.evaluation.predictions import Prediction

CONTEXT = "Boris left Lima. Ada moved from Turin to New York. New rules came."
MOVED = Example("a", "To where did Ada sail?", CONTEXT, (Reference("New York", 41),))
UNANSWERABLE = Example("b", "How much?", CONTEXT, ())


@pytest.mark.parametrize(
    ("example", "prediction", "mistake"),
    [
        (MOVED, Prediction("new york."), None),
        (UNANSWERABLE, Prediction(""), None),
        (UNANSWERABLE, Prediction("Lima"), Mistake.FALSE_ANSWER),
        (MOVED, Prediction(""), Mistake.MISSED_ANSWER),
        (MOVED, Prediction("New"), Mistake.WRONG_EDGES),
        (MOVED, Prediction("New", 51), Mistake.WRONG_SENTENCE),
        (MOVED, Prediction("Turin"), Mistake.RIGHT_SENTENCE),
        (MOVED, Prediction("Lima"), Mistake.WRONG_SENTENCE),
    ],
)
def test_each_kind_of_mistake_is_told_apart(example, prediction, mistake):
    assert judge(example, prediction).mistake == mistake


@pytest.mark.parametrize(
    "context",
    ["|Room|Rent|\n|-|-|\n|Attic|£500|\n|Cellar|£300|", "- Attic at £500\n- Cellar at £300"],
)
def test_another_row_or_item_is_another_sentence(context):
    example = Example("a", "?", context, (Reference("£500", context.index("£500")),))
    mistakes = [judge(example, Prediction(text)).mistake for text in ("Attic", "£300")]
    assert mistakes == [Mistake.RIGHT_SENTENCE, Mistake.WRONG_SENTENCE]


def test_questions_fall_into_their_groups():
    tables = breakdowns([judge(example, Prediction("")) for example in (MOVED, UNANSWERABLE)])
    assert [list(groups) for groups in tables.values()] == [
        ["how many, how much", "where"],
        ["no answer", "2"],
        ["up to 50"],
        ["up to 25%", "26 to 50%"],
    ]


def test_calibration_and_coverage_on_replies_worked_by_hand():
    replies = [(0.9, True), (0.9, False), (1.0, True), (0.2, False)]
    assert calibration_error(replies) == pytest.approx((0.8 + 0.2) / 4)
    assert coverage(replies) == [(0.25, 1), (0.75, 2 / 3), (1, 0.5)]


@pytest.mark.parametrize("a_context", [1, 10])
def test_the_interval_is_that_of_a_mean_over_contexts(a_context):
    examples = [Example(str(n), "?", str(n // a_context), ()) for n in range(1_000)]
    one = {e.id: "" for e in examples}
    other = {e.id: "wrong" * (int(e.context) % 5 == 0) for e in examples}
    f1 = compare(examples, one, other)["f1"]
    half = 196 * math.sqrt(0.2 * 0.8 * a_context / 1_000)
    assert (f1.other, f1.difference) == pytest.approx((80, 20))
    assert (20 - f1.low, f1.high - 20) == pytest.approx((half, half), rel=0.15)
    assert (f1.verdict, compare(examples, one, one)["f1"].verdict) == ("better", "undecided")


@pytest.mark.parametrize(
    ("lost", "won", "verdict"),
    [(5, 1, True), (4, 0, True), (1, 0, False), (3, 2, False), (0, 0, False), (0, 5, False)],
)
def test_a_model_is_worse_on_twelve_questions_only_beyond_chance(lost, won, verdict):
    # Five lost and one won takes F1 from 91.7 to 58.3.
    assert is_worse([-1] * lost + [1] * won + [0] * (12 - lost - won)) == verdict
