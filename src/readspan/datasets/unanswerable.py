"""Material for teaching "no answer" to a model whose labels all have answers."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from readspan.datasets.examples import Example
from readspan.datasets.loading import read_examples
from readspan.text.comparing import content_stems
from readspan.text.tokens import sentence_edges, sentence_ends

# Short texts on everyday subjects, model-written and model-labelled.
_STOCK = Path(__file__).with_name("stock.jsonl")
_LEAST_TWINS = 60
_DRAWS = 8


def stock_examples(*, for_training: bool) -> list[Example]:
    """Give one half of the stock. The other half is for calibration, which needs unseen text."""
    examples = read_examples(_STOCK)
    half = list(dict.fromkeys(example.context for example in examples))[for_training::2]
    return [replace(e, article=f"stock {e.article}") for e in examples if e.context in half]


def unanswerable_twins(examples: Sequence[Example]) -> list[Example]:
    """Make unanswerable examples by giving each question a context that lacks its answer.

    That is another article, a stock text, or its own context with the answer's sentence cut out.
    """
    rng, stock = random.Random(0), stock_examples(for_training=False)
    answerable = [example for example in examples if example.spans]

    @cache
    def sentences(context: str) -> list[set[str]]:
        edges = [0, *sentence_ends(context, 0, len(context)), len(context)]
        return [content_stems(context[start:end]) for start, end in pairwise(edges)]

    def foreign(example: Example, others: Sequence[Example]) -> str:
        """Draw another article's context that shares too little with the question to answer it."""
        asked = content_stems(example.question)

        def likeness(context: str) -> int:
            return max(len(asked & sentence) for sentence in sentences(context))

        most = likeness(example.context) / 2
        for other in rng.choices(others, k=_DRAWS):
            if other.article != example.article and likeness(other.context) < most:
                return other.context
        return ""

    twins = []
    # A small set gets each kind of twin for each question, and a large one a kind in turn.
    every = 1 if len(answerable) < _LEAST_TWINS else 3
    for number, example in enumerate(answerable):
        for kind in range(number % every, 3, every):
            context = foreign(example, (examples, stock)[kind]) if kind < 2 else _cut(example)
            if context.strip():
                twins.append(replace(example, context=context, answers=()))
    return twins


def _cut(example: Example) -> str:
    first, last = sentence_edges(example.context, *example.spans[0])
    rest = example.context[:first] + example.context[last:]
    return "" if any(answer.text in rest for answer in example.references) else rest
