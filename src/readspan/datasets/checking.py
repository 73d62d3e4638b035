"""Describe data files, with every problem that they have."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path

from readspan.datasets.examples import Example
from readspan.datasets.loading import Dataset, LoadOptions, load_dataset
from readspan.errors import ReadspanError


def check_files(paths: Sequence[Path], options: LoadOptions) -> tuple[list[str], int]:
    """Give the lines of a report, and the number of problems in it."""
    lines: list[str] = []
    loaded, problems = [], 0
    for path in paths:
        try:
            dataset = load_dataset(path, options)
        except ReadspanError as error:
            if len(paths) == 1:
                raise
            lines.append(str(error))
            problems += 1
            continue
        lines += _describe(dataset)
        loaded.append(list(dataset.examples.values()))
        problems += len(dataset.problems)
    lines += filter(None, (overlap(*pair) for pair in combinations(loaded, 2)))
    return lines, problems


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


def _describe(dataset: Dataset) -> Iterator[str]:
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
