"""Fit a model's ranker on questions that were asked of folders, and that it did not train on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from readspan.documents.answering import Query, weigh_candidates
from readspan.documents.ranking.evidence import Evidence, in_order
from readspan.evaluation.folders import is_right
from readspan.fitting.calibrating import CAUTION, best_threshold
from readspan.fitting.situations import Situation
from readspan.models.manifest import Ranker
from readspan.reader import Reader
from readspan.reading.calibration import chance
from readspan.regression import (
    PRIOR_STRENGTH,
    as_rows,
    by_name,
    names_in,
    regress_choice,
    regress_named,
)

_CANDIDATES_FITTED = 2


@dataclass(frozen=True)
class Trial:
    """One labelled question's candidates, with the evidence on each and whether it is right."""

    texts: list[str]
    evidence: Sequence[Evidence]
    truths: list[bool]
    is_answerable: bool


def try_questions(reader: Reader, situations: Iterable[Situation]) -> Iterator[Trial]:
    for situation in situations:
        asked = situation.question
        candidates, evidence = weigh_candidates(reader, situation.index, Query(asked.question))
        if candidates:
            texts = [candidate.text for candidate in candidates]
            truths = [is_right(text, asked) for text in texts]
            yield Trial(texts, evidence, truths, bool(asked.answers))


def fit_ranker(trials: Sequence[Trial], start: Ranker) -> Ranker:
    """Fit the candidates' order, then P(right) and P(answerable) for the top ones."""
    names = names_in([*(each for trial in trials for each in trial.evidence), start.order])
    lists = [
        (as_rows(t.evidence, names), np.array(t.truths, float)) for t in trials if any(t.truths)
    ]
    order = by_name(names, regress_choice(lists, as_rows([start.order], names)[0], PRIOR_STRENGTH))

    tops = [in_order(order, t.texts, t.evidence)[:_CANDIDATES_FITTED] for t in trials]
    pairs = list(zip(trials, tops, strict=True))
    right = regress_named([(e, t.truths[at]) for t, top in pairs for at, e in top], start.right)
    answerable = regress_named([(top[0][1], t.is_answerable) for t, top in pairs], start.answerable)

    scores = np.array([chance(right, top[0][1]) for top in tops])
    no_answers = np.minimum([1 - chance(answerable, top[0][1]) for top in tops], 1 - scores)
    gains = np.array([1.0 if t.truths[top[0][0]] else -1.0 for t, top in pairs])
    threshold = best_threshold(scores - no_answers, gains, CAUTION)
    return Ranker(order, right, answerable, threshold, start.matcher)
