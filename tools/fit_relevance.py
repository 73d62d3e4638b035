"""Fit the weights in `readspan.documents.relevance`, on collections of many sizes made from dev.

Usage: python tools/fit_relevance.py DEV TRAIN

TRAIN supplies only unrelated paragraphs, to make the largest collections.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from readspan import Reader
from readspan.datasets.examples import Example
from readspan.datasets.loading import read_examples
from readspan.documents.index import Entry, Index
from readspan.documents.indexing import passages_of
from readspan.documents.relevance import relevance
from readspan.documents.search import read_passages
from readspan.scoring.metrics import is_right

# For each size of collection. A third as many again are asked about what it does not hold.
QUESTIONS = 1_000


def collections(
    dev: Sequence[Example], unrelated: Sequence[str]
) -> Iterator[tuple[list[str], list[Example]]]:
    """Yield paragraphs with their questions: a few, an article, half of dev, and far more."""
    chance = random.Random(0)
    articles = sorted({example.article for example in dev})

    def collection(paragraphs: list[str], count: int) -> tuple[list[str], list[Example]]:
        held = set(paragraphs)
        own = [example for example in dev if example.context in held]
        subjects = {example.article for example in own}
        others = [example for example in dev if example.article not in subjects]
        count = min(count, len(own))
        return paragraphs, chance.sample(own, count) + chance.sample(others, count // 3)

    def paragraphs_of(names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(example.context for example in dev if example.article in names))

    for article in articles:
        paragraphs = paragraphs_of([article])
        for size in (2, 4, 10):
            yield collection(chance.sample(paragraphs, size), QUESTIONS // (3 * len(articles)))
        yield collection(paragraphs, QUESTIONS // len(articles))
    for half in (articles[::2], articles[1::2]):
        yield collection(paragraphs_of(half), QUESTIONS // 2)
        yield collection([*paragraphs_of(half), *unrelated], QUESTIONS // 2)


def observe(dev: Sequence[Example], unrelated: Sequence[str]) -> NDArray[np.float64]:
    """Give a row for each passage read: whether its span is right, its score, its evidence."""
    reader, rows = Reader.load(), []
    for paragraphs, examples in collections(dev, unrelated):
        index, cut = Index(), [passages_of(text.encode(), "plain")[1] for text in paragraphs]
        index.change([Entry(str(number), "", "", some) for number, some in enumerate(cut)])
        for example in examples:
            reading = read_passages(reader, index, sum(map(len, cut)), example.question)
            for (span,), evidence in zip(reading.spans, reading.evidence, strict=True):
                rows.append([is_right(span.text, example), span.score, *evidence])
    return np.array(rows)


def fit(rows: NDArray[np.float64]) -> list[float]:
    """Maximise the likelihood of score times relevance by Fisher scoring, with a weak prior."""
    truths, scores, evidence = rows[:, 0], rows[:, 1], rows[:, 2:]
    weights = np.zeros(evidence.shape[1])
    for _ in range(200):
        chances = np.array(relevance(evidence, weights.tolist()))
        right = scores * chances
        gradient = evidence.T @ ((truths - right) * (1 - chances) / (1 - right)) - 0.1 * weights
        curvature = (evidence.T * right * (1 - chances) ** 2 / (1 - right)) @ evidence
        weights += 0.3 * np.linalg.solve(curvature + 0.1 * np.eye(len(weights)), gradient)
    return [round(float(weight), 3) for weight in weights]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path)
    parser.add_argument("train", type=Path)
    arguments = parser.parse_args()
    others = list(dict.fromkeys(example.context for example in read_examples(arguments.train)))
    print("WEIGHTS =", tuple(fit(observe(read_examples(arguments.dev), others))))
