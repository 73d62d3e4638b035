"""Describe a data set, and what it shares with another."""

from collections.abc import Iterable, Iterator, Sequence

from readspan.datasets.examples import Example
from readspan.datasets.loading import Dataset


def overlap(one: Sequence[Example], other: Sequence[Example]) -> str | None:
    """Warn of contexts that two files share, whatever their letter case and spacing."""
    if shared := _contexts(one) & _contexts(other):
        return (
            f"Warning: {one[0].source} and {other[0].source} share contexts ({len(shared):,}). "
            "A model trained on one will score too well on the other."
        )
    return None


def _contexts(examples: Iterable[Example]) -> set[str]:
    return {" ".join(text.lower().split()) for text in {example.context for example in examples}}


def describe_dataset(dataset: Dataset) -> Iterator[str]:
    examples, invalid = dataset.examples.values(), {problem.id for problem in dataset.problems}
    answers = [example.answers for example in examples if example.id not in invalid]
    yield (
        f"{dataset.path}: {len(answers) + len(dataset.problems):,} questions on "
        f"{len({example.context for example in examples}):,} contexts: "
        f"{sum(map(bool, answers)):,} answerable, {answers.count(()):,} unanswerable, "
        f"{answers.count(None):,} unlabelled, {len(dataset.problems):,} invalid."
    )
    if remarks := dataset.remarks():
        yield f"{dataset.path}: {'; '.join(remarks)}."
    yield from (problem.message for problem in dataset.problems)
