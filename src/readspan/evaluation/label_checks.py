"""Describe files of questions, on contexts or on folders, with every problem that they have."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from readspan.datasets.document_questions import folder_of, read_question_set
from readspan.datasets.loading import LoadOptions, load_dataset
from readspan.datasets.summaries import describe_dataset, overlap
from readspan.errors import ReadspanError
from readspan.evaluation.labelled_folder import LabelledFolder


def check_files(
    paths: Sequence[Path], options: LoadOptions, documents: Path | None
) -> tuple[list[str], int]:
    """Give the lines of a report, and the number of problems in it."""
    lines: list[str] = []
    loaded, problems = [], 0
    for path in paths:
        try:
            if folder := folder_of(path, documents, options):
                described, count = _check_questions(path, folder, options)
                lines, problems = lines + described, problems + count
                continue
            dataset = load_dataset(path, options)
        except ReadspanError as error:
            if len(paths) == 1:
                raise
            lines.append(str(error))
            problems += 1
            continue
        lines += describe_dataset(dataset)
        loaded.append(list(dataset.examples.values()))
        problems += len(dataset.problems)
    lines += filter(None, (overlap(*pair) for pair in combinations(loaded, 2)))
    return lines, problems


def _check_questions(path: Path, folder: Path, options: LoadOptions) -> tuple[list[str], int]:
    problems: list[str] = []
    questions = read_question_set(path, folder, options, problems.append)
    usable = LabelledFolder(questions).usable(problems.append, placed=True)
    answerable = sum(bool(question.answers) for question in usable)
    summary = (
        f"{path}: {len(usable) + len(problems):,} questions on {folder}: "
        f"{answerable:,} answerable, {len(usable) - answerable:,} unanswerable, "
        f"{len(problems):,} invalid."
    )
    return [summary, *problems], len(problems)
