"""Give each candidate the probability that it is right, by a model's ranker."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from readspan.documents.ranking.candidates import Mention
from readspan.models.manifest import Ranker
from readspan.reading.calibration import chance, log_odds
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
    pairs = zip(ranked, scores, strict=True)
    return [replace(candidates[at], score=score, no_answer=no_answer) for (at, _), score in pairs]


def _legibility(mention: Mention) -> float:
    sureness = mention.hit.passage.pages.recognition(*mention.place)
    return 1.0 if sureness is None else sureness


def in_order(
    weights: Evidence, texts: Sequence[str], evidence: Sequence[Evidence]
) -> list[tuple[int, Evidence]]:
    """Give each candidate's place in the list, best first, and its evidence with its standing.

    Candidates share the probability by a softmax, and those that agree pool their shares.
    """
    merits = np.array([sum(w * e.get(name, 0) for name, w in weights.items()) for e in evidence])
    shares = np.exp(merits - np.logaddexp.reduce(merits))
    likeliest = np.argsort(-merits, kind="stable")[:_POOLED].tolist()
    words = {at: compared_words(texts[at]) for at in likeliest}
    pooled = shares.copy()
    for one in likeliest:
        agree = (
            at for at in likeliest if at != one and words_f1(words[one], words[at]) >= RIGHT_F1
        )
        pooled[one] += sum(shares[at] for at in agree)
    ranked: list[tuple[int, Evidence]] = []
    for at in np.lexsort((-shares, -(pooled + shares))).tolist():
        share = log_odds(math.log(pooled[at] + 1e-12))
        ranked.append((at, {**evidence[at], "merit": float(merits[at]), "share": min(share, 4.0)}))
    return ranked
