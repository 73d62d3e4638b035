"""What a run is asked to do, and the examples that it does it with."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path

from readspan.datasets.examples import Example, hold_out
from readspan.datasets.labelled_data import LabelledData, check_documents_used, read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.datasets.summaries import overlap
from readspan.errors import ReadspanError
from readspan.models.manifest import Model
from readspan.text.tokens import find_tokens
from readspan.training.recipe import Recipe
from readspan.training.schedule import Budget


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    train: Sequence[Path]
    out: Path
    dev: Sequence[Path] = ()
    vectors: Path | None = None
    budget: Budget | None = None  # Without one, the recipe's epochs.
    options: LoadOptions = field(default_factory=LoadOptions)
    documents: Path | None = None  # The folder of the questions that have no contexts.

    def budget_for(self, items: int) -> Budget:
        return self.budget or Budget(math.ceil(self.recipe.epochs * items / self.recipe.batch_size))

    def open_parent(self) -> Model | None:
        name = self.recipe.start_from
        if not name:
            return None
        if self.vectors:
            raise ReadspanError(f"{name} keeps its own vectors: drop --vectors.")
        parent = Model.open(name)
        if parent.pretrained:
            raise ReadspanError(f"{name} is a Hugging Face model. --from takes readspan's own.")
        if len(parent.networks) > 1:
            raise ReadspanError(f"{name} is an ensemble. --from takes a single network.")
        if parent.networks[0].weights is None:
            raise ReadspanError(f"{name} has only a graph to answer with, and no weights to train.")
        return parent

    def read_data(self, notify: Callable[[str], None]) -> tuple[LabelledData, LabelledData]:
        """Give the labels to train on, and those to fit and score on.

        Of each kind, some are held out unless `dev` is of that kind.
        """
        settings = self.options, self.documents, notify
        train = read_labelled(self.train, Use.TRAINING, *settings)
        dev = read_labelled(self.dev, Use.SCORING, *settings)
        check_documents_used(self.documents, train, dev)
        if dev.examples:
            if warning := overlap(train.examples, dev.examples):
                notify(warning)
        elif train.examples:
            kept, held = hold_out(train.examples, self.recipe.held_out, self.recipe.seed)
            train, dev = replace(train, examples=kept), replace(dev, examples=held)
            if held[0].context == kept[0].context:
                notify(
                    "There is only one context, so the scores are for new questions on seen text."
                )
        if not dev.sets or self.recipe.holds_out_folders:
            halves = [each.split(self.recipe.held_out) for each in train.sets]
            if any(not kept.questions for kept, _ in halves):
                raise ReadspanError(
                    "With only one question there is nothing to hold out. Label more."
                )
            train = replace(train, sets=[kept for kept, _ in halves])
            dev = replace(dev, sets=[*(held for _, held in halves), *dev.sets])
        return train, dev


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
    if examples and not kept:
        raise ReadspanError(
            "Every example is longer than the recipe trains on. "
            "Pass --set longest_context=0 --set longest_question=0."
        )
    return kept
