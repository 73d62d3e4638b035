import math
import random

import pytest

from readspan.datasets.examples import Example, Reference
from readspan.fitting.calibrating import Outcome, fit
from readspan.reading.calibration import Calibration
from readspan.reading.finder import Found, Span


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def overconfident(count):
    """A network whose log-odds are twice the truth, and whose every extra window misleads it."""
    rng = random.Random(0)
    for _ in range(count):
        answerable, right, windows = rng.gauss(0, 2), rng.gauss(1, 1), rng.randint(1, 20)
        has_answer = rng.random() < sigmoid(answerable - math.log(windows))
        log_answerable = math.log(sigmoid(2 * answerable))
        span = Span(0, 1, log_answerable + math.log(sigmoid(2 * right)))
        yield Outcome(
            Example("", "?", "x", (Reference("x"),) if has_answer else ()),
            Found([span], log_answerable, windows, True),
            [float(has_answer and rng.random() < sigmoid(right))],
        )


def test_fitting_recovers_the_true_probabilities():
    calibration = fit(list(overconfident(12_000)))
    assert calibration.answerable == pytest.approx((0, 0.5, 0, -1), abs=0.15)
    assert calibration.best_span == pytest.approx((0, 0, 0.5, 0), abs=0.2)
    # With true probabilities, the likelier reply is the better one.
    assert calibration.threshold == pytest.approx(0, abs=0.1)


def test_labels_that_all_have_answers_do_not_end_abstaining():
    calibration = fit([outcome for outcome in overconfident(500) if outcome.example.answers])
    assert (calibration.answerable, calibration.threshold) == (Calibration().answerable, 0)
