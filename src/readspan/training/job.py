"""What a run is asked to do, and the examples that it does it with."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from readspan.datasets.checking import overlap
from readspan.datasets.examples import Example, hold_out
from readspan.datasets.loading import LoadOptions, Use, read_examples
from readspan.datasets.unanswerable import stock_examples
from readspan.errors import ReadspanError
from readspan.reading.model import Model
from readspan.text.tokens import find_tokens
from readspan.training.recipe import Recipe
from readspan.training.schedule import Budget


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    train: Path
    out: Path
    dev: Path | None = None
    vectors: Path | None = None
    budget: Budget | None = None  # Without one, the recipe's epochs.
    options: LoadOptions = field(default_factory=LoadOptions)

    def open_parent(self) -> Model | None:
        name = self.recipe.start_from
        if not name:
            return None
        if self.vectors:
            raise ReadspanError(f"{name} keeps its own vectors: drop --vectors.")
        parent = Model.open(name)
        if len(parent.networks) > 1:
            raise ReadspanError(f"{name} is an ensemble. --from takes a single network.")
        if parent.networks[0].weights is None:
            raise ReadspanError(f"{name} has only a graph to answer with, and no weights to train.")
        return parent

    def read_data(self, notify: Callable[[str], None]) -> tuple[list[Example], list[Example]]:
        """Give the training examples and the dev ones."""
        examples = read_examples(self.train, Use.TRAINING, self.options, notify)
        if self.dev:
            dev = read_examples(self.dev, Use.SCORING, self.options, notify)
            if warning := overlap(examples, dev):
                notify(warning)
            return examples, dev
        examples, dev = hold_out(examples, self.recipe.held_out, self.recipe.seed)
        if dev[0].context == examples[0].context:
            notify("There is only one context, so the scores are for new questions on seen text.")
        return examples, dev


def within_limits(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    """Leave out the examples that are too long to train on. Dev never goes through this."""

    @cache
    def fits(text: str, limit: int) -> bool:
        return not limit or next(islice(find_tokens(text), limit, None), None) is None

    kept = [
        example
        for example in examples
        if fits(example.context, recipe.longest_context)
        and fits(example.question, recipe.longest_question)
    ]
    if not kept:
        raise ReadspanError(
            "Every example is longer than the recipe trains on. "
            "Pass --set longest_context=0 --set longest_question=0."
        )
    return kept


def with_stock(examples: Sequence[Example], share: float) -> list[Example]:
    """Add stock texts: whatever the labels are about, these are something else to ask them of."""
    stock = stock_examples(for_training=True) if share else []
    return [*examples, *islice(cycle(stock), math.ceil(share * len(examples)))]
