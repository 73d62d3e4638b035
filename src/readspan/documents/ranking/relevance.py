"""The default for a model without a ranker: its own score, times the chance that the passage is
the one that the question is about.
"""

import math
from collections.abc import Sequence

from readspan.documents.ranking.candidates import Candidate
from readspan.documents.ranking.scores import Scored
from readspan.reading.calibration import Calibration, logistic
from readspan.text.stems import content_stems

# A logistic model over `evidence` below, fitted to SQuAD's questions on folders of its paragraphs.
_WEIGHTS = (
    -0.083,
    -0.432,
    -0.762,
    -1.177,
    1.502,
    0.388,
    -0.216,
    -0.547,
    0.277,
    2.502,
    0.273,
    0.732,
)


def score_by_relevance(
    calibration: Calibration, question: str, candidates: Sequence[Candidate], size: int
) -> list[Scored]:
    """`size` counts the collection's passages. One passage is a context like any other."""
    asked = content_stems(question)

    def share(text: str) -> float:
        return len(asked & content_stems(text)) / len(asked) if asked else 1.0

    best = {id(c.hit): c for c in reversed(candidates)}
    shares = {key: share(first.context.text) for key, first in best.items()}
    strengths = [first.hit.strength for first in best.values()]
    scored = []
    for candidate in candidates:
        first, in_passage = best[id(candidate.hit)], shares[id(candidate.hit)]
        scores, no_answer = calibration.apply(candidate.found)
        strength, breadth = first.hit.strength, math.log(max(size, 1))
        score = min(max(scores[0], 1e-4), 1 - 1e-4)
        evidence = (
            1.0,
            breadth,
            # BM25's values collapse on a tiny index, so they count only as a rank and a ratio.
            math.log(1 + sum(other > strength for other in strengths)),
            1 - strength / max(strengths) if max(strengths) else 0.0,
            in_passage,
            max(shares.values()) - in_passage,
            in_passage * breadth,
            math.log1p(in_passage * len(asked)),
            math.log1p(in_passage * len(asked)) * breadth,
            share(first.context.text[slice(*first.sentence)]),
            math.log(score / (1 - score)),
            no_answer,
        )
        relevance = logistic(_WEIGHTS, evidence) if size > 1 else 1.0
        no_answer = 1 - relevance * (1 - no_answer) if size > 1 else no_answer
        beats_null = candidate.found.beats_null and relevance >= 0.5
        scored.append(Scored(candidate, relevance * scores[candidate.rank], no_answer, beats_null))
    return sorted(scored, key=lambda each: -each.score)
