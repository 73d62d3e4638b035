"""Fit a model's ranker on questions that were asked of folders, and that it did not train on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from readspan.datasets.document_questions import QuestionSet
from readspan.documents.evaluation import is_right
from readspan.documents.labelled import LabelledFolder
from readspan.documents.ranking.evidence import describe
from readspan.documents.ranking.scores import Evidence, chance, in_order
from readspan.documents.search import read_candidates
from readspan.fitting.calibrating import best_threshold
from readspan.fitting.logistic import Array, regress, regress_choice
from readspan.models.manifest import Ranker
from readspan.reading.finder import Finder

# The pull towards the weights that it starts from, which steadies a fit on few questions.
_PRIOR_STRENGTH = 1.0
_CANDIDATES_FITTED = 2
# A wrong answer costs this much of what a right one gains.
_COST_OF_WRONG = 0.75


@dataclass(frozen=True)
class Trial:
    """What a finder made of one labelled question."""

    texts: list[str]
    evidence: Sequence[Evidence]
    truths: list[bool]
    is_answerable: bool


def try_questions(
    finder: Finder, sets: Iterable[QuestionSet], invalid: Callable[[str], None]
) -> Iterator[Trial]:
    for questions in sets:
        folder = LabelledFolder(questions)
        for asked in folder.usable(invalid, placed=False):
            index = folder.index_for(asked)
            if candidates := read_candidates(finder, index, asked.question):
                texts = [candidate.text for candidate in candidates]
                evidence = describe(asked.question, candidates, index, index.size())
                truths = [is_right(text, asked) for text in texts]
                yield Trial(texts, evidence, truths, bool(asked.answers))


def fit_ranker(trials: Sequence[Trial], start: Ranker) -> Ranker:
    """Fit the order first, and then the two chances of the candidates that it puts on top."""
    names = list(trials[0].evidence[0])
    lists = [
        (_values(t.evidence, names), np.array(t.truths, float)) for t in trials if any(t.truths)
    ]
    order = _named(names, regress_choice(lists, _values([start.order], names)[0], _PRIOR_STRENGTH))

    tops = [in_order(order, t.texts, t.evidence)[:_CANDIDATES_FITTED] for t in trials]
    pairs = list(zip(trials, tops, strict=True))
    right = _regress([(e, t.truths[at]) for t, top in pairs for at, e in top], start.right)
    answerable = _regress([(top[0][1], t.is_answerable) for t, top in pairs], start.answerable)

    scores = np.array([chance(right, top[0][1]) for top in tops])
    no_answers = np.minimum([1 - chance(answerable, top[0][1]) for top in tops], 1 - scores)
    gains = np.array([1.0 if t.truths[top[0][0]] else -_COST_OF_WRONG for t, top in pairs])
    return Ranker(order, right, answerable, best_threshold(scores - no_answers, gains))


def _regress(rows: Sequence[tuple[Evidence, bool]], start: Mapping[str, float]) -> dict[str, float]:
    names, truths = list(rows[0][0]), np.array([truth for _, truth in rows], float)
    if truths.min() == truths.max():  # Labels of one kind must not teach "never" or "always".
        return dict(start)
    values, prior = _values([row for row, _ in rows], names), _values([start], names)[0]
    return _named(names, regress(values, truths, prior, _PRIOR_STRENGTH))


def _values(rows: Sequence[Evidence], names: Sequence[str]) -> Array:
    return np.array([[row.get(name, 0.0) for name in names] for row in rows])


def _named(names: Sequence[str], weights: Array) -> dict[str, float]:
    return {name: w for name, w in zip(names, weights.round(4).tolist(), strict=True) if w}
