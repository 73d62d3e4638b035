"""From a corrected sheet to a model that knows its fields.

Scores are calibrated by cross-validation: each fifth of the rows is filled by what the rest teach.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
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
from readspan.extraction.tallies import as_scores, count_cell, count_right, likeness
from readspan.models.manifest import LearnedField
from readspan.reader import Reader
from readspan.regression import regress

LEAST_ROWS = 3
_FOLDS = 5
# A value is given from this score on. It is fixed, as so few rows would only add noise to it.
_THRESHOLD = 0.4
_REVIEW_BELOW = 0.85
# Held-out rows are few, so the calibration is pulled towards this slope. With n rows the slope is
# at most n / (n + _FEW), since a few rows can all come out right by luck.
_SLOPE, _PULL, _FEW = 0.8, 3.0, 4


# Documents, each with a field's true values in it.
Lessons = Sequence[tuple[OneDocument, Sequence[str]]]


def learn_from_rows(
    rows: Sequence[CheckedRow],
    fields: Fields,
    reader: Reader,
    invalid: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> tuple[dict[str, LearnedField], dict[str, Any]]:
    """Give what was learned of each field, and its held-out scores."""
    entries = {entry.path: entry for entry in read_entries([row.source for row in rows])}
    lessons: dict[str, list[tuple[OneDocument, list[str]]]] = {name: [] for name in fields}
    learned, counts = {}, {}
    with ExitStack() as stack:
        for row in rows:
            if not (entry := entries[row.source.path]).passages:
                invalid(f"{row.place}: its file cannot be read: {entry.problem}.")
                continue
            document = stack.enter_context(closing(OneDocument(entry.passages)))
            for name, truths in row.truths.items():
                lessons[name].append((document, truths))
                for truth in (t for t in truths if not mentions_of(t, fields[name], document)):
                    invalid(
                        f"{row.place}, field {name!r}: {truth[:80]!r} is not in {row.source.name}."
                    )
        for done, name in enumerate(fields, 1):
            if result := learn_field(lessons[name], fields[name], reader):
                learned[name], counts[name] = result
            progress(done, len(fields))
    return learned, as_scores(counts)


def learn_field(
    lessons: Lessons, field: Field, reader: Reader
) -> tuple[LearnedField, Counter[str]] | None:
    """Give what was learned, and the counts of its held-out cells. With too few rows, give None."""
    placed = [
        (document, truths, found)
        for document, truths in lessons
        for found in [[m for truth in truths for m in mentions_of(truth, field, document)]]
        if found or not truths  # A value that is not in its document teaches nothing.
    ]
    if len(placed) < LEAST_ROWS:
        return None
    where = learn_whereabouts([each[0] for each in placed], [each[2] for each in placed])
    cases = [_case(d, propose(d, field, reader, where), truths, field) for d, truths, _ in placed]
    hard, trials = with_rivals_only(cases, many=field.many), []
    for fold in range(min(_FOLDS, len(cases))):
        others = [case for at, case in enumerate(hard) if at % _FOLDS != fold]
        weights = Weights(fit_weights(others, many=field.many))
        for at in range(fold, len(cases), _FOLDS):
            trials.append((placed[at][1], rank_values(cases[at].proposals, weights, field)))
    right = [
        (choice, count_right(field, [choice.mention.text], truths) > 0)
        for truths, choices in trials
        for choice in choices[: 8 if field.many else 1]
    ]
    blank = [(choices[0], not truths) for truths, choices in trials if choices]
    steepest = len(cases) / (len(cases) + _FEW)
    fits = _calibrate(right, "merit", steepest), _calibrate(blank, "anything", steepest)
    named = fit_weights(hard, many=field.many)
    learned = LearnedField(field.type, field.many, where, named, *fits, _THRESHOLD, _REVIEW_BELOW)
    counts = Counter[str]()
    for truths, choices in trials:
        filling = fill_as_learned(choices, field, learned, None)
        found = [mention.text for mention in filling.given]
        counts += count_cell(field, found, truths, is_flagged=filling.score < _REVIEW_BELOW)
    return learned, counts


def _case(document: OneDocument, proposals: Proposals, truths: Sequence[str], field: Field) -> Case:
    def likenesses(truth: str) -> list[float]:
        compare = document.once(
            ("like", field, truth), lambda: cache(partial(likeness, field, truth=truth))
        )
        return [compare(mention.text) for mention in proposals.mentions]

    alike = np.array([*map(likenesses, truths)]).reshape(len(truths), len(proposals.mentions))
    right = [np.flatnonzero(row >= row.max(initial=SAME_F1)).tolist() for row in alike]
    # Part of a single value is wrong. With `many`, it may be part of another true value.
    least = SAME_F1 if field.many else 0.85
    wrong = set(np.flatnonzero(alike.max(axis=0, initial=0) < least).tolist()).difference(*right)
    return Case(proposals, right, sorted(wrong))


def _calibrate(rows: Sequence[tuple[Choice, bool]], name: str, steepest: float) -> dict[str, float]:
    """Fit a logistic curve from this piece of the choices' evidence to what was true."""
    values = np.array([[1.0, choice.evidence[name]] for choice, _ in rows]).reshape(-1, 2)
    truths = np.array([truth for _, truth in rows], float)
    bias, slope = regress(values, truths, np.array([0.0, _SLOPE]), _PULL).tolist()
    return {"bias": round(bias, 4), name: round(min(slope, steepest), 4)}
