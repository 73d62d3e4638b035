"""The chance that a retrieved passage is the one that the question is about.

A reader's score takes for granted that its context is on the subject. Among many passages, some
that are not will seem to answer. So each score is multiplied by this chance, which falls as the
collection grows unless the passage holds what was asked. More passages never raise a score.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from readspan.documents.index import Hit
from readspan.reading.answer import Answer
from readspan.text.stems import content_stems

# A logistic model over `describe`, fitted by tools/fit_relevance.py.
WEIGHTS = (-0.083, -0.432, -0.762, -1.177, 1.502, 0.388, -0.216, -0.547, 0.277, 2.502, 0.273, 0.732)


def describe(
    question: str, found: Sequence[tuple[Hit, Answer, str]], size: int
) -> NDArray[np.float64]:
    """Describe each passage, with its best span and that span's sentence, as a row."""
    asked = content_stems(question)

    def share(text: str) -> float:
        return len(asked & content_stems(text)) / len(asked) if asked else 1.0

    shares = [share(hit.passage.text) for hit, _, _ in found]
    strongest = max((hit.strength for hit, _, _ in found), default=0.0)
    breadth = math.log(max(size, 1))
    rows = []
    for (hit, span, sentence), in_passage in zip(found, shares, strict=True):
        # BM25's values collapse on a tiny index, so they count only as a rank and a ratio.
        rank = 1 + sum(other.strength > hit.strength for other, _, _ in found)
        score = min(max(span.score, 1e-4), 1 - 1e-4)
        rows.append(
            [
                1.0,
                breadth,
                math.log(rank),
                1 - hit.strength / strongest if strongest else 0.0,
                in_passage,
                max(shares) - in_passage,
                in_passage * breadth,
                math.log1p(in_passage * len(asked)),
                math.log1p(in_passage * len(asked)) * breadth,
                share(sentence),
                math.log(score / (1 - score)),
                span.no_answer_probability,
            ]
        )
    return np.array(rows).reshape(-1, len(WEIGHTS))


def relevance(evidence: NDArray[np.float64], weights: Sequence[float] = WEIGHTS) -> list[float]:
    return list(map(float, (1 + np.tanh(evidence @ np.array(weights) / 2)) / 2))
