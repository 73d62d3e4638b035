"""For a cascade: choose the few passages that its slow finder reads, and keep what was learned."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from readspan.documents.index.store import Hit
from readspan.documents.ranking.candidates import Candidate
from readspan.documents.ranking.scores import Scored
from readspan.models.opening import Stages
from readspan.parallel.threads import map_at_once
from readspan.scoring.metrics import RIGHT_F1, compared_words, words_f1
from readspan.text.rendering import Rendering

_RERANKED, _READ = 6, 3
_LEAST_SCORE = 1e-3


@dataclass(frozen=True)
class Shortlist:
    hits: list[Hit]  # Those to read.
    _quick: Sequence[Scored]
    _relevance: dict[int, float]  # By the identity of a hit.
    _merit: dict[int, float]

    def describe(self, candidate: Candidate) -> dict[str, float]:
        key, words = id(candidate.hit), compared_words(candidate.text)
        agreed = (
            each.score
            for each in self._quick[:10]
            if words_f1(words, compared_words(each.candidate.text)) >= RIGHT_F1
        )
        seconded = max(agreed, default=0.0)
        return {
            "relevance": self._relevance[key] / 4,
            "relevance_behind": (self._relevance[key] - max(self._relevance.values())) / 4,
            "quick_passage": self._merit[key],
            "quick_span": seconded,
            "log_quick_span": math.log(seconded + _LEAST_SCORE),
            "quick_no_answer": self._quick[0].no_answer,
        }


def shortlist(stages: Stages, question: str, quick: Sequence[Scored], top_k: int) -> Shortlist:
    """`quick` is the quick finder's candidates, best first."""
    hits = list({id(each.candidate.hit): each.candidate.hit for each in quick}.values())
    totals: dict[int, float] = defaultdict(float)
    for each in quick:
        totals[id(each.candidate.hit)] = max(each.score, totals[id(each.candidate.hit)])
    merit = {key: math.log(total + _LEAST_SCORE) for key, total in totals.items()}
    strongest = max(hits, key=lambda hit: hit.strength)
    # Only a long list needs more passages, and they could change the order.
    more = max(math.ceil(top_k / 3) - _READ, 0)
    hits = sorted(hits, key=lambda hit: hit is not strongest)[: _RERANKED + more]
    texts = [Rendering.of(hit.passage.context).text for hit in hits]
    logits = map_at_once(lambda text: stages.relevance(question, text), texts)
    relevance = dict(zip(map(id, hits), logits, strict=True))
    # The quick finder's log-score counts as much as the reranker's logit.
    hits.sort(key=lambda hit: -relevance[id(hit)] - merit[id(hit)])
    return Shortlist(hits[: _READ + more], quick, relevance, merit)
