"""Fit the weights with which a cascade joins its two finders' opinions."""

from collections.abc import Sequence
from dataclasses import replace

from readspan.datasets.examples import Example
from readspan.evaluation.metrics import is_right
from readspan.parallel.threads import map_in_order
from readspan.reading.cascade import CascadeFinder, Judge, Opinions
from readspan.regression import regress_named
from readspan.text.blocks import Context

_SPANS_FITTED = 3


def fit_judge(finder: CascadeFinder, examples: Sequence[Example]) -> Judge:
    def opinions_of(example: Example) -> Opinions | None:
        context = Context(example.context)
        quick = finder.first_opinion(example.question, context, 1)
        return finder.second_opinion(example.question, context, quick, _SPANS_FITTED)

    heard = map_in_order(opinions_of, examples, lambda example: len(example.context))
    pairs = [(example, each) for example, each in zip(examples, heard, strict=True) if each]
    answerable = [(o.evidence(o.slow.spans[0]), bool(e.references)) for e, o in pairs]
    right = [
        (o.evidence(span), is_right(e.context[span.start : span.end], e))
        for e, o in pairs
        if e.references
        for span in o.slow.spans
    ]
    return replace(
        finder.judge,
        answerable=regress_named(answerable, finder.judge.answerable),
        right=regress_named(right, finder.judge.right),
    )
