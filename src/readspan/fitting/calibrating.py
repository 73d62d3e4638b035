"""Fit a model's calibration and its no-answer threshold on labelled questions."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from readspan.datasets.examples import Example
from readspan.datasets.unanswerable import unanswerable_twins
from readspan.evaluation.metrics import f1, official_scores
from readspan.models.manifest import Model
from readspan.models.opening import OpenModel
from readspan.parallel.threads import map_in_order
from readspan.reading.calibration import Abstention, Calibration, Evidence, evidence
from readspan.reading.finder import Finder, Found
from readspan.regression import Array, regress
from readspan.text.blocks import Context
from readspan.text.comparing import RIGHT_F1

# A wrong answer costs a person more than none. So the threshold is raised for as long as that
# loses under this much F1.
CAUTION, _MOST_RAISED = 0.003, 0.15
_SPANS_FITTED = 3
# Below this share of unanswerable questions, some are made, to fit when to abstain.
_FEW_UNANSWERABLE = 0.1
# One question in this many is also asked inside other articles' text, of up to this length.
_PADDED_EVERY, _MOST_PADDED = 6, 400
_PADDING_CHARACTERS = 12_000
# The pull towards the network's own probabilities, which steadies a fit on few questions.
_PRIOR_STRENGTH = 2.0


@dataclass(frozen=True)
class Outcome:
    """What a finder made of one labelled question."""

    example: Example
    found: Found
    f1s: list[float]  # of each span

    @classmethod
    def of(cls, example: Example, found: Found) -> "Outcome":
        texts = (example.context[span.start : span.end] for span in found.spans)
        return cls(example, found, [f1(text, example) for text in texts])

    def reply(self, calibration: Calibration) -> str:
        best, (scores, no_answer) = self.found.spans[0], calibration.apply(self.found)
        rule = Abstention(calibration.threshold)
        is_answered = rule.gives(scores[0], no_answer, self.found.beats_null)
        return self.example.context[best.start : best.end] if is_answered else ""


def observe(
    finder: Finder, examples: Sequence[Example], top_k: int = _SPANS_FITTED
) -> list[Outcome]:
    """Read the examples, leaving out those whose context has no words."""

    def outcome(example: Example) -> Outcome:
        return Outcome.of(example, finder.find(example.question, Context(example.context), top_k))

    outcomes = map_in_order(outcome, examples, lambda example: len(example.context))
    return [outcome for outcome in outcomes if outcome.f1s]


def replies(
    examples: Sequence[Example], outcomes: Sequence[Outcome], calibration: Calibration
) -> dict[str, str]:
    """Give each example's answer by its id, as a reader with this calibration would."""
    given = {outcome.example.id: outcome.reply(calibration) for outcome in outcomes}
    return {example.id: given.get(example.id, "") for example in examples}


def calibrated(opened: OpenModel, dev: Sequence[Example], slack: float = 0) -> Model:
    """Give the model its calibration and threshold, and its scores on the first file of dev.

    Some examples are also padded to several windows, so that long contexts count too.
    """
    has_few = sum(not e.references for e in dev) < _FEW_UNANSWERABLE * len(dev)
    twins = unanswerable_twins(dev) if has_few else []
    padded = _padded([*dev, *twins], every=max(_PADDED_EVERY, len(dev) // _MOST_PADDED))
    outcomes = observe(opened.finder, dev)
    calibration = fit(
        [*outcomes, *observe(opened.finder, twins)],
        observe(opened.finder, padded),
        fits_threshold=opened.model.calibration.threshold is not None,
        slack=slack,
    )
    source = dev[0].source
    first = [example for example in dev if example.source == source]
    predictions = replies(first, [o for o in outcomes if o.example.source == source], calibration)
    scores = {"data": Path(source).name, **official_scores(first, predictions)}
    return replace(opened.model, calibration=calibration, scores=scores)


def fit(
    outcomes: Sequence[Outcome],
    padded: Sequence[Outcome] = (),
    *,
    fits_threshold: bool = True,
    slack: float = 0,
) -> Calibration:
    """Fit the three logistic models on both lists, and the threshold on `outcomes` alone."""
    every, plain = [*outcomes, *padded], Calibration(threshold=0.0 if fits_threshold else None)
    answerable = [outcome for outcome in every if outcome.example.references]
    spans = [
        (rank, evidence(outcome.found, span), score >= RIGHT_F1)
        for outcome in answerable
        for rank, (span, score) in enumerate(zip(outcome.found.spans, outcome.f1s, strict=True))
    ]
    calibration = replace(
        plain,
        best_span=_regress([row[1:] for row in spans if row[0] == 0], plain.best_span),
        other_span=_regress([row[1:] for row in spans if row[0] > 0], plain.other_span),
    )
    if len(answerable) in (0, len(every)):
        # Labels of one kind say nothing of when to abstain, and must not teach "never" or "always".
        return calibration
    rows = [(evidence(o.found, o.found.spans[0]), bool(o.example.references)) for o in every]
    calibration = replace(calibration, answerable=_regress(rows, plain.answerable))
    if not fits_threshold:
        return calibration
    return replace(calibration, threshold=best_threshold(*_gains(calibration, outcomes), slack))


def _padded(examples: Sequence[Example], every: int) -> list[Example]:
    """Put some contexts among other articles' text, always the same way."""
    rng = random.Random(0)
    article_of = {example.context: example.article for example in examples}
    contexts = list(article_of)
    padded = []
    for example in examples[::every]:
        parts, room = [example.context], rng.uniform(0.1, 1) * _PADDING_CHARACTERS
        for other in rng.sample(contexts, min(len(contexts), 40)):
            if article_of[other] != example.article and len(other) <= room:
                parts.insert(rng.randint(0, len(parts)), other)
                room -= len(other)
        if len(parts) > 1:
            padded.append(replace(example, context="\n\n".join(parts)))
    return padded


def _regress(rows: Sequence[tuple[Evidence, bool]], prior: Evidence) -> Evidence:
    values = np.array([row[0] for row in rows]).reshape(-1, len(prior))
    truths = np.array([row[1] for row in rows], float)
    weights = regress(values, truths, np.array(prior), _PRIOR_STRENGTH)
    bias, answerable, span, windows = weights.round(6).tolist()
    return bias, answerable, span, windows


def _gains(calibration: Calibration, outcomes: Sequence[Outcome]) -> tuple[Array, Array]:
    """Give each best span's margin over no answer, and the F1 that giving it gains."""
    applied = [calibration.apply(outcome.found) for outcome in outcomes]
    margins = np.array([scores[0] - no_answer for scores, no_answer in applied])
    gains = np.array([outcome.f1s[0] - f1("", outcome.example) for outcome in outcomes])
    # Each file counts the same, so that a large one does not set the threshold for the others.
    sizes = Counter(outcome.example.source for outcome in outcomes)
    weights = np.array([1 / sizes[outcome.example.source] for outcome in outcomes])
    return margins, gains * weights / weights.mean()


def best_threshold(margins: Array, gains: Array, slack: float) -> float:
    """Find where answering gains most, smoothed so that one lucky question cannot set it.

    With `slack`, take the highest threshold whose mean gain is within that of the best.
    """
    thresholds = sorted((step / 100 for step in range(-95, 96)), key=abs)
    means = {at: float((gains * np.tanh((margins - at) / 0.08)).mean()) / 2 for at in thresholds}
    best = max(thresholds, key=means.__getitem__)
    # On a few labels, every threshold up to the lowest right answer would look as good.
    near = (
        at for at in thresholds if at <= best + _MOST_RAISED and means[at] > means[best] - slack
    )
    return max(near, default=best)
