"""Give each candidate the probability that it is right, by a model's ranker."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations

import numpy as np

from readspan.documents.ranking.candidates import Mention
from readspan.models.manifest import Ranker
from readspan.reading.calibration import chance, log_odds, weighed
from readspan.text.agreement import RIGHT_F1, compared_words, words_f1

Evidence = Mapping[str, float]
# Only the likeliest candidates lend their share to others that say the same.
_POOLED = 12


def rank(
    ranker: Ranker, candidates: Sequence[Mention], evidence: Sequence[Evidence]
) -> list[Mention]:
    """Give the candidates best first, with scores that never rise."""
    if not candidates:
        return []
    ranked = in_order(ranker.order, [candidate.text for candidate in candidates], evidence)
    # A word that was hard to make out in a scan may be wrong, though it is in the right place.
    chances = (chance(ranker.right, each) * _legibility(candidates[at]) for at, each in ranked)
    scores = list(accumulate(chances, min))
    no_answer = min(1 - chance(ranker.answerable, ranked[0][1]), 1 - scores[0])
    pairs = zip((candidates[at] for at, _ in ranked), scores, strict=True)
    return [Mention(span.hit, span.start, span.end, score, no_answer) for span, score in pairs]


def _legibility(mention: Mention) -> float:
    pages = mention.hit.passage.pages
    sureness = pages.recognition(*mention.place) if pages.doubts else None
    return 1.0 if sureness is None else sureness


def in_order(
    weights: Evidence, texts: Sequence[str], evidence: Sequence[Evidence]
) -> list[tuple[int, Evidence]]:
    """Give each candidate's place in the list, best first, and its evidence with its standing.

    Candidates share the probability by a softmax, and those that agree pool their shares.
    """
    merits = [weighed(weights, each) for each in evidence]
    shares = np.exp(merits - np.logaddexp.reduce(merits)).tolist()
    likeliest = sorted(range(len(merits)), key=lambda at: -merits[at])[:_POOLED]
    words = {at: compared_words(texts[at]) for at in likeliest}
    pooled = shares.copy()
    for one, other in combinations(likeliest, 2):
        if words_f1(words[one], words[other]) >= RIGHT_F1:
            pooled[one] += shares[other]
            pooled[other] += shares[one]
    ranked: list[tuple[int, Evidence]] = []
    for at in sorted(range(len(merits)), key=lambda at: (-pooled[at] - shares[at], -shares[at])):
        share = log_odds(math.log(pooled[at] + 1e-12))
        ranked.append((at, {**evidence[at], "merit": merits[at], "share": min(share, 4.0)}))
    return ranked
