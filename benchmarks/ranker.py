"""Leave out each of the ranker's aids in turn, and cross-validate it on held-out questions."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
from measure import print_table

from readspan import Reader
from readspan.datasets.labelled_data import read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.documents.ranking.evidence import in_order
from readspan.fitting.ranker import Trial, fit_ranker, try_questions
from readspan.fitting.situations import situations_of
from readspan.models.manifest import Ranker
from readspan.reading.calibration import chance

HELD_OUT, FOLDS = 0.12, 4
GROUPS = {
    "nothing": "",
    "the matcher's evidence": "*_share matcher_*",
    "the reader's evidence": "answerable log_answerable log_span is_runner_up *_if_short",
}


def without(trial: Trial, patterns: Sequence[str]) -> Trial:
    left = {name for p in patterns for name in trial.evidence[0] if fnmatch(name, p)}
    return replace(trial, evidence=[{n: e[n] for n in e if n not in left} for e in trial.evidence])


def cross_validated(folders: Sequence[list[Trial]]) -> list[str]:
    """Give the best guess, and the answers found at a precision of 75%."""
    replies = []
    for fold in range(FOLDS):
        fitted = [t for at, trials in enumerate(folders) if at % FOLDS != fold for t in trials]
        ranker = fit_ranker(fitted, Ranker({}, {}, {}, 0.0, ""))
        for trial in (trial for trials in folders[fold::FOLDS] for trial in trials):
            at, evidence = in_order(ranker.order, trial.texts, trial.evidence)[0]
            replies.append((chance(ranker.right, evidence), trial.truths[at], trial.is_answerable))
    _, right, answerable = np.array(sorted(replies, reverse=True)).T
    precision, total = right.cumsum() / np.arange(1, len(right) + 1), answerable.sum()
    found = right.cumsum()[precision >= 0.75].max(initial=0)
    return [f"{100 * each / total:.1f}" for each in (right.sum(), found, precision @ right)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+", help="the training folders'")
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    reader = Reader.load(arguments.model)
    sets = read_labelled(arguments.questions, Use.SCORING, LoadOptions(), None, print).sets
    held = ([each.split(HELD_OUT)[1]] for each in sets)
    folders = [list(try_questions(reader, situations_of(each, print))) for each in held]
    rows = (
        [name, *cross_validated([[without(t, left.split()) for t in f] for f in folders])]
        for name, left in GROUPS.items()
    )
    print_table(["left out", "best guess", "found at 75%", "average precision"], rows)


if __name__ == "__main__":
    main()
