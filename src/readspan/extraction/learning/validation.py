"""From a corrected sheet to a model that knows its fields.

Each row is held out in turn, with a few others, and filled as `extract` would fill it. The scores
and the bar for review are fitted to those fillings.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from readspan.documents.index.updating import read_entries
from readspan.extraction.asking import OneDocument
from readspan.extraction.corrected import CheckedRow
from readspan.extraction.fields import Field, Fields
from readspan.extraction.learned import SAME_F1, Choice, fill_as_learned, rank_values
from readspan.extraction.learning.weights import Case, fit_weights, with_rivals_only
from readspan.extraction.learning.whereabouts import learn_whereabouts, mentions_of
from readspan.extraction.proposals import Proposals, Weights, propose
from readspan.extraction.tallies import as_scores, count_cell, likeness
from readspan.models.manifest import LearnedField
from readspan.reader import Reader
from readspan.regression import as_rows, by_name, regress

LEAST_ROWS = 3
_FOLDS = 5
# A value is given from this score on. Choosing it by so few rows only adds noise.
_THRESHOLD = 0.4
# The bar for review is the lowest that catches this share of the errors, within these limits.
_CAUGHT, _BARS = 0.85, (0.75, 0.9)
# Held-out rows are few, so these fits keep near to taking the weights at their word.
_RIGHT, _BLANK, _PULL = {"bias": 0.0, "merit": 0.8}, {"bias": 0.0, "anything": 0.8}, 3.0


@dataclass(frozen=True)
class _Trial:
    """A held-out row's cell."""

    name: str
    field: Field
    truths: Sequence[str]
    choices: Sequence[Choice]

    def outcome(self, learned: LearnedField) -> tuple[float, Counter[str]]:
        filling = fill_as_learned(self.choices, self.field, learned, None)
        found, is_flagged = [m.text for m in filling.given], filling.score < learned.review_below
        return filling.score, count_cell(self.field, found, self.truths, is_flagged=is_flagged)


Lessons = Sequence[
    tuple[OneDocument, Sequence[str]]
]  # Documents, and a field's true values in each.


def learn_from_rows(
    rows: Sequence[CheckedRow],
    fields: Fields,
    reader: Reader,
    invalid: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> tuple[dict[str, LearnedField], dict[str, Any]]:
    """Like `learn_fields`, but name every value that is not in its document."""
    with ExitStack() as stack:
        read = [(row, stack.enter_context(closing(each))) for row, each in _read(rows, invalid)]
        for row, document in read:
            for name, truths in row.truths.items():
                for truth in (t for t in truths if not mentions_of(t, fields[name], document)):
                    invalid(
                        f"{row.place}, field {name!r}: {truth[:80]!r} is not in {row.source.name}."
                    )
        lessons = {n: [(d, row.truths[n]) for row, d in read if n in row.truths] for n in fields}
        return learn_fields(lessons, fields, reader, progress)


def learn_fields(
    lessons: Mapping[str, Lessons],
    fields: Fields,
    reader: Reader,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[dict[str, LearnedField], dict[str, Any]]:
    """Give what was learned, and its held-out scores. A field with too few rows is left out."""
    learned, trials = {}, list[_Trial]()
    for done, name in enumerate(lessons, 1):
        if len(placed := _placed(lessons[name], fields[name])) >= LEAST_ROWS:
            learned[name], own = _learn(name, fields[name], placed, reader)
            trials += own
        progress(done, len(lessons))
    learned = _with_bars(learned, trials)
    counts = {name: Counter[str]() for name in learned}
    for trial in trials:
        counts[trial.name] += trial.outcome(learned[trial.name])[1]
    return learned, as_scores(counts)


_Placed = list[tuple[OneDocument, list[str], list[Any]]]


def _read(
    rows: Sequence[CheckedRow], invalid: Callable[[str], None]
) -> list[tuple[CheckedRow, OneDocument]]:
    entries = {entry.path: entry for entry in read_entries([row.source for row in rows])}
    for row in rows:
        if not (entry := entries[row.source.path]).passages:
            invalid(f"{row.place}: its file cannot be read: {entry.problem}.")
    readable = ((row, entries[row.source.path].passages) for row in rows)
    return [(row, OneDocument(passages)) for row, passages in readable if passages]


def _placed(lessons: Lessons, field: Field) -> _Placed:
    """Find the true values in their documents. One that has none of them teaches nothing."""
    placed: _Placed = []
    for document, truths in lessons:
        found = [mention for truth in truths for mention in mentions_of(truth, field, document)]
        if found or not truths:
            placed.append((document, list(truths), found))
    return placed


def _learn(
    name: str, field: Field, placed: _Placed, reader: Reader
) -> tuple[LearnedField, list[_Trial]]:
    documents, truths, mentions = zip(*placed, strict=True)
    where = learn_whereabouts(documents, mentions)
    cases = [
        _case(document, propose(document, field, reader, where), own, field)
        for document, own in zip(documents, truths, strict=True)
    ]
    hard, trials = with_rivals_only(cases, many=field.many), []
    for fold in range(min(_FOLDS, len(cases))):
        others = [case for at, case in enumerate(hard) if at % _FOLDS != fold]
        weights = Weights(fit_weights(others, many=field.many))
        for at in range(fold, len(cases), _FOLDS):
            choices = rank_values(cases[at].proposals, weights, field)
            trials.append(_Trial(name, field, truths[at], choices))
    right = [
        (choice.evidence, _is_among(choice, trial))
        for trial in trials
        for choice in trial.choices[: 8 if field.many else 1]
    ]
    blank = [(trial.choices[0].evidence, not trial.truths) for trial in trials if trial.choices]
    fitted = fit_weights(hard, many=field.many), _fit(right, _RIGHT), _fit(blank, _BLANK)
    return LearnedField(field.type, field.many, where, *fitted, _THRESHOLD), trials


def _case(document: OneDocument, proposals: Proposals, truths: Sequence[str], field: Field) -> Case:
    def likenesses(truth: str) -> list[float]:
        compare = document.once(
            ("like", field, truth), lambda: cache(partial(likeness, field, truth=truth))
        )
        return [compare(mention.text) for mention in proposals.mentions]

    alike = np.array([*map(likenesses, truths)]).reshape(len(truths), len(proposals.mentions))
    right = [np.flatnonzero(row >= row.max(initial=SAME_F1)).tolist() for row in alike]
    # Of one value, a clipped mention is wrong. Among many, it may be part of another true one.
    least = SAME_F1 if field.many else 0.85
    wrong = set(np.flatnonzero(alike.max(axis=0, initial=0) < least).tolist()).difference(*right)
    return Case(proposals, right, sorted(wrong))


def _is_among(choice: Choice, trial: _Trial) -> bool:
    text = choice.mention.text
    return any(likeness(trial.field, text, truth) >= SAME_F1 for truth in trial.truths)


def _fit(
    rows: Sequence[tuple[dict[str, float], bool]], start: dict[str, float]
) -> dict[str, float]:
    if not rows:
        return dict(start)
    names, truths = list(start), np.array([truth for _, truth in rows], float)
    values = as_rows([evidence for evidence, _ in rows], names)
    return by_name(names, regress(values, truths, as_rows([start], names)[0], _PULL))


def _with_bars(
    learned: dict[str, LearnedField], trials: Sequence[_Trial]
) -> dict[str, LearnedField]:
    """The fields share one bar for review, since each alone has too few rows."""

    outcomes = (trial.outcome(learned[trial.name]) for trial in trials)
    wrong = [score for score, counts in outcomes if counts["errors"]]
    bar = np.quantile(wrong, _CAUGHT, method="higher") + 0.01 if wrong else 0.0
    bar = round(float(np.clip(bar, *_BARS)), 3)
    return {name: replace(each, review_below=bar) for name, each in learned.items()}
